import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from "@apollo/gateway";

/** @typedef {{ authorization?: string }} Context */

/**
 * Sends the caller's own token, so that Precept answers with what that caller may see.
 * @extends {RemoteGraphQLDataSource<Context>}
 */
class PreceptSource extends RemoteGraphQLDataSource {
  /**
   * @override
   * @param {import("@apollo/gateway").GraphQLDataSourceProcessOptions<Context>} options
   */
  willSendRequest({ request, context }) {
    // Composition has no caller, and needs none.
    if (context.authorization) request.http?.headers.set("authorization", context.authorization);
  }
}

/**
 * Returns a gateway that composes the two subgraphs when it starts. Only Precept gets the token.
 * @param {{ catalog: string, precept: string }} urls their GraphQL endpoints
 */
export function createGateway(urls) {
  // Without this, the gateway probes cloud metadata services and reports to Apollo. It has no option for it.
  process.env.APOLLO_TELEMETRY_DISABLED = "true";
  return new ApolloGateway({
    supergraphSdl: new IntrospectAndCompose({
      subgraphs: Object.entries(urls).map(([name, url]) => ({ name, url })),
    }),
    buildService: ({ name, url }) => (name === "precept" ? new PreceptSource({ url }) : new RemoteGraphQLDataSource({ url })),
  });
}
