// The catalog as a tree. A branch is fetched when it is opened, a page at a time.

/** @import { Page, Place } from "../types.js" */
import { href } from "../router.js";
import { place } from "../types.js";
import { fill, h } from "../ui/dom.js";
import { searchBox } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { pagedList } from "../ui/lists.js";
import { breakable, described, objectLink } from "../ui/parts.js";
import { empty, failure } from "../ui/states.js";
import { childrenOf, hasColumns, isContainer } from "./children.js";
import { findObjects } from "./search.js";
import { makeTabStop, onTreeKey } from "./treekeys.js";

const pageSize = 200;

/** The addresses of the open branches. The tree is made anew after each change, and opens them again. @type {Set<string>} */
const opened = new Set();

/** The text in the search box, likewise. */
let sought = "";

/** How many pages of a branch are fetched to show where an object is. */
const pagesToReveal = 5;

/** The children of one object. */
class Branch {
  /** @type {Twig[]} */
  twigs = [];
  /** @type {string | null} */
  after = null;
  /** @type {Promise<void> | null} */
  fetching = null;
  pages = 0;
  exhausted = false;
  footer = h("li", { role: "none" });

  /**
   * @param {string} metalake
   * @param {Place | null} parent
   */
  constructor(metalake, parent) {
    this.metalake = metalake;
    this.parent = parent;
    this.node = h("ul", { role: parent ? "group" : "tree", ariaLabel: parent?.name ?? "Catalogs" }, this.footer);
  }

  more() {
    this.fetching ??= this.fetchPage().finally(() => {
      this.fetching = null;
      this.node.ariaBusy = "false";
    });
    return this.fetching;
  }

  async fetchPage() {
    const hadFocus = this.footer.contains(document.activeElement);
    this.node.ariaBusy = "true";
    fill(this.footer, empty("Loading…"));
    try {
      /** @type {Page<Place>} */
      const page = await childrenOf(this.metalake, this.parent, place, { first: pageSize, after: this.after });
      const twigs = page.nodes.map((object) => new Twig(this.metalake, object));
      this.twigs.push(...twigs);
      this.footer.before(...twigs.map((twig) => twig.node));
      [this.after, this.exhausted, this.pages] = [page.pageInfo.endCursor, !page.pageInfo.hasNextPage, this.pages + 1];
      const more = h("button", { type: "button", role: "treeitem", tabIndex: -1, onclick: () => this.more() }, "Show more");
      fill(this.footer, this.exhausted ? this.twigs.length === 0 && empty("Nothing that you may see") : more);
      if (twigs[0] && (hadFocus || (!this.parent && this.pages === 1))) makeTabStop(twigs[0].item);
      if (hadFocus) twigs[0]?.item.focus();
    } catch (error) {
      fill(
        this.footer,
        failure(error, () => this.more()),
      );
    }
  }

  /**
   * Opens the way to an object, and returns the nearest twig to it.
   * @param {Place} wanted
   * @returns {Promise<Twig | undefined>}
   */
  async find(wanted) {
    const { path, type } = wanted;
    /** @param {Place} object */
    const fits = (object) =>
      object.path.length === path.length ? object.type === type : isContainer(object.type) || hasColumns(object.type);
    const next = () => this.twigs.find(({ object }) => object.path.every((part, i) => part === path[i]) && fits(object));
    for (let tries = this.pages; !next() && !this.exhausted && tries < pagesToReveal; tries++) await this.more();
    const twig = next();
    twig?.open(true);
    return (twig && twig.object.path.length < path.length && (await twig.branch?.find(wanted))) || twig;
  }
}

/** One object in the tree. */
class Twig {
  /** @type {Branch | null} */
  branch = null;

  /**
   * @param {string} metalake
   * @param {Place} object
   */
  constructor(metalake, object) {
    this.metalake = metalake;
    this.object = object;
    const opens = isContainer(object.type);
    const toggle = h("span", "twisty", opens && icon("chevron"));
    const address = href([metalake, "explore", object.type.toLowerCase(), object.fullName]);
    const properties = { role: "treeitem", tabIndex: -1, href: address, title: object.name, ariaExpanded: opens ? "false" : null };
    this.item = h("a", properties, toggle, icon(object.type), h("span", "text", breakable(object.name)));
    this.node = h("li", { role: "none" }, this.item);
    toggle.onclick = (event) => {
      if (opens) event.preventDefault();
      this.open(this.item.ariaExpanded === "false");
    };
    if (opened.has(this.item.href)) this.open(true);
  }

  /** @param {boolean} open */
  open(open) {
    if (!isContainer(this.object.type)) return;
    if (!this.branch) {
      this.branch = new Branch(this.metalake, this.object);
      this.node.append(this.branch.node);
      this.branch.more();
    }
    this.item.ariaExpanded = String(open);
    opened[open ? "add" : "delete"](this.item.href);
    this.branch.node.hidden = !open;
    if (!open && this.branch.node.querySelector('[tabindex="0"]')) makeTabStop(this.item);
  }
}

/** @type {Branch | null} */
let root = null;
let reveals = 0;

/** @param {string} metalake */
export function catalogTree(metalake) {
  const catalogs = new Branch(metalake, null);
  const results = h("div", "results");
  /** @param {Place} object */
  const result = (object) => described(objectLink(metalake, object, object.name), object.path.slice(0, -1).join(" / "));
  /** @param {string} text */
  function show(text) {
    sought = text;
    catalogs.node.hidden = text !== "";
    fill(results, text && pagedList(result, (after) => findObjects(metalake, text, undefined, after), "No name has that in it."));
  }
  const search = searchBox("Search the catalog", sought, show);
  show(sought);
  catalogs.node.onkeydown = onTreeKey;
  catalogs.more();
  root = catalogs;
  return h("div", "tree", search.node, h("div", "scroll", catalogs.node, results));
}

/**
 * Marks the object that is being shown.
 * @param {Place | null} object
 */
export async function reveal(object) {
  const [tree, turn] = [root, ++reveals];
  const twig = object ? await tree?.find(object) : undefined;
  if (!tree || turn !== reveals) return;
  tree.node.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!twig) return;
  twig.item.ariaCurrent = "page";
  makeTabStop(twig.item);
  const scroller = tree.node.parentElement;
  const top = twig.item.offsetTop;
  if (scroller && (top < scroller.scrollTop || top + twig.item.offsetHeight > scroller.scrollTop + scroller.clientHeight)) {
    scroller.scrollTop = top - scroller.clientHeight / 3;
  }
}
