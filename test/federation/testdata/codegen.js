import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { generate } from "@graphql-codegen/cli";

const { url, document, folder } = JSON.parse(process.env.INPUT);
const [types] = await generate(
  {
    schema: url,
    documents: [document],
    silent: true,
    config: { strictScalars: true, scalars: { JSON: "unknown", DateTime: "string", BigInt: "string", _Any: "unknown", FieldSet: "string" } },
    generates: { "types.ts": { plugins: ["typescript", "typescript-operations"] } },
  },
  false,
);
writeFileSync(join(folder, "types.ts"), types.content);
console.log(JSON.stringify(types.content));
