/** @import { Page, Place } from "../types.js" */
import { request } from "../api.js";
import { place, refOf } from "../types.js";
import { fetchObject, fetchObjects, fetchPageOf } from "./object.js";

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
 * @param {Place | null} parent
 * @param {string} selection of each child
 * @param {{first: number, after: string | null}} window
 * @returns {Promise<Page<T>>}
 */
export async function childrenOf(metalake, parent, selection, window) {
  const items = `totalCount nodes { ${selection} }`;
  if (!parent) return fetchObjects(metalake, { types: ["CATALOG"] }, items, window);
  /** @type {Page<T>} */
  const page = await fetchPageOf(metalake, parent, "children", items, window);
  if (page.pageInfo.hasNextPage || !isContainer(parent.type)) return page;
  return { ...page, nodes: [...page.nodes, ...(await belowHiddenLevels(metalake, parent, selection))] };
}

/**
 * The nested schemas that the caller may see although the level above them is hidden, each named by its way from the parent.
 * @template T
 * @param {string} metalake
 * @param {Place} parent
 * @param {string} selection
 * @returns {Promise<T[]>}
 */
async function belowHiddenLevels(metalake, parent, selection) {
  const query = `query($metalake: String!, $under: MetadataObjectRef) {
    metadataObjects(metalake: $metalake, filter: {under: $under, types: [SCHEMA]}, first: 1000) { nodes { ${place} parent { name } } }
  }`;
  /** @type {{metadataObjects: Page<Place & {parent: object | null}>}} */
  const { metadataObjects } = await request(query, { metalake, under: refOf(parent) });
  const orphans = metadataObjects.nodes.filter((schema) => schema.parent === null);
  return Promise.all(
    orphans.map(async (schema) => {
      /** @type {T} */
      const child = await fetchObject(metalake, schema, selection);
      return { ...child, name: schema.path.slice(parent.path.length).join(":") };
    }),
  );
}
