/** @import { Place, PolicySummary, Principal, Ref } from "../types.js" */
import { found, request } from "../api.js";
import { place, policySummary, refOf } from "../types.js";

/** @typedef {{kind: string, object: Place | null, tag: {name: string} | null}} Source */
/** @typedef {{inherited: boolean, sources: Source[], policy: PolicySummary}} EffectivePolicy */
/** @typedef {{name: string, value: string | null, inherited: boolean, source: Place | null, tag: {callerCanApply: boolean}}} EffectiveTag */
/** @typedef {Place & {parent?: Ancestor | null}} Ancestor */
/**
 * @typedef {Ancestor & {
 *   registered: boolean, comment: string | null, dataType: string | null, owner: Principal | null, callerOperations: string[],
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
