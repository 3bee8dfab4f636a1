/** @import { Child } from "./dom.js" */
import { RequestError, stopWaiting, uncertain } from "../api.js";
import { current } from "../router.js";
import { session } from "../session.js";
import { modal } from "./dialog.js";
import { fill, h } from "./dom.js";
import { clearFaults, placeFault } from "./faults.js";
import { labelledControl, reason } from "./fields.js";
import { button } from "./parts.js";
import { announce, failure, later } from "./states.js";
import { markUnsaved } from "./unsaved.js";
import { messageOf } from "./words.js";

/**
 * @typedef {object} Action
 * @property {string} submit
 * @property {() => Promise<unknown>} send
 * @property {() => unknown} [next] follows once it has been sent
 * @property {boolean} [danger]
 * @property {Child} [beside]
 * @property {boolean} [asksOnly] it changes nothing, so leaving it needs no warning
 * @property {() => Promise<Child>} [compare] after a conflict, shows what has changed, and lets the next try go ahead
 */

/**
 * A form that is sent once at a time, and keeps what was entered if that fails.
 * @param {Action} action
 * @param {Child[]} content
 */
export function form({ submit, danger, beside, send, next, asksOnly, compare }, ...content) {
  const problem = h("div", "stack");
  const stop = !asksOnly && button("Stop waiting", stopWaiting, "plain while-busy");
  const footer = h("footer", {}, h("button", { type: "submit", className: danger ? "danger" : "primary" }, submit), beside, stop);
  const node = h("form", "stack", ...content, problem, footer);
  const isBusy = () => node.ariaBusy === "true";

  /** @param {unknown} error */
  function report(error) {
    const code = error instanceof RequestError ? error.code : undefined;
    const notice = failure(placeFault(node, messageOf(error)));
    if (code === "CONFLICT" && compare) notice.append(button("Show what changed", () => fill(problem, later(compare))));
    fill(problem, notice);
    problem.scrollIntoView({ block: "nearest" });
    if (!node.isConnected && !asksOnly) {
      markUnsaved(node, true);
      const words = code === uncertain ? messageOf(error) : `That was not saved: ${messageOf(error)}`;
      announce(
        words,
        button("Back to the edit", () => reopen(node)),
      );
    } else if ((code === uncertain || code === "CONFLICT") && node.closest("dialog")) {
      // The view behind the dialog is shown anew, unless it holds an edit of its own.
      if (!document.querySelector("main form[data-unsaved]")) session.dispatchEvent(new Event("stale"));
    } else if (code === uncertain) {
      notice.append(h("a", { href: location.href, target: "_blank", rel: "opener" }, "See the stored state in a new tab"));
    }
  }

  node.oninput = (event) => {
    const isPassing = event.target instanceof Element && event.target.closest(".search, .trial") !== null;
    if (!asksOnly && !isPassing) markUnsaved(node, true);
  };
  // What is typed during a save would be lost with the form.
  node.onbeforeinput = () => !isBusy();
  for (const type of ["click", "mousedown", "keydown"]) {
    node.addEventListener(type, (event) => isBusy() && holdBack(event, footer), true);
  }
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (isBusy()) return;
    node.ariaBusy = "true";
    fill(problem);
    clearFaults(node);
    try {
      await send();
      markUnsaved(node, false);
      if (!asksOnly) node.closest("dialog")?.close();
      await next?.();
    } catch (error) {
      report(error);
    }
    node.ariaBusy = "false";
  };
  return node;
}

/**
 * Keeps a control from changing. The form's buttons, and the keys that move about, still work.
 * @param {Event} event
 * @param {HTMLElement} buttons
 */
function holdBack(event, buttons) {
  const movesAbout = event instanceof KeyboardEvent && ["Tab", "Escape"].includes(event.key);
  if (movesAbout || (event.target instanceof Node && buttons.contains(event.target))) return;
  event.preventDefault();
  event.stopPropagation();
}

/** @param {HTMLElement} edit a form whose view has gone */
function reopen(edit) {
  const dialog = modal(
    "Your edit",
    edit,
    button("Discard", () => dialog.close(), "danger-text"),
  );
  dialog.setAttribute("closedby", "none");
}

/**
 * @typedef {object} Change
 * @property {string} title
 * @property {string} submit
 * @property {boolean} [danger]
 * @property {(reason: string | null) => Promise<unknown>} send
 * @property {string} done says that it was made
 * @property {() => unknown} next
 * @property {Action["compare"]} [compare]
 */

/**
 * Asks for a change in a dialog, with its reason.
 * @param {Change} change
 * @param {Child[]} content
 */
export function ask({ title, send, done, next, ...action }, ...content) {
  const why = reason();
  const opened = current();
  const finish = () => {
    announce(done);
    return opened.isCurrent() && next();
  };
  // What has been sent cannot be called back. Cancelling then ends the wait, and the form says what is known.
  const cancel = () => (node.ariaBusy === "true" ? stopWaiting() : dialog.close());
  const node = form({ ...action, beside: button("Cancel", cancel), send: () => send(why.get()), next: finish }, ...content, why.node);
  const dialog = modal(title, node);
  dialog.oncancel = (event) => {
    event.preventDefault();
    cancel();
  };
}

const typingPause = 200;

/**
 * @param {string} label
 * @param {string} value
 * @param {(text: string) => unknown} search called when typing pauses
 */
export function searchBox(label, value, search) {
  const input = h("input", { type: "search", value, autocomplete: "off" });
  const node = labelledControl(label, input, { placeholder: label });
  node.classList.add("search");
  let timer = 0;
  input.oninput = () => {
    clearTimeout(timer);
    node.ariaBusy = "true";
    timer = setTimeout(() => {
      if (node.isConnected) search(input.value.trim());
      node.ariaBusy = "false";
    }, typingPause);
  };
  // In a dialog, Enter would send the form.
  input.onkeydown = (event) => event.key !== "Enter";
  return { node, get: () => input.value.trim() };
}
