// A view's URL is a fragment, such as #/demo/policies/retention_30d?tab=versions, so that names reach no server's log.

/** @typedef {{path: string[], params: URLSearchParams}} Route */

/** @returns {Route} */
export function current() {
  const [path = "", ...query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path: path.split("/").filter(Boolean).map(decode), params: new URLSearchParams(query.join("?")) };
}

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/**
 * @param {string[]} path
 * @param {Record<string, string>} [params] empty ones are left out
 */
export function href(path, params = {}) {
  const query = new URLSearchParams(Object.entries(params).filter(([, value]) => value !== "")).toString();
  return `#/${path.map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

/** @param {string[]} path */
export function go(path) {
  location.hash = href(path);
}

/**
 * Keeps a view's filters in its URL, without a step in the history.
 * @param {Record<string, string>} params
 */
export function remember(params) {
  history.replaceState(null, "", href(current().path, params));
}
