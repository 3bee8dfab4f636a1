/** @import { Child } from "./dom.js" */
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
 * Names go on lines of their own, as they can hold commas.
 * @param {string} label
 * @param {string[]} values
 * @param {Options} [options]
 * @returns {Field<string[]>}
 */
export function names(label, values, options) {
  const field = text(label, values.join("\n"), { placeholder: "One on each line", ...options });
  const lines = () => field.get().split("\n");
  return { node: field.node, get: () => lines().flatMap((name) => name.trim() || []) };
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
  return { node: group(label, h("div", "toggles", nodes)), get: () => boxes.filter((box) => box.get()).map((box) => box.key) };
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
  const get = () => Object.fromEntries(entries.map(([key, field]) => [key, field.get()]));
  return { node: h("div", layout, nodes), get: /** @type {() => {[K in keyof F]: ReturnType<F[K]["get"]>}} */ (get) };
}

/** @returns {Field<string | null>} */
export function reason() {
  return optional("Reason", null, { placeholder: "Optional, for the change log" });
}
