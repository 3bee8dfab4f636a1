import { parse } from "./json.js";
import { renew, token } from "./session.js";

/** @typedef {{message: string, path?: (string | number)[], extensions?: {code?: string}}} GraphQLError */

/** The selection that paging needs. */
export const pageInfo = "pageInfo { hasNextPage endCursor }";

/** A little longer than the server works on a request. */
const timeoutMs = 35_000;

/** The code of a failure after which a change may or may not have been made. */
export const uncertain = "UNCERTAIN";

export class RequestError extends Error {
  /**
   * @param {string} message
   * @param {string} [code] the server's, or `uncertain`
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

let waiting = new AbortController();

/** Gives up the answers to the changes that have been sent. They may be made all the same. */
export function stopWaiting() {
  waiting.abort();
  waiting = new AbortController();
}

/**
 * Runs an operation. Any error fails it, but for being refused one of the optional fields, which is then null.
 * @template T
 * @param {string} query
 * @param {object} [variables]
 * @param {string[]} [optional]
 * @returns {Promise<T>}
 */
export async function request(query, variables = {}, optional = []) {
  const sent = token();
  const body = await exchange(sent ?? "", query, variables);
  const error = body.errors?.find((e) => e.extensions?.code !== "FORBIDDEN" || !optional.includes(String(e.path?.at(-1))));
  if (error?.extensions?.code === "UNAUTHENTICATED" && (await renew(sent, error.message))) return request(query, variables, optional);
  if (error) throw new RequestError(error.message, error.extensions?.code);
  return /** @type {T} */ (body.data);
}

/**
 * Returns an answer of GraphQL's. Whatever else comes, from a proxy for one, is a failure.
 * @param {string} bearer
 * @param {string} query
 * @param {object} variables
 * @returns {Promise<{data?: unknown, errors?: GraphQLError[]}>}
 */
async function exchange(bearer, query, variables) {
  if (!/^[\x21-\x7e]+$/.test(bearer)) {
    return { errors: [{ message: "That is not a token. Paste just the token, without spaces.", extensions: { code: "UNAUTHENTICATED" } }] };
  }
  const changes = query.startsWith("mutation");
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = changes ? AbortSignal.any([timeout, waiting.signal]) : timeout;
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${bearer}` };
  let status = 0;
  try {
    const response = await fetch("graphql", { method: "POST", headers, body: JSON.stringify({ query, variables }), signal });
    status = response.status;
    const body = /** @type {{data?: unknown, errors?: GraphQLError[]}} */ (parse(await response.text()));
    if (body.errors?.[0]?.message || (response.ok && body.data)) return body;
  } catch {
    // What is known of the cause is in the status and the signal.
  }
  const silence = signal.aborted ? "The server has not answered." : "The server cannot be reached.";
  const cause = status === 0 ? silence : `The answer was HTTP ${status}, without a result.`;
  const wasTurnedAway = status >= 400 && status < 500;
  if (!changes || wasTurnedAway) throw new RequestError(cause);
  throw new RequestError(`${cause} The change may have been made, so look before you try again.`, uncertain);
}

/**
 * Runs a mutation whose input type has its name, unless one is given.
 * @param {string} name
 * @param {object} input
 * @param {string} [type]
 */
export async function mutate(name, input, type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`) {
  /** @type {Record<string, {revision: string} | null>} */
  const data = await request(`mutation($input: ${type}!) { ${name}(input: $input) { revision } }`, { input });
  if (!data[name]) throw new RequestError("The server did not confirm the change, so look before you try again.", uncertain);
}

/**
 * The server answers null alike for what is missing and what is hidden.
 * @template T
 * @param {T | null | undefined} value
 * @param {string} what
 * @returns {T}
 */
export function found(value, what) {
  if (value === null || value === undefined) throw new Error(`${what} does not exist, or you may not see it.`);
  return value;
}
