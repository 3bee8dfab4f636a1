/** @import { Child } from "./dom.js" */
/** @import { Principal, Ref } from "../types.js" */
import { href } from "../router.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/**
 * @param {{title: string, above?: Child, beside?: Child, about?: Child, actions?: Child}} heading
 * @param {Child[]} content
 */
export function page({ title, above, beside, about, actions }, ...content) {
  const words = h("div", "words", above, h("div", "title", h("h1", { tabIndex: -1 }, title), beside), about && h("p", "about", about));
  return h("article", "page", h("header", {}, words, h("div", "actions", actions)), ...content);
}

/**
 * @param {{title: string, actions?: Child}} heading
 * @param {Child[]} content
 */
export function section({ title, actions }, ...content) {
  return h("section", {}, h("header", {}, h("h2", {}, title), h("div", "actions", actions)), ...content);
}

/** @param {Child[]} links */
export function crumbs(...links) {
  const items = links.map((link) => h("li", {}, link));
  return h("ol", { className: "crumbs", ariaLabel: "Breadcrumbs" }, items);
}

/**
 * @param {string} text
 * @param {() => unknown} onclick
 * @param {string} [className]
 */
export function button(text, onclick, className = "") {
  return h("button", { type: "button", className, onclick }, text);
}

/**
 * @param {string} name says what is removed
 * @param {() => unknown} onclick
 */
export function removeButton(name, onclick) {
  return h("button", { type: "button", className: "remove", ariaLabel: name, title: name, onclick }, icon("close"));
}

/**
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} [tone]
 */
export function badge(text, tone = "") {
  return h("span", `badge ${tone}`, text);
}

/** @param {boolean} enabled */
export function status(enabled) {
  return enabled ? badge("Enabled", "good") : badge("Disabled");
}

/** @param {Child[]} children */
export function muted(...children) {
  return h("span", "muted", ...children);
}

/**
 * A name, with its comment below.
 * @param {Child} name
 * @param {string | null} comment
 */
export function described(name, comment) {
  return h("div", {}, h("div", "name", name), comment && h("div", { className: "comment", title: comment }, comment));
}

/**
 * @param {string[]} path
 * @param {Child[]} children
 */
export function link(path, ...children) {
  return h("a", { href: href(path) }, ...children);
}

/**
 * @param {string} metalake
 * @param {Ref} object
 * @param {string} [text]
 */
export function objectLink(metalake, { type, fullName }, text = fullName) {
  return link([metalake, "explore", type.toLowerCase(), fullName], icon(type), breakable(text));
}

/**
 * @param {string} metalake
 * @param {string} name
 */
export function policyLink(metalake, name) {
  return link([metalake, "policies", name], name);
}

/**
 * @param {string} metalake
 * @param {string} name
 * @param {string | null} [value]
 */
export function tagLink(metalake, name, value = null) {
  return link([metalake, "tags", name], icon("tag"), value === null ? name : `${name} = ${value}`);
}

/** @param {Principal} who */
export function principal({ type, name }) {
  return type === "GROUP" ? `${name} (group)` : name;
}

/** @param {string} instant */
export function time(instant) {
  const text = new Date(instant).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
  return h("time", { dateTime: instant, title: instant }, text);
}

/**
 * A link to a view with its filters.
 * @param {string[]} path
 * @param {Record<string, string>} params
 * @param {Child[]} children
 */
export function filteredLink(path, params, ...children) {
  return h("a", { href: href(path, params) }, ...children);
}

/**
 * The first few of a list of names, and a way to see the rest.
 * @param {string[]} names
 */
export function someOf(names) {
  const shown = 6;
  if (names.length <= shown + 1) return names.join(", ");
  const summary = h("summary", {}, `${names.slice(0, shown).join(", ")} and ${(names.length - shown).toLocaleString("en")} more`);
  return h("details", {}, summary, names.slice(shown).join(", "));
}

/**
 * Lets a long name break after its dots and underscores, and not in the middle of a word.
 * @param {string} name
 */
export function breakable(name) {
  return name.split(/(?<=[._])(?=[^._])/).flatMap((part, i) => (i > 0 ? [h("wbr"), part] : [part]));
}
