/** @typedef {Node | string | null | undefined | false} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/**
 * Makes an element. Strings become text, and nothing in the console parses markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Partial<HTMLElementTagNameMap[K]>} [properties] a string is its classes
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...children);
  return element;
}

/**
 * Replaces the children of an element.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => typeof child === "string" || child instanceof Node));
}

let ids = 0;

export function newId() {
  return `id${++ids}`;
}
