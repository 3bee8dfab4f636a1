/** @import { Child } from "./dom.js" */
/** @import { Page } from "../types.js" */
import { fill, h } from "./dom.js";
import { button } from "./parts.js";
import { empty, failure, later } from "./states.js";

/**
 * @template T
 * @typedef {[heading: string | Node, cell: (item: T) => Child, className?: string]} Column
 */

/**
 * @template T
 * @typedef {(after: string | null) => Promise<Page<T>>} Source
 */

/**
 * @template T
 * @param {(Column<T> | false)[]} wanted
 * @param {T[]} items
 */
function growingTable(wanted, items = []) {
  const columns = wanted.filter((column) => column !== false);
  const headings = columns.map(([heading, , className = ""]) =>
    h("th", { scope: "col", className }, heading || h("span", "unseen", "Actions")),
  );
  const body = h("tbody");
  /** @param {T[]} more */
  const add = (more) => {
    for (const item of more) {
      const row = body.appendChild(h("tr"));
      for (const [heading, cell, className = ""] of columns) {
        const content = [cell(item)].flat().filter(Boolean);
        // In a narrow window a row is a card, and each cell shows its own heading.
        row.appendChild(h("td", className, content.length > 0 && h("div", {}, content))).dataset.heading =
          typeof heading === "string" ? heading : "";
      }
    }
  };
  add(items);
  return { node: h("div", "table", h("table", {}, h("thead", {}, h("tr", {}, headings)), body)), add };
}

/**
 * @template T
 * @param {(Column<T> | false)[]} columns
 * @param {T[]} items
 * @param {string} ifNone
 */
export function table(columns, items, ifNone) {
  return items.length > 0 ? growingTable(columns, items).node : empty(ifNone);
}

/**
 * @template T
 * @param {(Column<T> | false)[]} columns
 * @param {Source<T>} source
 * @param {string} ifNone
 */
export function pagedTable(columns, source, ifNone) {
  return paged(growingTable(columns), source, ifNone);
}

/**
 * @template T
 * @param {(item: T) => HTMLElement} render
 * @param {Source<T>} source
 * @param {string} ifNone
 */
export function pagedList(render, source, ifNone) {
  const node = h("div", "list");
  return paged({ node, add: (items) => node.append(...items.map(render)) }, source, ifNone);
}

/** How many items each list of the present view shows, so that it comes back as long after an action. @type {Map<string, number>} */
const lengths = new Map();

/** Has lists start at their first page again. */
export function forgetLengths() {
  lengths.clear();
}

/**
 * @template T
 * @param {{node: HTMLElement, add: (items: T[]) => void}} list
 * @param {Source<T>} source it may leave items out, so that a page is empty
 * @param {string} ifNone it also tells the list from the view's others
 */
function paged(list, source, ifNone) {
  const footer = h("div", "more");
  const more = button("Show more", showMore);
  const key = location.hash + ifNone;
  /** @type {string | null} */
  let after = null;
  let shown = 0;

  /** @param {number} wanted how many items to show at least */
  async function grow(wanted) {
    let page;
    do {
      page = await source(after);
      after = page.pageInfo.endCursor;
      list.add(page.nodes);
      shown += page.nodes.length;
    } while (shown < wanted && page.pageInfo.hasNextPage);
    const total = typeof page.totalCount === "number" && `${shown.toLocaleString("en")} of ${page.totalCount.toLocaleString("en")}`;
    fill(footer, page.pageInfo.hasNextPage && [more, total]);
  }

  async function showMore() {
    if (footer.ariaBusy === "true") return;
    footer.ariaBusy = "true";
    const firstNew = shown;
    await grow(shown + 1).catch((error) => fill(footer, failure(error, showMore)));
    lengths.set(key, shown);
    const item = (list.node.querySelector("tbody") ?? list.node).children[firstNew];
    const focused = item instanceof HTMLElement ? item : footer;
    focused.tabIndex = -1;
    focused.focus({ preventScroll: true });
    footer.ariaBusy = "false";
  }

  return later(async () => {
    await grow(lengths.get(key) ?? 1);
    return shown > 0 ? [list.node, footer] : empty(ifNone);
  });
}
