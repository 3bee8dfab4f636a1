// The token lives as long as the tab, and no other tab sees it.

const key = "precept.token";

/** Fires "end" when the token is given up, with the reason as its detail. */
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
    sessionStorage.removeItem(key);
    session.dispatchEvent(new CustomEvent("end", { detail: reason }));
  }
}

/** Takes the token out of a sign-in link, so that it does not stay in the address bar. */
export function takeLinkedToken() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!location.hash.startsWith("#token=") || linked === null) return false;
  history.replaceState(null, "", "#/");
  signIn(linked);
  return true;
}
