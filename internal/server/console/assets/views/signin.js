import * as oidc from "../oidc.js";
import { signIn } from "../session.js";
import { h } from "../ui/dom.js";
import { line } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { failure } from "../ui/states.js";

/**
 * @param {() => void} enter called once there is a token
 * @param {unknown} problem
 */
export function signInPage(enter, problem) {
  const hint = "precept token USER prints one. It is kept until this tab closes.";
  const pasted = line("Token", "", { required: true, code: true, hint });
  const send = async () => {
    signIn(
      pasted
        .get()
        .trim()
        .replace(/^Bearer +/i, ""),
    );
    enter();
  };
  return h(
    "main",
    "sign-in stack",
    h("h1", "brand", h("img", { src: "console/icon.svg", alt: "" }), "Precept"),
    h("p", "muted", "See what applies to your data, and why."),
    Boolean(problem) && failure(problem),
    oidc.offered() && form({ submit: "Sign in with your organization", send: oidc.begin }),
    form({ submit: "Sign in", send }, pasted.node),
  );
}
