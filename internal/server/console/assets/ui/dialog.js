/** @import { Child } from "./dom.js" */
import { h, newId } from "./dom.js";

/**
 * Opens a dialog, which leaves the page when it closes.
 * @param {string} title
 * @param {Child[]} content
 */
export function modal(title, ...content) {
  const heading = h("h2", { id: newId() }, title);
  const dialog = h("dialog", { onclose: () => dialog.remove() }, heading, h("div", "stack", ...content));
  dialog.setAttribute("aria-labelledby", heading.id);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
