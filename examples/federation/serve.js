import { ApolloServer } from "@apollo/server";
import {
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { startStandaloneServer } from "@apollo/server/standalone";

/**
 * Serves a subgraph or a gateway on loopback, reporting nothing to Apollo, and returns its URL.
 * @param {{ schema: import("graphql").GraphQLSchema } | { gateway: import("@apollo/gateway").ApolloGateway }} source
 * @param {number} port 0 for any free one
 */
export async function serve(source, port) {
  /** @type {ApolloServer<import("./gateway.js").Context>} */
  const server = new ApolloServer({
    ...source,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    plugins: [
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  const { url } = await startStandaloneServer(server, {
    listen: { host: "127.0.0.1", port },
    context: async ({ req }) => ({ authorization: req.headers.authorization }),
  });
  return url;
}
