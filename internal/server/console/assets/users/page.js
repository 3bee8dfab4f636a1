/** @import { Context, Page } from "../types.js" */
/** @import { Member } from "../roles/page.js" */
/** @import { User } from "./list.js" */
import { pageInfo } from "../api.js";
import { fromMetalake } from "../metalake.js";
import { ending, memberFields } from "../roles/page.js";
import { h } from "../ui/dom.js";
import { pagedTable } from "../ui/lists.js";
import { badge, button, crumbs, filteredLink, link, muted, page, principal, section } from "../ui/parts.js";
import { attributesOf, editUser } from "./list.js";
import { offboard } from "./offboard.js";

/** @typedef {{name: string, members: {edges: Member[]} | null}} HeldRole */

/** @param {Context} context */
export async function userPage(context) {
  const { metalake, path, holds } = context;
  const name = path[0] ?? "";
  /** @type {{callerCanOffboard: boolean, user: User}} */
  const { callerCanOffboard, user } = await fromMetalake(metalake, "callerCanOffboard user(name: $name) { name groups attributes }", {
    name: ["String!", name],
  });

  /** @param {string | null} after */
  async function roles(after) {
    const selection = `user(name: $name) { roles(first: 20, after: $after) {
      ${pageInfo} nodes { name members(first: 1000) { edges { ${memberFields} } } }
    } }`;
    /** @type {{user: {roles: Page<HeldRole>}}} */
    const data = await fromMetalake(metalake, selection, { name: ["String!", name], after: ["String", after] }, ["members"]);
    return data.user.roles;
  }

  /** @param {HeldRole} role */
  const ways = ({ members }) =>
    (members?.edges ?? []).filter(({ node }) =>
      node.type === "USER" ? node.name === name : [...user.groups, "public"].includes(node.name),
    );

  /** @param {string[]} words */
  const chips = (words) =>
    h("div", "card chips", words.length > 0 ? words.map((word) => h("span", "chip", word)) : muted("None is stored."));
  const reads = Object.assign(filteredLink([metalake, "review"], { by: "USER", name }, "What they can read"), { className: "button" });
  return page(
    {
      title: name,
      above: crumbs(link([metalake, "users"], "Users")),
      beside: badge("User"),
      actions: [
        holds("VIEW_AUDIT") && reads,
        holds("MANAGE_GRANTS") && button("Edit", () => editUser(context, user)),
        callerCanOffboard && button("Off-board", () => offboard(context, name), "danger-text"),
      ],
    },
    h("div", "halves", section({ title: "Groups" }, chips(user.groups)), section({ title: "Attributes" }, chips(attributesOf(user)))),
    section(
      { title: "Roles" },
      pagedTable(
        [
          ["Role", (role) => link([metalake, "roles", role.name], role.name), "name"],
          ["Through", (role) => ways(role).map(({ node }) => h("div", {}, node.type === "USER" ? "Their own name" : principal(node)))],
          ["Until", (role) => ways(role).map((member) => h("div", {}, ending(member)))],
        ],
        roles,
        "They have no role by what is stored.",
      ),
    ),
  );
}
