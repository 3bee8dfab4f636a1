// Runs each list of operations on a new Apollo Client, and prints the data of the last and whether the cache held it.
import { ApolloClient, HttpLink, InMemoryCache, defaultDataIdFromObject, gql } from "@apollo/client/core";
import { typePolicies } from "./type-policies.js";

const { url, token, metalake, cache, runs } = JSON.parse(process.env.INPUT);

// What an application may set for a catalog whose own types are known by name.
const idOrName = (object, context) =>
  defaultDataIdFromObject(object, context) ?? (object.name && `${object.__typename}:${object.name}`);

const results = [];
for (const operations of runs) {
  let requests = 0;
  const client = new ApolloClient({
    link: new HttpLink({
      uri: url,
      headers: { authorization: `Bearer ${token}` },
      fetch: (...request) => (requests++, fetch(...request)),
    }),
    cache: new InMemoryCache({
      ...(cache.typePolicies && { typePolicies }),
      ...(cache.possibleTypes && { possibleTypes: cache.possibleTypes }),
      ...(cache.keysByName && { dataIdFromObject: idOrName }),
    }),
  });
  let last;
  for (const operation of operations) {
    const [document, variables, before] = [gql(operation), { m: metalake }, requests];
    const { data } = operation.startsWith("mutation")
      ? await client.mutate({ mutation: document, variables })
      : await client.query({ query: document, variables });
    last = { data, cached: requests === before };
  }
  results.push(last);
}
console.log(JSON.stringify(results, (key, value) => (key === "__typename" ? undefined : value)));
