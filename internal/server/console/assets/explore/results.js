// The first page of Explore: the catalogs, or whatever passes its filters, with counts that narrow it further.

/** @import { Context } from "../types.js" */
/** @import { Offers, Row } from "./contents.js" */
/** @import { Source } from "../ui/lists.js" */
import { fill, h } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { searchBox } from "../ui/forms.js";
import { button, principal, removeButton, section } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { allTypes, label, labelled } from "../ui/words.js";
import { objectTables, rowFields } from "./contents.js";
import { fetchObjects } from "./object.js";
import { searchFilter } from "./search.js";

/** @typedef {{value: string, count: number, ownerType?: string | null}} Facet */

/** The filters that are set by a click on a count, by their names in URLs. */
const narrowing = { catalog: "Catalog", tag: "Tag", owner: "Owner", group: "Owning group", tagged: "With any tag" };

const facetFields = `TYPE: facets(by: TYPE) { value count } CATALOG: facets(by: CATALOG) { value count }
  TAG: facets(by: TAG) { value count } OWNER: facets(by: OWNER) { value count ownerType }`;

/**
 * @param {string} metalake
 * @param {Record<string, string>} params
 */
async function filterOf(metalake, { text, type, masked, catalog, tag, owner, group, tagged }) {
  const owning = owner ? { type: "USER", name: owner } : group && { type: "GROUP", name: group };
  return {
    // Every column passes most filters with its table, so columns are listed where they are what tells.
    types: type ? [type] : tag || tagged ? allTypes : null,
    masked: masked ? masked === "yes" : null,
    under: catalog ? { type: "CATALOG", fullName: `"${catalog.replaceAll('"', '""')}"` } : null,
    tags: tag ? [{ tag }] : null,
    owner: owning || null,
    tagged: tagged ? true : null,
    ...(text && (await searchFilter(metalake, text, type ? [type] : allTypes))),
  };
}

/**
 * @param {Context} context
 * @param {Offers} offers
 */
export function results({ metalake, params, remember }, offers) {
  const set = Object.fromEntries(Object.keys(narrowing).map((name) => [name, params.get(name) ?? ""]));
  const text = searchBox("Find by name", params.get("text") ?? "", show);
  const type = choice("Type", { "": "Any type", ...labelled(allTypes) }, params.get("type") ?? "");
  const masked = choice("Masking", { "": "Masked or not", yes: "Masked", no: "Not masked" }, params.get("masked") ?? "");
  const { actions, table } = objectTables(metalake, offers);
  const applied = h("div", "chips");
  const counts = h("div");
  const list = h("div");
  type.node.onchange = masked.node.onchange = () => show();

  /**
   * @param {string} name
   * @param {string} value
   */
  function narrow(name, value) {
    const select = type.node.querySelector("select");
    if (name === "type" && select) select.value = value;
    else set[name] = value;
    show();
  }

  /** @param {object} filter */
  async function facets(filter) {
    /** @type {Record<string, Facet[] | null>} */
    const counted = await fetchObjects(metalake, filter, facetFields, { first: 0, after: null });
    const groups = ["TYPE", "CATALOG", "TAG", "OWNER"].map((by) => {
      const choices = (counted[by] ?? []).slice(0, 6).map(({ value, count, ownerType }) => {
        const words = ownerType ? principal({ type: ownerType, name: value }) : by === "TYPE" ? label(value) : value;
        return button(
          `${words} ${count.toLocaleString("en")}`,
          () => narrow(ownerType === "GROUP" ? "group" : by.toLowerCase(), value),
          "facet",
        );
      });
      const heading = h("span", "muted facet-heading", label(by));
      return choices.length > 0 && h("div", { className: "chips", role: "group", ariaLabel: `By ${label(by)}` }, heading, choices);
    });
    return h("div", "facets", groups);
  }

  function show() {
    const all = { ...set, text: text.get(), type: type.get(), masked: masked.get() };
    remember(all);
    const filtered = Object.values(all).some(Boolean);
    const filter = filtered ? filterOf(metalake, all) : Promise.resolve({ types: ["CATALOG"] });
    const chips = Object.entries(narrowing).map(([name, words]) => {
      const shown = name === "tagged" ? words : `${words}: ${set[name]}`;
      return (
        Boolean(set[name]) &&
        h(
          "span",
          "chip",
          shown,
          removeButton(`Remove the filter ${shown}`, () => narrow(name, "")),
        )
      );
    });
    fill(applied, chips);
    fill(counts, filtered && later(async () => facets(await filter)));
    /** @type {Source<Row>} */
    const source = async (after) => fetchObjects(metalake, await filter, `totalCount nodes { ${rowFields} }`, { first: 100, after });
    const ifNone = filtered ? "No object matches." : "There is no catalog that you may see. The command precept import registers one.";
    fill(
      list,
      table(source, ifNone, (row) => row.path.slice(0, -1).join(" / ") || row.comment),
    );
  }

  show();
  const node = section({ title: "Objects", actions }, h("div", "toolbar", text.node, type.node, masked.node, applied), counts, list);
  node.classList.add("contents");
  return node;
}
