/** @import { Context, Place } from "../types.js" */
/** @import { Source } from "../ui/lists.js" */
import { place, refOf } from "../types.js";
import { fill, h } from "../ui/dom.js";
import { searchBox } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { described, objectLink, policyLink, section, tagLink } from "../ui/parts.js";
import { selection } from "../ui/selection.js";
import { label } from "../ui/words.js";
import { childrenOf, hasColumns } from "./children.js";
import { fetchObjects } from "./object.js";

/**
 * @typedef {Place & {
 *   comment: string | null, dataType: string | null,
 *   effectivePolicies: {name: string, sources: {object: {path: string[]} | null}[]}[],
 *   effectiveTags: {name: string, value: string | null, inherited: boolean}[],
 * }} Row
 */

/** @typedef {{actions: (targets: Place[]) => HTMLElement[], policies: boolean, tags: boolean}} Offers what the caller may do to rows */

export const rowFields = `${place} comment dataType effectivePolicies { name sources { object { path } } } effectiveTags { name value inherited }`;

/** @param {HTMLElement[]} links */
const chips = (links) => links.length > 0 && h("div", "chips", ...links.map((link) => h("span", "chip", link)));

/** @param {Row} row */
function entering({ effectivePolicies, path }) {
  return effectivePolicies.filter(({ sources }) => sources.some(({ object }) => object?.path.length === path.length));
}

/**
 * Tables of objects, with the policies and tags that enter at each. What is picked in one stays picked in the next.
 * @param {string} metalake
 * @param {Offers} offers
 */
export function objectTables(metalake, offers) {
  /** @type {ReturnType<typeof selection<Row>>} */
  const picking = selection(
    {
      key: (row) => `${row.type} ${row.fullName}`,
      name: (row) => row.name,
      allows: (row) => offers.tags || row.type !== "COLUMN",
    },
    offers.actions,
  );

  /**
   * @param {Source<Row>} source
   * @param {string} ifNone
   * @param {(row: Row) => string | null} detail goes below the name
   */
  const table = (source, ifNone, detail) =>
    pagedTable(
      [
        (offers.tags || offers.policies) && picking.column(),
        ["Name", (row) => described(objectLink(metalake, row, row.name), detail(row))],
        ["Type", (row) => (row.dataType ? h("code", {}, row.dataType) : label(row.type))],
        ["Own policies", (row) => chips(entering(row).map((policy) => policyLink(metalake, policy.name)))],
        [
          "Own tags",
          (row) => chips(row.effectiveTags.filter((tag) => !tag.inherited).map((tag) => tagLink(metalake, tag.name, tag.value))),
        ],
      ],
      source,
      ifNone,
    );
  return { actions: picking.node, table };
}

/**
 * Lists what an object holds.
 * @param {Context} context
 * @param {Place} parent
 * @param {Offers} offers
 */
export function contents({ metalake, params, remember }, parent, offers) {
  const columns = hasColumns(parent.type);
  const { actions, table } = objectTables(metalake, offers);
  const filter = searchBox(columns ? "Filter the columns" : "Filter by name", params.get("filter") ?? "", show);
  const results = h("div");

  function show() {
    const contains = filter.get();
    remember({ filter: contains });
    /** @type {Source<Row>} */
    const source = (after) => {
      // The first page of a wide table leaves what is below it in reach, and one click shows a thousand more.
      const window = { first: columns && after ? 1000 : 100, after };
      if (!contains) return childrenOf(metalake, parent, rowFields, window);
      return fetchObjects(
        metalake,
        { under: refOf(parent), types: columns ? ["COLUMN"] : null, contains },
        `totalCount nodes { ${rowFields} }`,
        window,
      );
    };
    fill(
      results,
      table(source, contains ? "No name has that in it." : "Nothing that you may see is registered here.", (row) => row.comment),
    );
  }

  show();
  const node = section({ title: columns ? "Columns" : "Contents", actions: [actions, filter.node] }, results);
  node.classList.add("contents");
  return node;
}
