/** @import { Context, Count, Page, PolicySummary } from "../types.js" */
import { mutate, pageInfo, request } from "../api.js";
import { href } from "../router.js";
import { policySummary } from "../types.js";
import { fill, h } from "../ui/dom.js";
import { choice } from "../ui/fields.js";
import { ask, searchBox } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { button, described, muted, page, policyLink, status } from "../ui/parts.js";
import { selection } from "../ui/selection.js";
import { carrierTypes, count, label, policyTypes } from "../ui/words.js";

/**
 * @typedef {PolicySummary & {
 *   global: boolean, callerCanAlter: boolean, attachmentCount: number | null,
 *   content: {supportedObjectTypes: string[]}, attachedObjects: Count,
 *   attachedTags: Page<{tag: {name: string}}>,
 * }} Row
 */

const query = `query($metalake: String!, $filter: PolicyFilter, $after: String) {
  policies(metalake: $metalake, filter: $filter, first: 50, after: $after) {
    ${pageInfo} totalCount
    nodes {
      ${policySummary} global callerCanAlter attachmentCount content { supportedObjectTypes }
      attachedObjects(first: 0) { totalCount } attachedTags(first: 1000) { nodes { tag { name } } }
    }
  }
}`;

/** @param {Context} context */
export function policyList(context) {
  const { metalake, params, remember } = context;
  const search = searchBox("Search policies", params.get("search") ?? "", show);
  const type = choice("Type", { "": "All types", ...policyTypes }, params.get("type") ?? "");
  const state = choice("Status", { "": "Any status", enabled: "Enabled", disabled: "Disabled" }, params.get("status") ?? "");
  const results = h("div");
  /** @type {ReturnType<typeof selection<Row>>} */
  const picking = selection({ key: ({ name }) => name, name: ({ name }) => name, allows: (policy) => policy.callerCanAlter }, (picked) =>
    [true, false].map((on) =>
      button(on ? "Enable" : "Disable", () =>
        setEnabled(
          context,
          picked.map(({ name }) => name),
          on,
        ),
      ),
    ),
  );
  type.node.onchange = state.node.onchange = () => show();

  function show() {
    const filter = {
      search: search.get() || null,
      types: type.get() ? [type.get()] : null,
      enabled: state.get() ? state.get() === "enabled" : null,
    };
    const source = async (/** @type {string | null} */ after) =>
      /** @type {{policies: Page<Row>}} */ (await request(query, { metalake, filter: { ...filter, searchComments: true }, after }))
        .policies;
    const filtered = Object.values(filter).some((value) => value !== null);
    remember({ search: search.get(), type: type.get(), status: state.get() });
    const table = pagedTable(
      [
        picking.column(),
        ["Name", (policy) => described(policyLink(metalake, policy.name), policy.comment)],
        ["Status", (policy) => status(policy.enabled)],
        ["Type", (policy) => label(policy.policyType), "tight"],
        ["Supported object types", ({ content }) => supported(content.supportedObjectTypes)],
        ["Attached to", (policy) => attachedTo(metalake, policy), "tight"],
      ],
      source,
      filtered ? "No policy matches." : "There is no policy that you may see.",
    );
    fill(results, table);
  }

  show();
  const create = h("a", { className: "button primary", href: href([metalake, "policies"], { new: "1" }) }, "+ Policy");
  return page(
    {
      title: "Policies",
      about: "Written once, and inherited by everything below where they are attached.",
      actions: context.holds("CREATE_POLICY") && create,
    },
    h("div", "stack", h("div", "toolbar sticky", search.node, type.node, state.node, picking.node), results),
  );
}

/** @param {string[]} types */
function supported(types) {
  return carrierTypes.every((type) => types.includes(type)) ? "All" : types.map(label).join(", ");
}

/**
 * @param {string} metalake
 * @param {Row} policy
 */
function attachedTo(metalake, { name, global, attachmentCount, attachedObjects, attachedTags }) {
  const [objects, tags] = [attachedObjects.totalCount, new Set(attachedTags.nodes.map(({ tag }) => tag.name)).size];
  const others = attachmentCount === null || objects === null ? 0 : attachmentCount - objects - tags;
  const parts = [
    global && "Global",
    objects !== 0 && count(objects, "object"),
    tags > 0 && count(tags, "tag"),
    others > 0 && `${others} not shown`,
  ];
  const words = parts.filter(Boolean).join(", ");
  if (!words) return muted(attachmentCount === null ? "Nothing that you may see" : "Nothing");
  return h("a", { href: href([metalake, "policies", name, "attachments"]) }, words);
}

/**
 * @param {Context} context
 * @param {string[]} names
 * @param {boolean} enabled
 */
function setEnabled({ metalake, refresh }, names, enabled) {
  const [verb, policies] = [enabled ? "Enable" : "Disable", count(names.length, "policy", "policies")];
  ask(
    {
      title: `${verb} ${policies}?`,
      submit: verb,
      send: (reason) => mutate("setPoliciesEnabled", { metalake, names, enabled, reason }),
      done: `${verb}d ${policies}`,
      next: refresh,
    },
    h("p", "name", names.join(", ")),
    !enabled && h("p", {}, "A disabled policy stays attached, but filters, masks and denies nothing."),
  );
}
