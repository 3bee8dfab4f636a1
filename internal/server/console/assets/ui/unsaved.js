// Nothing that was typed is lost without a warning. A form marks itself while it holds such an edit.

import { modal } from "./dialog.js";
import { h } from "./dom.js";
import { button } from "./parts.js";

const marked = "form[data-unsaved]";

export function hasUnsaved() {
  return document.querySelector(marked) !== null;
}

/**
 * @param {Element} form
 * @param {boolean} unsaved
 */
export function markUnsaved(form, unsaved) {
  form.toggleAttribute("data-unsaved", unsaved);
}

/**
 * Goes on at once if no edit would be lost, and otherwise once the user has agreed.
 * @param {() => unknown} leave
 */
export function unlessUnsaved(leave) {
  if (!hasUnsaved()) return leave();
  const discard = () => {
    for (const form of document.querySelectorAll(marked)) markUnsaved(form, false);
    dialog.close();
    leave();
  };
  const choices = h(
    "footer",
    {},
    button("Stay", () => dialog.close(), "primary"),
    button("Leave and lose it", discard, "danger-text"),
  );
  const dialog = modal("Leave without saving?", h("p", {}, "What you have changed here is not saved."), choices);
}

/**
 * If an edit would be lost, this takes the URL back, asks, and returns true.
 * @param {HashChangeEvent} change
 */
export function askBeforeLeaving({ oldURL, newURL }) {
  if (!hasUnsaved()) return false;
  history.replaceState(null, "", oldURL);
  unlessUnsaved(() => location.assign(newURL));
  return true;
}

addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
