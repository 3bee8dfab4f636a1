/** @import { Context } from "../types.js" */
/** @import { Described, Source } from "./object.js" */
import { detachButton } from "../policies/attach.js";
import { unassignButton } from "../tags/assign.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { table } from "../ui/lists.js";
import { described, muted, objectLink, policyLink, section, status, tagLink } from "../ui/parts.js";
import { label } from "../ui/words.js";

const hidden = "an object that you may not see";

const lock = () => h("span", { className: "lock", title: "Inherited. Remove it where it comes from." }, icon("lock", "Inherited"));

/**
 * @param {Context} context
 * @param {Described} object
 */
export function effectivePolicies(context, object) {
  const { metalake } = context;

  /** @param {Source} source */
  function origin({ kind, object: at, tag }) {
    const here = at?.path.length === object.path.length;
    if (kind === "GLOBAL") return h("div", {}, "Global");
    const where = at ? objectLink(metalake, at) : muted(hidden);
    if (kind === "OBJECT") return h("div", {}, here ? "Attached here" : where);
    return h("div", {}, tag ? tagLink(metalake, tag.name) : muted("A tag"), !here && [" on ", where]);
  }

  return section(
    { title: "Effective policies" },
    table(
      [
        ["Policy", ({ policy }) => described([policyLink(metalake, policy.name), " ", !policy.enabled && status(false)], policy.comment)],
        ["Type", ({ policy }) => label(policy.policyType), "tight"],
        ["Comes from", ({ sources }) => sources.map(origin)],
        [
          "",
          ({ inherited, policy }) => (inherited ? lock() : policy.callerCanApply && detachButton(context, policy.name, { object })),
          "end",
        ],
      ],
      object.effectivePolicies,
      "No policy that you may see applies here.",
    ),
  );
}

/**
 * @param {Context} context
 * @param {Described} object
 */
export function effectiveTags(context, object) {
  const { metalake } = context;
  return section(
    { title: "Effective tags" },
    table(
      [
        ["Tag", ({ name, value }) => tagLink(metalake, name, value), "name"],
        ["Comes from", ({ inherited, source }) => (!inherited ? "Assigned here" : source ? objectLink(metalake, source) : muted(hidden))],
        ["", ({ inherited, name, tag }) => (inherited ? lock() : tag.callerCanApply && unassignButton(context, name, object)), "end"],
      ],
      object.effectiveTags,
      "No tag that you may see applies here.",
    ),
  );
}
