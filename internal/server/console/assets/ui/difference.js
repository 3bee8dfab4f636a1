import { isObject } from "../json.js";
import { h } from "./dom.js";
import { table } from "./lists.js";

/**
 * Lists the values in a document by where they are, such as masks[0].maskType. A list of plain values is one.
 * @param {Json} value
 * @param {string} path
 * @returns {[path: string, text: string][]}
 */
function leaves(value, path = "") {
  if (isObject(value) && Object.keys(value).length > 0) {
    return Object.entries(value).flatMap(([key, member]) => {
      const step = /^[\w-]+$/.test(key) ? key : JSON.stringify(key);
      return leaves(member, path ? `${path}.${step}` : step);
    });
  }
  if (Array.isArray(value) && value.some(isObject)) return value.flatMap((item, i) => leaves(item, `${path}[${i}]`));
  return path ? [[path, JSON.stringify(value)]] : [];
}

const blank = ["null", "[]", "{}"];

/**
 * Shows where two documents differ. Null stands for one that did not exist.
 * @param {Json} before
 * @param {Json} after
 */
export function difference(before, after) {
  const [old, next] = [new Map(leaves(before)), new Map(leaves(after))];
  const whole = before === null || after === null;
  const paths = [...new Set([...old.keys(), ...next.keys()])].filter(
    (path) => old.get(path) !== next.get(path) && !(whole && blank.includes(old.get(path) ?? next.get(path) ?? "")),
  );
  const node = table(
    [
      ["Field", (path) => h("code", {}, path)],
      before !== null && ["Before", (path) => old.has(path) && h("del", {}, old.get(path))],
      after !== null && ["After", (path) => next.has(path) && h("ins", {}, next.get(path))],
    ],
    paths,
    "Nothing differs.",
  );
  node.classList.add("difference");
  return node;
}

/**
 * Shows what someone else has done to a thing while it was being edited.
 * @param {Json} opened as the form got it
 * @param {Json} stored
 * @param {boolean} replaced it is another thing of the same name
 */
export function conflict(opened, stored, replaced) {
  const what = replaced ? "It has been replaced by another of the same name." : "Someone changed it after you opened it.";
  return [h("p", "notice warn", `${what} Your edit is kept, and saving again puts it in place of theirs.`), difference(opened, stored)];
}
