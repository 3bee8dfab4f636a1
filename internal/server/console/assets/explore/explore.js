/** @import { Context, Place } from "../types.js" */
/** @import { Described } from "./object.js" */
import { attachPolicies, mayAttachPolicies } from "../policies/attach.js";
import { objectGrants } from "../roles/grants.js";
import { href } from "../router.js";
import { assignTag, mayAssignTags } from "../tags/assign.js";
import { h } from "../ui/dom.js";
import { badge, button, crumbs, link, muted, objectLink, page, principal, section } from "../ui/parts.js";
import { carrierTypes, label } from "../ui/words.js";
import { hasColumns, isContainer } from "./children.js";
import { contents } from "./contents.js";
import { effectivePolicies, effectiveTags } from "./effective.js";
import { describe, lineage } from "./object.js";
import { pathPicture } from "./path.js";
import { reveal } from "./tree.js";

/** @param {Context} context */
export async function explore(context) {
  const { metalake } = context;
  const [type = "", fullName = ""] = context.path;
  if (type && ![...carrierTypes, "COLUMN"].includes(type.toUpperCase())) throw new Error(`There is no type of object "${type}".`);
  const [object, policies, tags] = await Promise.all([
    type ? describe(metalake, { type: type.toUpperCase(), fullName }) : null,
    mayAttachPolicies(context),
    mayAssignTags(context),
  ]);

  /** @param {Place} target */
  const actions = (target) =>
    [
      policies &&
        target.type !== "COLUMN" &&
        button("+ Policies", () => attachPolicies(context, { node: h("div"), get: () => ({ object: target }) })),
      tags && button("+ Tag", () => assignTag(context, target)),
    ].filter((action) => action !== false);

  if (context.isCurrent()) reveal(object?.path ?? []);
  const offers = { actions, policies, tags };
  if (!object) return page({ title: metalake, beside: badge("Metalake") }, contents(context, null, offers));

  const levels = await lineage(metalake, object);
  const above = levels.slice(0, -1).map((level) => (typeof level === "string" ? muted(level) : objectLink(metalake, level, level.name)));
  const check = h("a", { className: "button", href: href([metalake, "access"], { table: object.fullName }) }, "Check access");
  return page(
    {
      title: object.name,
      above: crumbs(link([metalake, "explore"], metalake), ...above),
      beside: [badge(label(object.type)), !object.registered && badge("Not registered", "warn")],
      about: about(object),
      actions: [hasColumns(object.type) && check, ...(object.registered ? actions(object) : [])],
    },
    h(
      "div",
      "split",
      h("div", "sections", effectivePolicies(context, object), effectiveTags(context, object)),
      section({ title: "Where they enter" }, pathPicture(levels, object.effectivePolicies)),
    ),
    (isContainer(object.type) || hasColumns(object.type)) && contents(context, object, offers),
    object.type !== "COLUMN" &&
      (object.callerOperations.includes("GOVERN") || context.holds("VIEW_AUDIT")) &&
      objectGrants(context, object),
  );
}

/** @param {Described} object */
function about({ comment, dataType, owner }) {
  return [comment, dataType, owner && `Owned by ${principal(owner)}`].filter(Boolean).join(" · ");
}
