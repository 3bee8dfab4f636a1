import { keepsDigits } from "./json.js";
import * as oidc from "./oidc.js";
import { followSignInLink, isSignInLink, renewWith, session, signIn, token } from "./session.js";
import { fill } from "./ui/dom.js";
import { failure } from "./ui/states.js";
import { askBeforeLeaving, hasUnsaved } from "./ui/unsaved.js";
import { shell } from "./views/shell.js";
import { signInAgain, signInPage } from "./views/signin.js";

/** What shows the views, while someone is signed in. @type {ReturnType<typeof shell> | null} */
let frame = null;

/** @param {unknown} [problem] why nobody is signed in */
function start(problem) {
  if (token() === null) {
    frame = null;
    document.title = "Sign in · Precept";
    fill(document.body, signInPage(start, problem));
    return;
  }
  frame = shell();
  fill(document.body, frame.node);
  frame.navigate();
}

/** Finishes the sign-in that led here, if one did. */
async function arrive() {
  try {
    if (isSignInLink()) await followSignInLink();
    const issued = await oidc.finish();
    if (issued) signIn(issued);
    start();
  } catch (error) {
    start(error);
  }
}

if (!keepsDigits) {
  fill(document.body, failure("This browser would round large numbers in policies. Update it to use the console."));
} else if (!oidc.handToOpener()) {
  renewWith(async (reason) => (await oidc.refresh()) ?? (hasUnsaved() ? signInAgain(reason) : null));
  session.addEventListener("end", (event) => start(event instanceof CustomEvent ? event.detail : null));
  session.addEventListener("stale", () => frame?.refresh());
  addEventListener("hashchange", (event) => {
    if (isSignInLink()) arrive();
    else if (!askBeforeLeaving(event)) frame?.navigate();
  });
  // A browser keeps a page that was left, and shows it again as it was, even after a sign-out.
  addEventListener("pageshow", (event) => event.persisted && token() === null && start());
  await arrive();
}
