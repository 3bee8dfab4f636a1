/** @import { Child } from "./dom.js" */
import { current } from "../router.js";
import { fill, h, newId } from "./dom.js";
import { labelledControl, reason } from "./fields.js";
import { button } from "./parts.js";
import { announce, failure } from "./states.js";
import { messageOf } from "./words.js";

/**
 * A form that is sent once at a time, and keeps what was entered if that fails.
 * @param {{submit: string, danger?: boolean, beside?: Child, send: () => Promise<unknown>}} action
 * @param {Child[]} content
 */
export function form({ submit, danger, beside, send }, ...content) {
  const problem = h("div");
  const footer = h("footer", {}, h("button", { type: "submit", className: danger ? "danger" : "primary" }, submit), beside);
  const node = h("form", "stack", ...content, problem, footer);
  node.onsubmit = async (event) => {
    event.preventDefault();
    if (node.ariaBusy === "true") return;
    node.ariaBusy = "true";
    fill(problem);
    try {
      await send();
    } catch (error) {
      fill(problem, failure(error));
      problem.scrollIntoView({ block: "nearest" });
    }
    node.ariaBusy = "false";
  };
  return node;
}

/**
 * @typedef {object} Change
 * @property {string} title
 * @property {string} submit
 * @property {boolean} [danger]
 * @property {(reason: string | null) => Promise<unknown>} send
 * @property {string} done says that it was made
 * @property {() => unknown} next
 */

/**
 * Asks for a change in a dialog, with its reason.
 * @param {Change} change
 * @param {Child[]} content
 */
export function ask({ title, submit, danger, send, done, next }, ...content) {
  const why = reason();
  const heading = h("h2", { id: newId() }, title);
  const dialog = h("dialog", { onclose: () => dialog.remove() });
  const opened = current();
  let sending = false;
  const action = async () => {
    sending = true;
    try {
      await send(why.get());
    } catch (error) {
      if (!dialog.open) announce(`That failed: ${messageOf(error)}`);
      throw error;
    } finally {
      sending = false;
    }
    announce(done);
    dialog.close();
    if (opened.isCurrent()) await next();
  };
  // What has been sent cannot be called back, so the dialog neither closes nor takes typing until the answer comes.
  const cancel = button("Cancel", () => sending || dialog.close());
  dialog.oncancel = dialog.onbeforeinput = () => !sending;
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.append(heading, form({ submit, danger, beside: cancel, send: action }, ...content, why.node));
  document.body.append(dialog);
  dialog.showModal();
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
