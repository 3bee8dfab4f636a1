/** @import { Page } from "./types.js" */
import { found, pageInfo, request } from "./api.js";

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
  const query = `query($metalake: String!, $after: String) {
    metalake(name: $metalake) { page: ${field}(after: $after) { ${pageInfo} totalCount nodes { ${selection} } } }
  }`;
  /** @type {{metalake: {page: Page<T>} | null}} */
  const data = await request(query, { metalake, after }, optional);
  return found(data.metalake, `The metalake "${metalake}"`).page;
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
