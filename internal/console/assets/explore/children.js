/** @import { Page, Ref } from "../types.js" */
import { found, pageInfo, request } from "../api.js";
import { refOf } from "../types.js";

/** @param {string} type */
export function isContainer(type) {
  return type === "CATALOG" || type === "SCHEMA";
}

/** @param {string} type */
export function hasColumns(type) {
  return type === "TABLE" || type === "VIEW";
}

/**
 * A page of what lies directly below an object, or of the catalogs for null.
 * @template T
 * @param {string} metalake
 * @param {Ref | null} parent
 * @param {string} selection of the connection
 * @param {{first: number, after: string | null}} window
 * @returns {Promise<Page<T>>}
 */
export async function childrenOf(metalake, parent, selection, window) {
  if (!parent) {
    const query = `query($metalake: String!, $first: Int!, $after: String) {
      page: metadataObjects(metalake: $metalake, filter: {types: [CATALOG]}, first: $first, after: $after) { ${pageInfo} ${selection} }
    }`;
    return /** @type {{page: Page<T>}} */ (await request(query, { metalake, ...window })).page;
  }
  const query = `query($metalake: String!, $type: MetadataObjectType!, $fullName: String!, $first: Int!, $after: String) {
    object: metadataObject(metalake: $metalake, type: $type, fullName: $fullName) {
      children(first: $first, after: $after) { ${pageInfo} ${selection} }
    }
  }`;
  /** @type {{object: {children: Page<T>} | null}} */
  const { object } = await request(query, { metalake, ...refOf(parent), ...window });
  return found(object, parent.fullName).children;
}
