// A view's URL is a fragment, such as #/demo/policies/retention_30d?tab=versions, so that names reach no server's log.

/**
 * @typedef {object} Route
 * @property {string[]} path
 * @property {URLSearchParams} params
 * @property {() => boolean} isCurrent false once the user has gone on, even before the page is told of that
 * @property {(params: Record<string, string>) => void} remember keeps a view's filters in its URL, without a step in the history
 */

/**
 * The URL as it is now. Whatever waits for the server takes it first, so as not to change the URL of a later view.
 * @returns {Route}
 */
export function current() {
  let { hash } = location;
  const [start = "", ...query] = hash.replace(/^#\/?/, "").split("?");
  const path = start.split("/").filter(Boolean).map(decode);
  const isCurrent = () => location.hash === hash;
  /** @param {Record<string, string>} params */
  function remember(params) {
    if (!isCurrent()) return;
    history.replaceState(null, "", href(path, params));
    hash = location.hash;
  }
  return { path, params: new URLSearchParams(query.join("?")), isCurrent, remember };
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

/** The new address of each thing that was renamed here, by its old one. @type {Map<string, string>} */
const renames = new Map();

/**
 * Goes to a thing under its new name, in place of the step in the history that has the old one.
 * @param {string[]} from
 * @param {string[]} to
 */
export function goRenamed(from, to) {
  renames.delete(href(to));
  renames.set(href(from), href(to));
  location.replace(href(to));
}

/** If the URL names something that has since been renamed here, this goes to its new name and returns true. */
export function followRename() {
  const { path } = current();
  const old = href(path.slice(0, 3));
  const renamed = renames.get(old);
  if (renamed) location.replace(renamed + href(path).slice(old.length));
  return renamed !== undefined;
}
