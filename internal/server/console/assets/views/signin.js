import * as oidc from "../oidc.js";
import { signIn } from "../session.js";
import { modal } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { line } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { button } from "../ui/parts.js";
import { failure } from "../ui/states.js";

/**
 * Asks for a pasted token.
 * @param {(token: string) => unknown} use
 */
export function tokenForm(use) {
  const hint = "precept token USER prints one. It is kept until this tab closes.";
  const pasted = line("Token", "", { required: true, code: true, hint });
  const send = async () =>
    use(
      pasted
        .get()
        .trim()
        .replace(/^Bearer +/i, ""),
    );
  return form({ submit: "Sign in", send, asksOnly: true }, pasted.node);
}

/** @param {() => Promise<unknown>} send */
function organizationForm(send) {
  return oidc.offered() && form({ submit: "Sign in with your organization", send, asksOnly: true });
}

/**
 * @param {() => void} enter called once there is a token
 * @param {unknown} problem
 */
export function signInPage(enter, problem) {
  return h(
    "main",
    "sign-in stack",
    h("h1", "brand", h("img", { src: "console/icon.svg", alt: "" }), "Precept"),
    h("p", "muted", "See what applies to your data, and why."),
    Boolean(problem) && failure(problem),
    organizationForm(oidc.begin),
    tokenForm((token) => {
      signIn(token);
      enter();
    }),
  );
}

/**
 * Asks for a new token over the page, which keeps what was typed. It gives null if the user would rather sign out.
 * @param {string} reason
 * @returns {Promise<string | null>}
 */
export function signInAgain(reason) {
  return new Promise((resolve) => {
    /** @param {string | null} token */
    const finish = (token) => {
      resolve(token);
      dialog.close();
    };
    const dialog = modal(
      "Sign in again",
      h("p", "notice warn", `Your session has ended: ${reason}`),
      h("p", {}, "What you typed is kept, and is sent once you have signed in."),
      organizationForm(async () => finish(await oidc.beginInWindow())),
      tokenForm(finish),
      button("Sign out, and lose it", () => finish(null), "danger-text"),
    );
    dialog.addEventListener("close", () => resolve(null));
    dialog.setAttribute("closedby", "none");
  });
}
