/** @import { Field, Options } from "./fields.js" */
import { fill, h, newId } from "./dom.js";
import { labelledControl } from "./fields.js";
import { removeButton } from "./parts.js";

/**
 * Commas and line ends part names. A name that holds a comma goes in double quotes, unless it is a directory's, as cn=a,ou=b is.
 * @param {string} text
 */
function split(text) {
  const pieces = text.match(/\s*"[^"]*"?|[^,\n=]*=[^\n]*|[^,\n]+/g) ?? [];
  return pieces.flatMap((piece) => piece.trim().replace(/^"|"$/g, "") || []);
}

/**
 * A list of names, each shown as a chip.
 * @param {string} label
 * @param {string[]} values
 * @param {Options & {known?: () => Promise<string[]>}} [options] known names are suggested
 * @returns {Field<string[]>}
 */
export function names(label, values, { known, ...options } = {}) {
  const chosen = new Set(values);
  const input = h("input", { type: "text", autocomplete: "off" });
  const node = labelledControl(label, input, { placeholder: "Name, name…", ...options });
  const chips = h("span", "chips");
  const suggestions = h("datalist", { id: newId() });
  const warning = h("small", { className: "case", role: "status" });
  const box = h("div", "names");
  input.replaceWith(box);
  box.append(chips, input, suggestions);
  node.append(warning);
  input.setAttribute("list", suggestions.id);
  /** @type {string[]} */
  let suggested = [];

  const all = () => [...new Set([...chosen, ...split(input.value)])];

  function show() {
    fill(chips, [...chosen].map(chip));
    const slips = all().flatMap((name) => {
      const near = !suggested.includes(name) && suggested.find((other) => other.toLowerCase() === name.toLowerCase());
      return near ? `"${name}" differs only in case from "${near}".` : [];
    });
    fill(warning, slips.join(" "));
  }

  /** @param {string} name */
  function chip(name) {
    const remove = () => {
      chosen.delete(name);
      input.focus();
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    return h("span", "chip", name, h("span", "edits", removeButton(`Remove ${name}`, remove)));
  }

  /** @param {string} text */
  function take(text) {
    for (const name of split(text)) chosen.add(name);
    input.value = "";
    show();
  }

  input.oninput = () => (/^[^"=]*,|^\s*"[^"]*"\s*,/.test(input.value) ? take(input.value) : show());
  input.onkeydown = (event) => {
    if (event.key !== "Enter" || input.value === "") return;
    event.preventDefault();
    take(input.value);
  };
  // A field of one line would join the lines.
  input.onpaste = (event) => {
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!pasted.includes("\n")) return;
    event.preventDefault();
    take(`${input.value}\n${pasted}`);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const suggest = async () => {
    // Names can be typed without suggestions.
    suggested = (await known?.().catch(() => null)) ?? [];
    fill(
      suggestions,
      suggested.map((value) => h("option", { value })),
    );
    show();
  };
  input.addEventListener("focus", suggest, { once: true });
  show();
  return { node, get: all };
}
