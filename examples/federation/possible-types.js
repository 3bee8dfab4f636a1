// Prints Apollo Client's possibleTypes for the SDL on standard input:
//
//   precept schema | node possible-types.js > possible-types.json
import { text } from "node:stream/consumers";
import { buildSchema, isAbstractType } from "graphql";

const sdl = await text(process.stdin);
if (!sdl.trim()) {
  console.error("no schema on standard input; run `precept schema | node possible-types.js`");
  process.exit(1);
}
// A subgraph uses federation's directives without defining them.
const schema = buildSchema(sdl, { assumeValidSDL: true });
const entries = Object.values(schema.getTypeMap())
  .filter(isAbstractType)
  .map((type) => [type.name, schema.getPossibleTypes(type).map(({ name }) => name)]);
console.log(JSON.stringify(Object.fromEntries(entries), null, 2));
