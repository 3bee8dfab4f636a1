/** @import { Field } from "./fields.js" */
import { h } from "./dom.js";
import { group, line, record, text } from "./fields.js";
import { icon } from "./icons.js";
import { button, removeButton } from "./parts.js";

/** @typedef {{label: string, noun: string, hint?: string, ordered?: boolean}} Naming */

/**
 * A list of fields that can be added to and removed from.
 * @template V, T
 * @param {Naming} naming
 * @param {(V | undefined)[]} values
 * @param {(value?: V) => Field<T>} make
 * @returns {Field<T[]>}
 */
export function repeated({ label, noun, hint, ordered }, values, make) {
  /** @type {Map<Element, Field<T>>} */
  const fields = new Map();
  const items = h("div", "repeated");
  items.dataset.noun = noun;
  const changed = () => items.dispatchEvent(new Event("input", { bubbles: true }));
  const enter = (/** @type {HTMLElement} */ item) =>
    /** @type {HTMLElement | null} */ (item.querySelector("input, textarea, select"))?.focus();
  const more = button(`Add ${noun}`, () => enter(add()), "edits");

  /** @param {V} [value] */
  function add(value) {
    const field = make(value);
    const item = h("div", "item", field.node);
    const up = h("button", { type: "button", className: "remove up", ariaLabel: `Move ${noun} up` }, icon("chevron"));
    up.onclick = () => {
      if (item.previousElementSibling) item.after(item.previousElementSibling);
      // The first item has no such button.
      if (!item.previousElementSibling) enter(item);
      changed();
    };
    const remove = removeButton(`Remove ${noun}`, () => {
      item.remove();
      more.focus();
      changed();
    });
    item.append(h("div", "edits", ordered && up, remove));
    fields.set(item, field);
    return items.appendChild(item);
  }

  for (const value of values) add(value);
  return {
    node: group(label, hint && h("small", {}, hint), items, more),
    get: () => [...items.children].flatMap((item) => fields.get(item) ?? []).map((field) => field.get()),
  };
}

/**
 * The members of a JSON object.
 * @param {Naming & {key: string, value: string}} naming
 * @param {JsonObject} object
 * @param {{write: (value: Json) => string, read: (text: string) => Json}} [format] text by default
 * @returns {Field<JsonObject>}
 */
export function members(naming, object, { write, read } = { write: String, read: String }) {
  const list = repeated(naming, Object.entries(object), (entry) =>
    record("row", {
      key: line(naming.key, entry?.[0] ?? "", { required: entry?.[0] !== "" }),
      value: text(naming.value, entry ? write(entry[1]) : ""),
    }),
  );
  const get = () => {
    const entries = list.get();
    const keys = new Set();
    for (const { key } of entries) {
      if (keys.has(key)) throw new Error(`${naming.label} has "${key}" twice. Remove or rename one.`);
      keys.add(key);
    }
    return Object.fromEntries(entries.map(({ key, value }) => [key, read(value)]));
  };
  return { node: list.node, get };
}
