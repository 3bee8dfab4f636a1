/** @import { Page, Place, PolicySummary, Principal, Ref } from "../types.js" */
import { found, pageInfo, request } from "../api.js";
import { place, policySummary, refOf } from "../types.js";

/** @typedef {{kind: string, object: Place | null, tag: {name: string} | null}} Source */
/** @typedef {{inherited: boolean, sources: Source[], policy: PolicySummary}} EffectivePolicy */
/** @typedef {{name: string, value: string | null, inherited: boolean, source: Place | null, tag: {callerCanApply: boolean}}} EffectiveTag */
/** @typedef {Place & {parent?: Ancestor | null}} Ancestor */
/**
 * @typedef {Ancestor & {
 *   registered: boolean, comment: string | null, dataType: string | null, owner: Principal | null, callerOperations: string[],
 *   callerCanSetOwner: boolean, missing: boolean, partitionOf: Place | null, dependsOn: Place[] | null, partitions: {nodes: Place[]},
 *   effectivePolicies: EffectivePolicy[], effectiveTags: EffectiveTag[],
 * }} Described
 */

const parents = `parent { ${place} parent { ${place} parent { ${place} parent { ${place} } } } }`;

/**
 * @template T
 * @param {string} metalake
 * @param {Ref} ref
 * @param {string} selection
 */
export async function fetchObject(metalake, ref, selection) {
  const query = `query($metalake: String!, $type: MetadataObjectType!, $fullName: String!) {
    metadataObject(metalake: $metalake, type: $type, fullName: $fullName) { ${selection} }
  }`;
  /** @type {{metadataObject: T | null}} */
  const { metadataObject } = await request(query, { metalake, ...refOf(ref) });
  return found(metadataObject, `The ${ref.type.toLowerCase()} ${ref.fullName}`);
}

/**
 * @param {string} metalake
 * @param {Ref} ref
 * @returns {Promise<Described>}
 */
export function describe(metalake, ref) {
  return fetchObject(
    metalake,
    ref,
    `${place} registered comment dataType owner { type name } callerOperations ${parents}
    callerCanSetOwner missing partitionOf { ${place} } dependsOn { ${place} } partitions(first: 1) { nodes { name } }
    effectivePolicies { inherited policy { ${policySummary} } sources { kind object { ${place} } tag { name } } }
    effectiveTags { name value inherited source { ${place} } tag { callerCanApply } }`,
  );
}

/**
 * The levels from the catalog down to an object. One that the caller may not see has only its name.
 * @param {string} metalake
 * @param {Ancestor} object
 * @returns {Promise<(Place | string)[]>}
 */
export async function lineage(metalake, object) {
  if (object.path.length === 1) return [object];
  const { parent } = object.parent === undefined ? /** @type {Ancestor} */ (await fetchObject(metalake, object, parents)) : object;
  return [...(parent ? await lineage(metalake, parent) : object.path.slice(0, -1)), object];
}

/**
 * A page of one of the lists that an object has.
 * @template T
 * @param {string} metalake
 * @param {Ref} ref
 * @param {string} list
 * @param {string} selection of the page, beside what paging needs
 * @param {{first: number, after: string | null}} window
 */
export async function fetchPageOf(metalake, ref, list, selection, window) {
  const query = `query($metalake: String!, $type: MetadataObjectType!, $fullName: String!, $first: Int!, $after: String) {
    object: metadataObject(metalake: $metalake, type: $type, fullName: $fullName) {
      page: ${list}(first: $first, after: $after) { ${pageInfo} ${selection} }
    }
  }`;
  /** @type {{object: {page: Page<T>} | null}} */
  const { object } = await request(query, { metalake, ...refOf(ref), ...window });
  return found(object, ref.fullName).page;
}

/**
 * A page of the objects that pass a filter.
 * @template T
 * @param {string} metalake
 * @param {object} filter
 * @param {string} selection of the page, beside what paging needs
 * @param {{first: number, after: string | null}} window
 */
export async function fetchObjects(metalake, filter, selection, window) {
  const query = `query($metalake: String!, $filter: MetadataObjectFilter, $first: Int!, $after: String) {
    page: metadataObjects(metalake: $metalake, filter: $filter, first: $first, after: $after) { ${pageInfo} ${selection} }
  }`;
  return /** @type {{page: T}} */ (await request(query, { metalake, filter, ...window })).page;
}
