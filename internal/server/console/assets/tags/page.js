/** @import { Context, Page, PolicySummary, Ref } from "../types.js" */
/** @import { Tag } from "./list.js" */
import { mutate } from "../api.js";
import { listedOf, named } from "../metalake.js";
import { attachPolicies, detachButton, mayAttachPolicies } from "../policies/attach.js";
import { go } from "../router.js";
import { policySummary } from "../types.js";
import { h } from "../ui/dom.js";
import { optional } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { badge, button, crumbs, described, link, muted, objectLink, page, policyLink, principal, section, status } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { count, label } from "../ui/words.js";
import { unassignButton } from "./assign.js";
import { editTag, tagFields } from "./list.js";

/** @typedef {Tag & {callerCanAlter: boolean, callerCanApply: boolean, callerCanAttachPolicies: boolean}} Detailed */
/** @typedef {{value: string | null, policy: PolicySummary}} Attachment */
/** @typedef {Ref & {effectiveTags: {name: string, value: string | null}[]}} Carrier */

/** @param {Context} context */
export async function tagPage(context) {
  const { metalake, path } = context;
  /** @type {Detailed} */
  const tag = await named(metalake, "tag", path[0] ?? "", `${tagFields} callerCanAlter callerCanApply callerCanAttachPolicies`);
  return page(
    {
      title: tag.name,
      above: crumbs(link([metalake, "tags"], "Tags")),
      beside: badge("Tag"),
      about: [tag.comment, `Owned by ${principal(tag.owner)}`].filter(Boolean).join(" · "),
      actions: tag.callerCanAlter && [
        button("Edit", () => editTag(context, tag)),
        button("Delete", () => remove(context, tag), "danger-text"),
      ],
    },
    policies(context, tag, tag.callerCanAttachPolicies && (await mayAttachPolicies(context))),
    objects(context, tag),
  );
}

/**
 * @param {Context} context
 * @param {Detailed} tag
 * @param {boolean} mayAttach
 */
function policies(context, { name }, mayAttach) {
  const { metalake } = context;
  /** Those that are attached whatever the value. */
  const attached = new Set();

  /** @param {string | null} after */
  async function source(after) {
    /** @type {Page<Attachment>} */
    const found = await listedOf(metalake, "tag", name, "attachedPolicies", `value policy { ${policySummary} }`, after);
    for (const { value, policy } of found.nodes) if (value === null) attached.add(policy.name);
    return found;
  }

  function attach() {
    const value = optional("Only where the tag has this value", null, { placeholder: "Any value" });
    attachPolicies(context, { node: value.node, get: () => ({ tag: name, value: value.get() }) }, (policy) => attached.has(policy));
  }

  return section(
    { title: "Policies", actions: mayAttach && button("+ Policies", attach) },
    pagedTable(
      [
        ["Policy", ({ policy }) => described(policyLink(metalake, policy.name), policy.comment)],
        ["Status", ({ policy }) => status(policy.enabled)],
        ["Type", ({ policy }) => label(policy.policyType)],
        ["For the value", ({ value }) => value ?? muted("Any")],
        mayAttach && ["", ({ policy, value }) => policy.callerCanApply && detachButton(context, policy.name, { tag: name, value }), "end"],
      ],
      source,
      "It brings no policy that you may see.",
    ),
  );
}

/**
 * @param {Context} context
 * @param {Detailed} tag
 */
function objects(context, { name, callerCanApply }) {
  const { metalake } = context;
  const selection = "type fullName effectiveTags { name value }";
  return section(
    { title: "Assigned to" },
    pagedTable(
      [
        ["Object", (object) => objectLink(metalake, object)],
        ["Type", (object) => label(object.type)],
        ["Value", (/** @type {Carrier} */ object) => object.effectiveTags.find((tag) => tag.name === name)?.value],
        callerCanApply && ["", (object) => unassignButton(context, name, object), "end"],
      ],
      (after) => /** @type {Promise<Page<Carrier>>} */ (listedOf(metalake, "tag", name, "attachedObjects", selection, after)),
      "It is on no object that you may see. Assign it in Explore.",
    ),
  );
}

/**
 * @param {Context} context
 * @param {Tag} tag
 */
function remove({ metalake }, { id, name }) {
  const consequence = later(async () => {
    /** @type {Tag} */
    const now = await named(metalake, "tag", name, tagFields);
    const carriers = count(now.attachedObjects.totalCount, "object");
    const brought = count(now.attachedPolicies.totalCount, "policy attachment");
    return h("p", "notice warn", `Of what you may see, this takes it off ${carriers}, and removes ${brought}.`);
  });
  ask(
    {
      title: `Delete ${name}?`,
      submit: "Delete tag",
      danger: true,
      send: (reason) => mutate("deleteMetadataTag", { metalake, name, expectedId: id, reason }),
      done: `Deleted ${name}`,
      next: () => go([metalake, "tags"]),
    },
    consequence,
    h("p", {}, "This cannot be undone."),
  );
}
