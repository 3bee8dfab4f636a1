/**
 * The `keys` for urql's Graphcache. A type with an `id` is known by it. Any other is stored inside its parent, as its
 * name is no key; type-policies.js says why. The proxy answers for every type, so a new one needs no entry.
 * @type {import("@urql/exchange-graphcache").KeyingConfig}
 */
export const keys = new Proxy({}, { get: () => keyOf });

/** @param {import("@urql/exchange-graphcache").Data} data */
function keyOf(data) {
  return typeof data.id === "string" ? data.id : null;
}
