// Joins Precept with a subgraph that has its own Policy, PolicyType, Query.policy and createPolicy.
import { buildSubgraphSchema } from "@apollo/subgraph";
import { composeServices } from "@theguild/federation-composition";
import { parse } from "graphql";
import { createGateway } from "./gateway.js";
import { serve } from "./serve.js";

const { url, metalake, token } = JSON.parse(process.env.INPUT);
const typeDefs = parse(`
  extend schema @link(url: "https://specs.apollo.dev/federation/v2.7", import: ["@key"])
  enum PolicyType { PLATFORM }
  type Policy @key(fields: "id") { id: ID!, name: Int, type: PolicyType, governedBy: GovernancePolicy }
  type GovernancePolicy @key(fields: "metalake name", resolvable: false) { metalake: String!, name: String! }
  type Query { policy(urn: ID): Policy }
  type Mutation { createPolicy(urn: ID): String }`);
const resolvers = { Query: { policy: () => ({ id: "1", type: "PLATFORM", governedBy: { metalake, name: "freshness" } }) } };
const post = async (to, query) => {
  const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
  return (await fetch(to, { method: "POST", headers, body: JSON.stringify({ query }) })).json();
};
const errorsWith = async (route) => {
  const { data } = await post(url + route, "{ _service { sdl } }");
  return composeServices([{ name: "precept", typeDefs: parse(data._service.sdl) }, { name: "other", typeDefs }]).errors?.length ?? 0;
};
const catalog = await serve({ schema: buildSubgraphSchema({ typeDefs, resolvers }) }, 0);
const gateway = await serve({ gateway: createGateway({ catalog, precept: `${url}/subgraph` }) }, 0);
const answer = await post(gateway, `{
  policy { __typename type governedBy { __typename comment } }
  governancePolicy(metalake: "${metalake}", name: "retention") { content { __typename } } }`);
const outcome = { plainErrors: await errorsWith("/graphql"), hiveErrors: await errorsWith("/subgraph"), answer };
process.stdout.write(JSON.stringify(outcome), () => process.exit());
