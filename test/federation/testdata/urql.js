// Runs a query on urql's normalized cache, with the example's keys and without, and counts its warnings.
import { Client, fetchExchange } from "@urql/core";
import { cacheExchange } from "@urql/exchange-graphcache";
import { keys } from "./urql-keys.js";

const { url, token, metalake, document } = JSON.parse(process.env.INPUT);
async function run(settings) {
  let warnings = 0;
  const cache = cacheExchange({ ...settings, logger: (severity) => severity === "debug" || warnings++ });
  const client = new Client({ url, exchanges: [cache, fetchExchange], fetchOptions: { headers: { authorization: `Bearer ${token}` } } });
  const { data } = await client.query(document, { m: metalake });
  return { warnings, policies: data.metadataObject.effectivePolicies.length };
}
console.log(JSON.stringify({ with: await run({ keys }), without: await run({}) }));
