/** @import { Context, Place } from "../types.js" */
/** @import { Described } from "./object.js" */

import { whoCanRead } from "../audit/review.js";
import { objectHistory } from "../logs/changes.js";
import { attachPolicies, mayAttachPolicies } from "../policies/attach.js";
import { objectGrants } from "../roles/grants.js";
import { changeOwnerButton } from "../roles/owner.js";
import { href } from "../router.js";
import { assignTag, mayAssignTags } from "../tags/assign.js";
import { h } from "../ui/dom.js";
import { badge, button, crumbs, link, muted, objectLink, page, principal, section } from "../ui/parts.js";
import { allTypes, label } from "../ui/words.js";
import { hasColumns, isContainer } from "./children.js";
import { contents } from "./contents.js";
import { effectivePolicies, effectiveTags } from "./effective.js";
import { relatives } from "./lineage.js";
import { describe, lineage } from "./object.js";
import { pathPicture } from "./path.js";
import { results } from "./results.js";
import { reveal } from "./tree.js";

/** @param {Context} context */
export async function explore(context) {
  const { metalake } = context;
  const [type = "", fullName = ""] = context.path;
  if (type && !allTypes.includes(type.toUpperCase())) throw new Error(`There is no type of object "${type}".`);
  const [object, policies, tags] = await Promise.all([
    type ? describe(metalake, { type: type.toUpperCase(), fullName }) : null,
    mayAttachPolicies(context),
    mayAssignTags(context),
  ]);

  /** @param {Place[]} targets */
  function actions(targets) {
    const [only, other] = targets;
    const attaches = policies && only && !other && only.type !== "COLUMN";
    return [
      attaches && button("+ Policies", () => attachPolicies(context, { node: h("div"), get: () => ({ object: only }) })),
      tags && button("+ Tag", () => assignTag(context, targets)),
    ].filter((action) => action instanceof HTMLElement);
  }

  if (context.isCurrent()) reveal(object);
  const offers = { actions, policies, tags };
  if (!object) return page({ title: metalake, beside: badge("Metalake") }, results(context, offers));

  const governs = object.callerOperations.includes("GOVERN");
  const audits = object.registered && (governs || context.holds("VIEW_AUDIT"));
  const owner = object.callerCanSetOwner && object.owner;
  const levels = await lineage(metalake, object);
  const above = levels.slice(0, -1).map((level) => (typeof level === "string" ? muted(level) : objectLink(metalake, level, level.name)));
  const check = h("a", { className: "button", href: href([metalake, "access"], { table: object.fullName }) }, "Check access");
  return page(
    {
      title: object.name,
      above: crumbs(link([metalake, "explore"], metalake), ...above),
      beside: [
        badge(label(object.type)),
        !object.registered && badge("Not registered", "warn"),
        object.missing && badge("Missing at its source", "warn"),
      ],
      about: about(object),
      actions: [
        hasColumns(object.type) && check,
        ...(object.registered ? actions([object]) : []),
        owner && changeOwnerButton(context, { type: object.type, name: object.fullName }, owner),
      ],
    },
    h(
      "div",
      "split",
      h("div", "sections", effectivePolicies(context, object), effectiveTags(context, object)),
      section({ title: "Where they enter" }, pathPicture(levels, object.effectivePolicies)),
    ),
    (isContainer(object.type) || hasColumns(object.type)) && contents(context, object, offers),
    relatives(metalake, object),
    audits && (hasColumns(object.type) || object.type === "COLUMN") && whoCanRead(metalake, object),
    object.type !== "COLUMN" && (governs || context.holds("VIEW_AUDIT")) && objectGrants(context, object),
    audits && objectHistory(metalake, object),
  );
}

/** @param {Described} object */
function about({ comment, dataType, owner }) {
  return [comment, dataType, owner && `Owned by ${principal(owner)}`].filter(Boolean).join(" · ");
}
