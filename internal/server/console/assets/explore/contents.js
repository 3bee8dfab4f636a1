/** @import { Context, Page, Place } from "../types.js" */
import { place } from "../types.js";
import { fill, h, newId } from "../ui/dom.js";
import { pagedTable } from "../ui/lists.js";
import { described, muted, objectLink, policyLink, section, tagLink } from "../ui/parts.js";
import { label } from "../ui/words.js";
import { childrenOf, hasColumns } from "./children.js";

/**
 * @typedef {Place & {
 *   comment: string | null, dataType: string | null,
 *   effectivePolicies: {name: string, sources: {object: {path: string[]} | null}[]}[],
 *   effectiveTags: {name: string, value: string | null, inherited: boolean}[],
 * }} Row
 */

/** @typedef {{actions: (target: Place) => HTMLElement[], policies: boolean, tags: boolean}} Offers what the caller may do to a row */

const selection = `${place} comment dataType effectivePolicies { name sources { object { path } } } effectiveTags { name value inherited }`;

/**
 * Lists what an object holds, or the catalogs for null, with the policies and tags that enter at each.
 * @param {Context} context
 * @param {Place | null} parent
 * @param {Offers} offers
 */
export function contents({ metalake }, parent, offers) {
  const columns = parent !== null && hasColumns(parent.type);
  const selectable = offers.tags || (offers.policies && !columns);
  const toolbar = h("div", "actions", selectable && muted("Select a row to add to it"));
  const name = newId();

  /** @param {Row} row */
  const selector = (row) =>
    h("input", {
      type: "radio",
      name,
      ariaLabel: `Select ${row.name}`,
      onchange: () => fill(toolbar, muted(row.name), offers.actions(row)),
    });

  /** @param {HTMLElement[]} links */
  const chips = (links) => h("div", "chips", ...links.map((link) => h("span", "chip", link)));

  /** @param {Row} row */
  const entering = ({ effectivePolicies, path }) =>
    effectivePolicies.filter(({ sources }) => sources.some(({ object }) => object?.path.length === path.length));

  const table = pagedTable(
    [
      selectable && [h("span", "unseen", "Selected"), selector, "pick"],
      ["Name", (row) => described(objectLink(metalake, row, row.name), row.comment)],
      ["Type", (row) => (columns ? h("code", {}, row.dataType) : label(row.type))],
      ["Own policies", (row) => chips(entering(row).map((policy) => policyLink(metalake, policy.name)))],
      ["Own tags", (row) => chips(row.effectiveTags.filter((tag) => !tag.inherited).map((tag) => tagLink(metalake, tag.name, tag.value)))],
    ],
    (after) => /** @type {Promise<Page<Row>>} */ (childrenOf(metalake, parent, selection, { first: 100, after })),
    parent
      ? "Nothing that you may see is registered here."
      : "There is no catalog that you may see. The command precept import registers one.",
  );
  const node = section({ title: columns ? "Columns" : parent ? "Contents" : "Catalogs", actions: toolbar }, table);
  node.classList.add("contents");
  return node;
}
