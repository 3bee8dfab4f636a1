/** @import { Child } from "./dom.js" */
import { fill, h } from "./dom.js";
import { button } from "./parts.js";
import { messageOf } from "./words.js";

export function loading() {
  return h("p", { className: "loading", role: "status" }, "Loading…");
}

/** @param {Child[]} words */
export function empty(...words) {
  return h("p", "empty", ...words);
}

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export function failure(error, retry) {
  return h("div", { className: "notice bad", role: "alert" }, h("span", {}, messageOf(error)), retry && button("Try again", retry));
}

/**
 * Does work that replaces the control which started it, and leaves the focus in the same part of the page.
 * @param {HTMLElement} part
 * @param {() => Promise<unknown>} work
 */
async function keepingFocus(part, work) {
  await work();
  if (document.activeElement !== document.body) return;
  part.tabIndex = -1;
  (part.querySelector("button") ?? part).focus({ preventScroll: true });
}

/**
 * A part of the page that shows the latest thing it was asked to, and how that is going.
 * @param {HTMLElement} [node]
 */
export function region(node = h("div")) {
  let latest = 0;
  /** @param {() => Promise<Child> | Child} produce */
  async function show(produce) {
    const turn = ++latest;
    node.ariaBusy = "true";
    if (!node.hasChildNodes()) fill(node, loading());
    const content = await Promise.resolve()
      .then(produce)
      .catch((error) => failure(error, () => keepingFocus(node, () => show(produce))));
    if (turn !== latest) return;
    fill(node, content);
    node.ariaBusy = "false";
  }
  return { node, show };
}

/** @param {() => Promise<Child>} produce */
export function later(produce) {
  const { node, show } = region();
  show(produce);
  return node;
}

const toasts = h("div", { className: "toasts", role: "status" });

/**
 * @param {string} words what has just been done
 * @param {HTMLElement} [offer] a control. With one, the words stay until it is used
 */
export function announce(words, offer) {
  const toast = h("p", {}, words, offer);
  if (!toasts.isConnected) document.body.append(toasts);
  for (const passing of toasts.querySelectorAll("p:not(:has(button))")) passing.remove();
  toasts.append(toast);
  if (offer) offer.addEventListener("click", () => toast.remove());
  else setTimeout(() => toast.remove(), 5000);
}
