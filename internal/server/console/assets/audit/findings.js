/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Column } from "../ui/lists.js" */
import { pageInfo } from "../api.js";
import { fromMetalake } from "../metalake.js";
import { fill, h } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { pagedTable } from "../ui/lists.js";
import { badge, filteredLink, objectLink, page, policyLink } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

/** @typedef {{kind: string, message: string, policy: {name: string} | null, object: Ref | null}} Finding */
export const findingFields = "kind message policy { name } object { type fullName }";

/** @type {Record<string, string>} */
const kinds = {
  UNMASKED_TAG: "Tagged, and read without a mask",
  VIEW_BYPASS: "A view gets round a policy",
  MATCHES_NOTHING: "Matches nothing",
  UNKNOWN_COLUMN: "Unknown column",
  UNKNOWN_AUDIENCE: "Unknown audience",
  OVERRIDDEN: "Overridden",
  MASK_DOES_NOT_FIT: "Mask does not fit",
  MISSING_OBJECT: "Missing at its source",
  INEFFECTIVE_GRANT: "Grant without effect",
  ENCRYPTION_CONFLICT: "Encryption conflict",
};

const none = "Nothing needs a look, of what you may see.";

/**
 * @param {string} metalake
 * @returns {Column<Finding>[]}
 */
export function findingColumns(metalake) {
  return [
    ["Kind", ({ kind }) => badge(kinds[kind] ?? kind, "warn")],
    ["Finding", ({ message }) => h("span", "sentence", message)],
    [
      "About",
      ({ policy, object }) => h("div", "chips", policy && policyLink(metalake, policy.name), object && objectLink(metalake, object)),
    ],
  ];
}

/** @param {string} metalake */
export function findingsSummary(metalake) {
  return later(async () => {
    // One after the other, so that all but the first find the search done.
    await fromMetalake(metalake, "findings(first: 0) { totalCount }");
    const selection = Object.keys(kinds).map((kind) => `${kind}: findings(kinds: [${kind}], first: 0) { totalCount }`);
    /** @type {Record<string, {totalCount: number | null}>} */
    const counted = await fromMetalake(metalake, selection.join(" "));
    const items = Object.entries(kinds).flatMap(([kind, words]) => {
      const number = counted[kind]?.totalCount;
      if (number === 0) return [];
      return h("li", {}, filteredLink([metalake, "findings"], { kind }, words), badge(number?.toLocaleString("en") ?? "Very many", "warn"));
    });
    return items.length > 0 ? h("ul", "card lines", items) : empty(none);
  });
}

/** @param {Context} context */
export function findingsPage({ metalake, params, remember }) {
  const kind = choice("Kind", { "": "All kinds", ...kinds }, params.get("kind") ?? "");
  const results = h("div");

  /** @param {string | null} after */
  async function source(after) {
    const selection = `findings(kinds: $kinds, after: $after) { ${pageInfo} totalCount nodes { ${findingFields} } }`;
    /** @type {{findings: Page<Finding>}} */
    const { findings } = await fromMetalake(metalake, selection, {
      kinds: ["[GovernanceFindingKind!]", kind.get() ? [kind.get()] : null],
      after: ["String", after],
    });
    return findings;
  }

  function show() {
    remember({ kind: kind.get() });
    fill(results, pagedTable(findingColumns(metalake), source, none));
  }

  kind.node.onchange = show;
  show();
  return page(
    { title: "Findings", about: "Policies, tags and grants that may not do what was meant." },
    h("div", "stack", h("div", "toolbar", kind.node), results),
  );
}
