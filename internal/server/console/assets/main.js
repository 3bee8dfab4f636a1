import { keepsDigits } from "./json.js";
import * as oidc from "./oidc.js";
import { session, signIn, takeLinkedToken, token } from "./session.js";
import { fill } from "./ui/dom.js";
import { failure } from "./ui/states.js";
import { shell } from "./views/shell.js";
import { signInPage } from "./views/signin.js";

/** Shows the view that the URL names, while someone is signed in. @type {(() => void) | null} */
let navigate = null;

/** @param {unknown} [problem] why nobody is signed in */
function start(problem) {
  takeLinkedToken();
  if (token() === null) {
    navigate = null;
    document.title = "Sign in · Precept";
    fill(document.body, signInPage(start, problem));
    return;
  }
  const frame = shell();
  fill(document.body, frame.node);
  navigate = frame.navigate;
  navigate();
}

if (keepsDigits) {
  session.addEventListener("end", (event) => start(event instanceof CustomEvent ? event.detail : null));
  addEventListener("hashchange", () => (takeLinkedToken() ? start() : navigate?.()));
  const problem = await oidc.finish().then(
    (issued) => void (issued && signIn(issued)),
    (/** @type {unknown} */ error) => error,
  );
  start(problem);
} else {
  fill(document.body, failure("This browser would round large numbers in policies. Update it to use the console."));
}
