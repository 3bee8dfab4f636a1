// The parts of the schema that several views select, each beside its type.

/**
 * @template T
 * @typedef {{nodes: T[], pageInfo: {hasNextPage: boolean, endCursor: string | null}, totalCount?: number | null}} Page
 */

/** @typedef {{totalCount: number | null}} Count */
/** @typedef {{type: string, name: string}} Principal */
/** @typedef {{type: string, fullName: string}} Ref */

/** @typedef {Ref & {name: string, path: string[]}} Place */
export const place = "type fullName name path";

/** @typedef {{name: string, comment: string | null, policyType: string, enabled: boolean, callerCanApply: boolean}} PolicySummary */
export const policySummary = "name comment policyType enabled callerCanApply";

/**
 * What a view is given.
 * @typedef {object} Context
 * @property {string} metalake
 * @property {boolean} isMember false for someone who only owns things in it, and cannot read the metalake itself
 * @property {string} revision
 * @property {string} user
 * @property {(privilege: string) => boolean} holds whether the caller holds it on the metalake
 * @property {string[]} path what follows the section in the URL
 * @property {URLSearchParams} params
 * @property {(params: Record<string, string>) => void} remember keeps the view's filters in its URL
 * @property {() => boolean} isCurrent false once the user has gone on to another view
 * @property {() => Promise<void>} refresh shows the view again, with new data
 */

/** @typedef {(context: Context) => Promise<HTMLElement> | HTMLElement} View */

/** @param {Ref} object */
export function refOf({ type, fullName }) {
  return { type, fullName };
}
