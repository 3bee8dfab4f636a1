import { parse } from "./json.js";
import { signOut, token } from "./session.js";

/** @typedef {{message: string, path?: (string | number)[], extensions?: {code?: string}}} GraphQLError */

/** The selection that paging needs. */
export const pageInfo = "pageInfo { hasNextPage endCursor }";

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
  if (!/^[\x21-\x7e]+$/.test(sent ?? "")) throw refused(sent, "That is not a token. Paste just the token, without spaces.");
  const response = await fetch("graphql", {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${sent}` },
    body: JSON.stringify({ query, variables }),
  }).catch(() => {
    throw new Error("The server cannot be reached.");
  });
  if (!response.headers.get("Content-Type")?.includes("json")) throw new Error(`The server answered with HTTP ${response.status}.`);
  const body = /** @type {{data: T, errors?: GraphQLError[]}} */ (parse(await response.text()));
  const error = body.errors?.find((e) => e.extensions?.code !== "FORBIDDEN" || !optional.includes(String(e.path?.at(-1))));
  if (error?.extensions?.code === "UNAUTHENTICATED") throw refused(sent, error.message);
  if (error) throw new Error(error.message);
  return body.data;
}

/**
 * @param {string | null} sent
 * @param {string} reason
 */
function refused(sent, reason) {
  if (sent === token()) signOut(reason);
  return new Error(reason);
}

/**
 * Runs a mutation whose input type has its name, unless one is given.
 * @param {string} name
 * @param {object} input
 * @param {string} [type]
 * @returns {Promise<unknown>}
 */
export function mutate(name, input, type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`) {
  return request(`mutation($input: ${type}!) { ${name}(input: $input) { revision } }`, { input });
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
