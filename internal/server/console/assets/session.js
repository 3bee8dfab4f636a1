// The token lives as long as the tab, and no other tab sees it.

const key = "precept.token";

/** Fires "end" when the token is given up, with the reason as its detail, and "stale" when the view may be out of date. */
export const session = new EventTarget();

export function token() {
  return sessionStorage.getItem(key);
}

/** @param {string} value */
export function signIn(value) {
  sessionStorage.setItem(key, value);
}

/** @param {string} [reason] */
export function signOut(reason) {
  if (token() !== null) {
    sessionStorage.clear();
    session.dispatchEvent(new CustomEvent("end", { detail: reason }));
  }
}

/** @type {(reason: string) => Promise<string | null>} */
let findToken = async () => null;

/** @param {typeof findToken} find gives a token in place of one that was refused, or null */
export function renewWith(find) {
  findToken = find;
}

/** @type {Promise<void> | null} */
let renewing = null;

/**
 * Replaces a token that was refused, and reports whether there now is another. Requests that fail together share one attempt.
 * @param {string | null} refused
 * @param {string} reason
 */
export async function renew(refused, reason) {
  if (refused !== null && refused === token()) {
    renewing ??= findToken(reason).then((found) => {
      renewing = null;
      if (found === null) signOut(reason);
      else signIn(found);
    });
    await renewing;
  }
  return token() !== null;
}

export function isSignInLink() {
  return /^#(token|code)=/.test(location.hash);
}

/** Signs in by the link that the page was opened with, and takes it out of the address bar. */
export async function followSignInLink() {
  const link = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", "#/");
  const code = link.get("code");
  if (code === null) return signIn(link.get("token") ?? "");
  const response = await fetch("console/link", { method: "POST", headers: { "Precept-Link-Code": code } });
  if (!response.ok) throw new Error("This link has been used, and works only once. Paste a token instead.");
  signIn(await response.text());
}
