// Composes the example's subgraphs with Hive's composer, and prints what Hive's gateway answers to each query.
import { readFileSync } from "node:fs";
import { createGatewayRuntime } from "@graphql-hive/gateway-runtime";
import { composeServices } from "@theguild/federation-composition";
import { parse } from "graphql";
import { catalogSchema } from "./catalog.js";
import { serve } from "./serve.js";

const { url, metalake, token, queries } = JSON.parse(process.env.INPUT);
const post = async (send, to, query, headers) => {
  const response = await send(to, { method: "POST", headers: { "content-type": "application/json", ...headers }, body: JSON.stringify({ query }) });
  return response.json();
};
const { data } = await post(fetch, url, "{ _service { sdl } }");
const composed = composeServices([
  { name: "precept", url, typeDefs: parse(data._service.sdl) },
  { name: "catalog", url: await serve({ schema: catalogSchema(metalake) }, 0), typeDefs: parse(readFileSync("catalog.graphql", "utf8")) },
]);
if (composed.errors) throw new Error(composed.errors.join("\n"));
const gateway = createGatewayRuntime({
  supergraph: composed.supergraphSdl,
  logging: false,
  maskedErrors: false,
  propagateHeaders: {
    fromClientToSubgraphs: ({ request, subgraphName }) => (subgraphName === "precept" ? { authorization: request.headers.get("authorization") } : {}),
  },
});
const answers = [];
for (const query of queries) answers.push(await post(gateway.fetch, "http://127.0.0.1/graphql", query, { authorization: `Bearer ${token}` }));
process.stdout.write(JSON.stringify(answers), () => process.exit());
