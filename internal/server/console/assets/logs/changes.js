/** @import { Context, Page, Ref } from "../types.js" */
import { found, pageInfo } from "../api.js";
import { fetchPageOf } from "../explore/object.js";
import { fromMetalake } from "../metalake.js";
import { difference } from "../ui/difference.js";
import { fill, h } from "../ui/dom.js";
import { choice, moment } from "../ui/fields.js";
import { searchBox } from "../ui/forms.js";
import { icon } from "../ui/icons.js";
import { pagedList, pagedTable } from "../ui/lists.js";
import { muted, page, section, time } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { labelled } from "../ui/words.js";

/** @typedef {{summary: string[], kind: string, name: string}} Told */
/** @typedef {Told & {before: Json, after: Json}} Item */
/** @typedef {{time: string, author: string, reason: string | null}} Making */
/** @typedef {Making & {revision: string, matchingItems: Told[]}} Change */

const shownSentences = 3;

/**
 * @param {string} metalake
 * @param {object} filter
 * @param {number} first
 * @param {string | null} after
 */
async function changes(metalake, filter, first, after) {
  const selection = `changeLog(filter: $filter, first: ${first}, after: $after) {
    ${pageInfo} nodes { revision time author reason matchingItems(first: ${shownSentences + 1}) { summary kind name } }
  }`;
  /** @type {{changeLog: Page<Change>}} */
  const { changeLog } = await fromMetalake(metalake, selection, { filter: ["ChangeLogFilter", filter], after: ["String", after] });
  return changeLog;
}

/**
 * The sentences about a role's grants do not say whose they are.
 * @param {Told} item
 */
function sentencesOf({ summary, kind, name }) {
  return summary.map((sentence) => (kind === "ROLE" && !sentence.includes(`role "${name}"`) ? `Role "${name}": ${sentence}` : sentence));
}

/** @param {Told[]} items */
function firstSentences(items) {
  const all = items.flatMap(sentencesOf);
  return [
    ...all.slice(0, shownSentences).map((sentence) => h("span", "sentence", sentence)),
    all.length > shownSentences && muted("and more"),
  ];
}

/** @param {string} metalake */
export function recentChanges(metalake) {
  return later(async () => {
    const { nodes } = await changes(metalake, {}, 5, null);
    /** @param {Change} change */
    const line = (change) =>
      h("li", {}, h("span", "what", ...firstSentences(change.matchingItems), muted(change.author, " · ", time(change.time))));
    return h("ul", "card lines", nodes.map(line));
  });
}

/** @param {Context} context */
export function changeLog({ metalake, params, remember }) {
  const types = labelled(["POLICY", "TAG", "ROLE", "CATALOG", "SCHEMA", "TABLE", "VIEW"]);
  const type = choice("About a", types, params.get("type") ?? "POLICY");
  const name = searchBox("Its full name", params.get("name") ?? "", show);
  const author = searchBox("Exact author", params.get("author") ?? "", show);
  const since = moment("From", params.get("since"));
  const until = moment("Before", params.get("until"));
  const results = h("div", "changes");
  type.node.onchange = since.node.onchange = until.node.onchange = () => show();

  function show() {
    remember({
      type: name.get() && type.get(),
      name: name.get(),
      author: author.get(),
      since: since.get() ?? "",
      until: until.get() ?? "",
    });
    const about = name.get() ? { type: type.get(), name: name.get() } : null;
    const filter = { about, author: author.get() || null, since: since.get(), until: until.get() };
    const source = (/** @type {string | null} */ after) => changes(metalake, filter, 50, after);
    fill(
      results,
      pagedList((change) => entry(metalake, change), source, "No change matches."),
    );
  }

  show();
  return page(
    { title: "Change log", about: "Who changed what, and why. The newest comes first." },
    h("div", "stack", h("div", "toolbar labelled", type.node, name.node, author.node, since.node, until.node), results),
  );
}

/**
 * @param {string} metalake
 * @param {Change} change
 */
function entry(metalake, { revision, author, reason, matchingItems, time: when }) {
  const what = h("span", "what", ...firstSentences(matchingItems), reason && h("span", "reason", reason));
  const node = h("details", {}, h("summary", {}, icon("chevron"), muted(revision), what, h("span", {}, author), muted(time(when))));

  /** @param {string | null} after */
  async function source(after) {
    const selection = `changes(afterRevision: $before, first: 1) {
      items(first: 20, after: $after) { ${pageInfo} totalCount nodes { summary kind name before after } }
    }`;
    /** @type {{changes: {items: Page<Item>}[]}} */
    const data = await fromMetalake(metalake, selection, { before: ["BigInt", String(BigInt(revision) - 1n)], after: ["String", after] });
    return found(data.changes[0], `Revision ${revision}`).items;
  }
  node.addEventListener("toggle", () => node.append(pagedList(changed, source, `Revision ${revision} lists nothing.`)), { once: true });
  return node;
}

/**
 * The sentences say all of a role's change. Its before and after hold only what differs, so a table of them would mislead.
 * @param {Item} item
 */
function changed(item) {
  const { kind, before, after } = item;
  const sentences = h(
    "div",
    {},
    sentencesOf(item).map((sentence) => h("span", "sentence", sentence)),
  );
  return h("div", "stack", sentences, kind !== "ROLE" && difference(before, after));
}

/**
 * @param {string} metalake
 * @param {Ref} object
 */
export function objectHistory(metalake, object) {
  /** @type {(after: string | null) => Promise<Page<Making & Told>>} */
  const source = (after) =>
    fetchPageOf(metalake, object, "history", "nodes { summary kind name time author reason }", { first: 10, after });
  return section(
    { title: "History" },
    pagedTable(
      [
        ["Change", (item) => [...firstSentences([item]), item.reason && h("span", "reason", item.reason)]],
        ["By", (item) => item.author],
        ["When", (item) => time(item.time), "tight"],
      ],
      source,
      "No change to it is recorded.",
    ),
  );
}
