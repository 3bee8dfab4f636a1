/** @import { Page, Principal } from "./types.js" */
import { found, pageInfo, request } from "./api.js";
import { current } from "./router.js";

/**
 * A page of a metalake's tags or roles.
 * @template T
 * @param {string} metalake
 * @param {"tags" | "roles"} field
 * @param {string} selection of each item
 * @param {string | null} after
 * @param {string[]} [optional] as for request
 */
export async function listed(metalake, field, selection, after, optional) {
  const page = `page: ${field}(after: $after) { ${pageInfo} totalCount nodes { ${selection} } }`;
  return /** @type {{page: Page<T>}} */ (await fromMetalake(metalake, page, { after: ["String", after] }, optional)).page;
}

/**
 * One tag or role.
 * @template T
 * @param {string} metalake
 * @param {"tag" | "role"} field
 * @param {string} name
 * @param {string} selection
 * @param {string[]} [optional] as for request
 */
export async function named(metalake, field, name, selection, optional) {
  const query = `query($metalake: String!, $name: String!) { metalake(name: $metalake) { one: ${field}(name: $name) { ${selection} } } }`;
  /** @type {{metalake: {one: T | null} | null}} */
  const data = await request(query, { metalake, name }, optional);
  return found(data.metalake?.one, `The ${field} "${name}"`);
}

/**
 * A page of one of the lists that a tag or role has.
 * @template T
 * @param {string} metalake
 * @param {"tag" | "role"} field
 * @param {string} name
 * @param {string} list
 * @param {string} selection of each item
 * @param {string | null} after
 */
export async function listedOf(metalake, field, name, list, selection, after) {
  const query = `query($metalake: String!, $name: String!, $after: String) {
    metalake(name: $metalake) { one: ${field}(name: $name) { page: ${list}(after: $after) { ${pageInfo} totalCount nodes { ${selection} } } } }
  }`;
  /** @type {{metalake: {one: {page: Page<T>} | null} | null}} */
  const data = await request(query, { metalake, name, after });
  return found(data.metalake?.one, `The ${field} "${name}"`).page;
}

/**
 * The first thousand names of a kind that the caller may see in the metalake of the present view, to suggest.
 * @param {"users" | "groups" | "roles"} kind
 */
export async function knownNames(kind) {
  const query = `query($metalake: String!) { metalake(name: $metalake) {
    users(first: 1000) { nodes { name groups } }
    roles(first: 200) { nodes { name members { nodes { type name } } } }
  } }`;
  /** @type {{metalake: {users: Page<{name: string, groups: string[]}> | null, roles: Page<{name: string, members: Page<Principal> | null}>}}} */
  const { metalake } = await request(query, { metalake: current().path[0] }, ["users", "members"]);
  const users = metalake.users?.nodes ?? [];
  const members = metalake.roles.nodes.flatMap((role) => role.members?.nodes ?? []);
  const all = {
    users: [...users, ...members.filter(({ type }) => type === "USER")].map(({ name }) => name),
    groups: ["public", ...users.flatMap(({ groups }) => groups), ...members.filter(({ type }) => type === "GROUP").map(({ name }) => name)],
    roles: metalake.roles.nodes.map(({ name }) => name),
  };
  return [...new Set(all[kind])].sort();
}

/**
 * Selects from a metalake.
 * @template T
 * @param {string} metalake
 * @param {string} selection
 * @param {Record<string, [type: string, value: unknown]>} [variables] that the selection uses
 * @param {string[]} [optional] as for request
 */
export async function fromMetalake(metalake, selection, variables = {}, optional = []) {
  const entries = Object.entries(variables);
  const declared = entries.map(([name, [type]]) => `, $${name}: ${type}`).join("");
  const values = Object.fromEntries(entries.map(([name, [, value]]) => [name, value]));
  /** @type {{metalake: T | null}} */
  const data = await request(
    `query($metalake: String!${declared}) { metalake(name: $metalake) { ${selection} } }`,
    { ...values, metalake },
    optional,
  );
  return found(data.metalake, `The metalake "${metalake}"`);
}
