/** @import { Child } from "./dom.js" */
/** @import { Page } from "../types.js" */
import { fill, h } from "./dom.js";
import { button } from "./parts.js";
import { empty, failure, keepingFocus, later } from "./states.js";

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
  const headings = columns.map(([heading, , className = ""]) => h("th", { scope: "col", className }, heading));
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

/**
 * @template T
 * @param {{node: HTMLElement, add: (items: T[]) => void}} list
 * @param {Source<T>} source it may leave items out, so that a page is empty
 * @param {string} ifNone
 */
function paged(list, source, ifNone) {
  const footer = h("div", "more");
  const more = button("Show more", showMore);
  /** @type {string | null} */
  let after = null;
  let shown = 0;

  async function next() {
    let page;
    do {
      page = await source(after);
      after = page.pageInfo.endCursor;
    } while (page.nodes.length === 0 && page.pageInfo.hasNextPage);
    list.add(page.nodes);
    shown += page.nodes.length;
    const total = typeof page.totalCount === "number" && `${shown.toLocaleString("en")} of ${page.totalCount.toLocaleString("en")}`;
    fill(footer, page.pageInfo.hasNextPage && [more, total]);
  }

  async function showMore() {
    if (footer.ariaBusy === "true") return;
    footer.ariaBusy = "true";
    await keepingFocus(footer, () => next().catch((error) => fill(footer, failure(error, showMore))));
    footer.ariaBusy = "false";
  }

  return later(async () => {
    await next();
    return shown > 0 ? [list.node, footer] : empty(ifNone);
  });
}
