/** @import { Child } from "./dom.js" */
/** @import { Column } from "./lists.js" */
import { fill, h } from "./dom.js";
import { button, muted } from "./parts.js";

/**
 * The rows that are picked in a list. They stay picked while the list is searched or paged.
 * @template T
 * @param {{key: (item: T) => string, name: (item: T) => string, allows?: (item: T) => boolean}} rows
 * @param {(picked: T[]) => Child} actions
 */
export function selection({ key, name, allows = () => true }, actions) {
  /** @type {Map<string, T>} */
  const picked = new Map();
  /** @type {Map<HTMLInputElement, T>} */
  const boxes = new Map();
  const node = h("div", "actions");

  function show() {
    for (const [box, item] of boxes) {
      box.checked = picked.has(key(item));
    }
    const clear = () => {
      picked.clear();
      show();
    };
    fill(
      node,
      picked.size > 0 && [muted(`${picked.size} selected`), ...[actions([...picked.values()])].flat(), button("Clear", clear, "plain")],
    );
  }

  /**
   * @param {T[]} items
   * @param {boolean} wanted
   */
  function pick(items, wanted) {
    for (const item of items) {
      if (wanted) picked.set(key(item), item);
      else picked.delete(key(item));
    }
    show();
  }

  /** @returns {Column<T>} */
  function column() {
    boxes.clear();
    const all = h("input", { type: "checkbox", ariaLabel: "Select all shown", hidden: true });
    all.onchange = () =>
      pick(
        [...boxes].flatMap(([box, item]) => (box.isConnected ? [item] : [])),
        all.checked,
      );
    /** @param {T} item */
    const cell = (item) => {
      if (!allows(item)) return null;
      const box = h("input", { type: "checkbox", ariaLabel: `Select ${name(item)}`, checked: picked.has(key(item)) });
      box.onchange = () => pick([item], box.checked);
      boxes.set(box, item);
      all.hidden = false;
      return box;
    };
    return [h("span", {}, h("span", "unseen", "Selected"), all), cell, "pick"];
  }

  return { node, column };
}
