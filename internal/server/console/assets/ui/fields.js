/** @import { Child } from "./dom.js" */
import { fromTyped, isObject } from "../json.js";
import { h, newId } from "./dom.js";

/**
 * A part of a form. Its get throws if what was entered cannot be read.
 * @template T
 * @typedef {{node: HTMLElement, get: () => T}} Field
 */

/** @typedef {{hint?: string, required?: boolean, code?: boolean, long?: boolean, placeholder?: string}} Options */

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} control
 * @param {Options} options
 */
export function labelledControl(label, control, { hint, required = false, code = false, placeholder }) {
  Object.assign(control, { id: newId(), required, spellcheck: false, autocapitalize: "off" }, placeholder && { placeholder });
  control.classList.toggle("code", code);
  const note = hint && h("small", { id: newId() }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", "field", h("label", { htmlFor: control.id }, label), control, note);
}

/**
 * One line.
 * @param {string} label
 * @param {string} value
 * @param {Options} [options]
 * @returns {Field<string>}
 */
export function line(label, value, options = {}) {
  return textual(label, h("input", { type: "text", autocomplete: "off" }), value, options);
}

/**
 * Any number of lines.
 * @param {string} label
 * @param {string} value
 * @param {Options} [options]
 * @returns {Field<string>}
 */
export function text(label, value, options = {}) {
  return textual(label, h("textarea", { rows: 1 }), value, options);
}

/**
 * A control changes line ends, so text that was not edited is handed back as it came.
 * @param {string} label
 * @param {HTMLInputElement | HTMLTextAreaElement} control
 * @param {string} value
 * @param {Options} options
 */
function textual(label, control, value, options) {
  control.value = value;
  const shown = control.value;
  return { node: labelledControl(label, control, options), get: () => (control.value === shown ? value : control.value) };
}

/**
 * Text that is null when it is left empty. It has one line, unless it is code or long.
 * @param {string} label
 * @param {string | null | undefined} value
 * @param {Options} [options]
 * @returns {Field<string | null>}
 */
export function optional(label, value, options) {
  const field = (options?.code || options?.long ? text : line)(label, value ?? "", options);
  return { node: field.node, get: () => field.get() || (value === "" ? "" : null) };
}

/**
 * A moment in local time, as RFC 3339; null when left empty.
 * @param {string} label
 * @param {string | null} value
 * @param {Options} [options]
 * @returns {Field<string | null>}
 */
export function moment(label, value, options = {}) {
  const input = h("input", { type: "datetime-local" });
  const given = new Date(value ?? "");
  if (!Number.isNaN(given.getTime())) input.valueAsNumber = Math.floor(given.getTime() / 60_000 - given.getTimezoneOffset()) * 60_000;
  return { node: labelledControl(label, input, options), get: () => (input.value ? new Date(input.value).toISOString() : null) };
}

/**
 * A whole number as its digits, as it may not fit a double; null when left empty.
 * @param {string} label
 * @param {string | number | null | undefined} value
 * @param {Options} [options]
 * @returns {Field<RawJSON | null>}
 */
export function integer(label, value, options) {
  const field = line(label, String(value ?? ""), options);
  const get = () => {
    const digits = field.get().trim();
    if (!/^(-?\d+)?$/.test(digits)) throw new Error(`${label} must be a whole number, not "${digits}".`);
    return digits ? JSON.rawJSON(BigInt(digits).toString()) : null;
  };
  return { node: field.node, get };
}

/**
 * @param {string} label
 * @param {Record<string, string>} choices the words for each value
 * @param {string | undefined} value the first by default
 * @param {Options} [options]
 * @returns {Field<string>}
 */
export function choice(label, choices, value, options = {}) {
  const select = h("select");
  select.append(...Object.entries(choices).map(([key, words]) => h("option", { value: key, selected: key === value }, words)));
  return { node: labelledControl(label, select, options), get: () => select.value };
}

/**
 * @param {string} label
 * @param {boolean} checked
 * @returns {Field<boolean>}
 */
export function toggle(label, checked) {
  const box = h("input", { type: "checkbox", checked });
  return { node: h("label", "toggle", box, label), get: () => box.checked };
}

/**
 * @param {string} label
 * @param {Record<string, string>} choices
 * @param {string[]} values
 * @returns {Field<string[]>}
 */
export function several(label, choices, values) {
  const boxes = Object.entries(choices).map(([key, words]) => ({ key, ...toggle(words, values.includes(key)) }));
  const nodes = boxes.map((box) => box.node);
  // Those that were given keep their order, so that saving without a change makes none.
  const get = () => {
    const checked = boxes.filter((box) => box.get()).map((box) => box.key);
    return [...new Set([...values.filter((value) => checked.includes(value)), ...checked])];
  };
  return { node: group(label, h("div", "toggles", nodes)), get };
}

/**
 * @param {string} label
 * @param {Child[]} content
 */
export function group(label, ...content) {
  return h("fieldset", {}, h("legend", {}, label), ...content);
}

/**
 * Fields that give one object, with a member for each.
 * @template {Record<string, Field<unknown>>} F
 * @param {"row" | "row wrapping" | "stack"} layout
 * @param {F} fields
 * @returns {Field<{[K in keyof F]: ReturnType<F[K]["get"]>}>}
 */
export function record(layout, fields) {
  const entries = Object.entries(fields);
  const nodes = entries.map(([, field]) => field.node);
  for (const [key, field] of entries) field.node.dataset.member = key;
  const get = () => Object.fromEntries(entries.map(([key, field]) => [key, field.get()]));
  return { node: h("div", layout, nodes), get: /** @type {() => {[K in keyof F]: ReturnType<F[K]["get"]>}} */ (get) };
}

/**
 * Reads a JSON object that was typed, and null if nothing was.
 * @param {string} name of the field
 * @param {string} typed
 */
export function jsonObject(name, typed) {
  if (typed.trim() === "") return null;
  const value = fromTyped(typed);
  if (!isObject(value)) throw new Error(`${name} must be a JSON object, such as {"region": "EU"}.`);
  return value;
}

/** @returns {Field<string | null>} */
export function reason() {
  return optional("Reason", null, { placeholder: "Optional, for the change log" });
}
