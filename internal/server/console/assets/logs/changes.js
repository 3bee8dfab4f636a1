/** @import { Context, Page } from "../types.js" */
import { found, pageInfo, request } from "../api.js";
import { difference } from "../ui/difference.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { pagedList } from "../ui/lists.js";
import { badge, muted, page, time } from "../ui/parts.js";
import { label } from "../ui/words.js";

/** @typedef {{action: string, kind: string, objectType: string | null, name: string, before: Json, after: Json}} Item */
/**
 * @typedef {object} Change
 * @property {string} revision
 * @property {string} time
 * @property {string} author
 * @property {string} mutation
 * @property {string | null} reason
 * @property {Page<Item>} items
 */

const pageSize = 50n;

/**
 * @param {string} metalake
 * @param {bigint} from the revision before the first
 * @param {bigint} to
 * @param {string} selection
 * @param {string | null} after a cursor for the items
 */
async function changes(metalake, from, to, selection, after = null) {
  const query = `query($metalake: String!, $from: BigInt, $first: Int!, $after: String) {
    metalake(name: $metalake) { changes(afterRevision: $from, first: $first) { ${selection} } }
  }`;
  /** @type {{metalake: {changes: Change[]} | null}} */
  const data = await request(query, { metalake, from: String(from), first: Number(to - from), after });
  return found(data.metalake, `The metalake "${metalake}"`).changes;
}

/** @param {Context} context */
export function changeLog({ metalake, revision }) {
  /** @param {string | null} after the newest revision that is still to be shown */
  async function source(after) {
    const to = BigInt(after ?? revision);
    const from = to > pageSize ? to - pageSize : 0n;
    const selection = `revision time author mutation reason items(first: 2, after: $after) { ${pageInfo} nodes { name } }`;
    const nodes = (await changes(metalake, from, to, selection)).reverse();
    return { nodes, pageInfo: { hasNextPage: from > 0n, endCursor: String(from) }, totalCount: Number(revision) };
  }
  const list = pagedList((change) => entry(metalake, change), source, "Nothing has changed yet.");
  return page({ title: "Change log", about: "Who changed what, and why. The newest comes first." }, h("div", "changes", list));
}

/**
 * @param {string} metalake
 * @param {Change} change
 */
function entry(metalake, { revision, author, mutation, reason, items, time: when }) {
  const touched = items.nodes.map((item) => item.name).join(", ") + (items.pageInfo.hasNextPage ? " and more" : "");
  const verb = label(
    mutation
      .replace(/[A-Z]/g, "_$&")
      .toUpperCase()
      .replace(/_META(DATA|LAKE)(?=_)/, ""),
  );
  const what = h("span", "what", h("strong", {}, verb), " ", touched, reason && h("span", "comment", reason));
  const node = h("details", {}, h("summary", {}, icon("chevron"), muted(revision), what, h("span", {}, author), muted(time(when))));

  /** @param {string | null} after */
  async function source(after) {
    const selection = `items(first: 20, after: $after) { ${pageInfo} totalCount nodes { action kind objectType name before after } }`;
    const [change] = await changes(metalake, BigInt(revision) - 1n, BigInt(revision), selection, after);
    return found(change, `Revision ${revision}`).items;
  }
  node.addEventListener("toggle", () => node.append(pagedList(changed, source, "It lists nothing.")), { once: true });
  return node;
}

/** @type {Record<string, "good" | "bad">} */
const tones = { CREATE: "good", DELETE: "bad" };

/** @param {Item} item */
function changed({ action, kind, objectType, name, before, after }) {
  const title = h("div", "title", badge(`${label(action)}d`, tones[action]), muted(label(objectType ?? kind)), h("span", "name", name));
  return h("div", "stack", title, difference(before, after));
}
