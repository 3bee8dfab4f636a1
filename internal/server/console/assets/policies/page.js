/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Policy } from "./form.js" */
import { found, mutate, request } from "../api.js";
import { go, href } from "../router.js";
import { h } from "../ui/dom.js";
import { ask } from "../ui/forms.js";
import { badge, button, crumbs, link, page, principal, someOf, status } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { count, label } from "../ui/words.js";
import { affected } from "./attach.js";
import { attachments } from "./attachments.js";
import { fetchPolicy, policyFields, policyForm } from "./form.js";
import { versions } from "./versions.js";

/** By their names in URLs. @type {Map<string, {title: string, view: (context: Context, policy: Policy) => HTMLElement}>} */
const tabs = new Map([
  ["", { title: "Definition", view: policyForm }],
  ["attachments", { title: "Attached to", view: attachments }],
  ["versions", { title: "Versions", view: versions }],
]);

/** @param {Context} context */
export function newPolicyPage(context) {
  if (!context.holds("CREATE_POLICY")) throw new Error("Creating a policy needs CREATE_POLICY.");
  return page({ title: "New policy", above: crumbs(link([context.metalake, "policies"], "Policies")) }, policyForm(context, null));
}

/** @param {Context} context */
export async function policyPage(context) {
  const { metalake } = context;
  const [name = "", shown = ""] = context.path;
  /** @type {Policy} */
  const policy = await fetchPolicy(metalake, name, policyFields);
  const anchors = [...tabs].map(([key, { title }]) =>
    h("a", { href: href([metalake, "policies", policy.name, ...(key ? [key] : [])]), ariaCurrent: key === shown ? "page" : null }, title),
  );
  return page(
    {
      title: policy.name,
      above: crumbs(link([metalake, "policies"], "Policies")),
      beside: [badge(label(policy.policyType)), status(policy.enabled)],
      about: `Version ${policy.version} · owned by ${principal(policy.owner)}`,
      actions: policy.callerCanAlter && button("Delete", () => remove(context, policy), "danger-text"),
    },
    h("div", { className: "tabs", role: "navigation", ariaLabel: "Policy" }, anchors),
    found(tabs.get(shown), `The page "${shown}"`).view(context, policy),
  );
}

/**
 * @param {Context} context
 * @param {Policy} policy
 */
function remove({ metalake }, { id, name, global, policyType }) {
  /** @type {number | null} */
  let attached = null;
  const consequence = later(async () => {
    /** @type {{attachmentCount: number | null, attachedObjects: Page<Ref>, attachedTags: Page<{tag: {name: string}}>}} */
    const { attachmentCount, attachedObjects, attachedTags } = await fetchPolicy(
      metalake,
      name,
      "attachmentCount attachedObjects { nodes { fullName } } attachedTags { nodes { tag { name } } }",
    );
    const places = new Set([
      ...attachedObjects.nodes.map((object) => object.fullName),
      ...attachedTags.nodes.map(({ tag }) => `the tag ${tag.name}`),
    ]);
    const reach = await affected(metalake, name, { delete: true });
    const masks = ["COLUMN_MASK", "ACCESS_CONTROL"].includes(policyType);
    const query = "query($input: SimulatePolicyChangeInput!) { simulatePolicyChange(input: $input) { unmaskedColumnCount } }";
    /** @type {{simulatePolicyChange: {unmaskedColumnCount: number | null} | null} | false} */
    const data = masks && (await request(query, { input: { metalake, name, delete: true } }));
    const unmasked = data && ` That leaves ${count(data.simulatePolicyChange?.unmaskedColumnCount, "column")} without a mask.`;
    attached = found(attachmentCount, `The policy "${name}"`);
    const words =
      attached > 0 ? `This detaches it from ${count(attached, "object or tag", "objects and tags")}.` : "It is attached to nothing.";
    return [
      h("p", `notice ${attached > 0 || global ? "warn" : ""}`, words, global && " It is global, so every object loses it."),
      h("div", {}, someOf([...places])),
      h("p", {}, `Of what you may see, it stops acting on ${reach}.`, unmasked),
    ];
  });
  ask(
    {
      title: `Delete ${name}?`,
      submit: "Delete policy",
      danger: true,
      // Nothing is detached unless the dialog has warned of that.
      send: (reason) => mutate("deletePolicy", { metalake, name, onlyIfUnattached: !attached, expectedId: id, reason }),
      done: `Deleted ${name}`,
      next: () => go([metalake, "policies"]),
    },
    consequence,
    h("p", {}, "Its versions go with it. This cannot be undone."),
  );
}
