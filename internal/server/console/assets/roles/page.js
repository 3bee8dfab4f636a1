/** @import { Context, Page, Principal } from "../types.js" */
/** @import { Role } from "./list.js" */
import { mutate } from "../api.js";
import { listedOf, named } from "../metalake.js";
import { go } from "../router.js";
import { h } from "../ui/dom.js";
import { names } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { badge, button, crumbs, link, page, principal, removeButton, section } from "../ui/parts.js";
import { count, label } from "../ui/words.js";
import { roleGrants } from "./grants.js";
import { roleFields } from "./list.js";

/** @param {Context} context */
export async function rolePage(context) {
  const { metalake, path, holds } = context;
  /** @type {Role} */
  const role = await named(metalake, "role", path[0] ?? "", roleFields, ["members"]);
  // Deleting a role changes its members' rights.
  const deletable = role.callerCanAlter && (holds("MANAGE_GRANTS") || role.members?.totalCount === 0);
  return page(
    {
      title: role.name,
      above: crumbs(link([metalake, "roles"], "Roles")),
      beside: badge("Role"),
      about: [role.comment, `Owned by ${principal(role.owner)}`].filter(Boolean).join(" · "),
      actions: deletable && button("Delete", () => remove(metalake, role), "danger-text"),
    },
    roleGrants(context, role.name),
    role.members && members(context, role.name),
  );
}

/**
 * @param {Context} context
 * @param {string} role
 */
function members({ metalake, holds, refresh }, role) {
  const assigns = holds("MANAGE_GRANTS");
  const outcome = { done: "Members updated", next: refresh };

  function add() {
    const [users, groups] = [names("Users", []), names("Groups", [], { hint: "Everyone is in the group public." })];
    /** @param {string | null} reason */
    async function send(reason) {
      const membersToAdd = [
        ...users.get().map((name) => ({ type: "USER", name })),
        ...groups.get().map((name) => ({ type: "GROUP", name })),
      ];
      if (membersToAdd.length === 0) throw new Error("Name at least one user or group.");
      await mutate("assignMetalakeRole", { metalake, role, membersToAdd, reason });
    }
    ask({ title: `Add members to ${role}`, submit: "Add members", send, ...outcome }, users.node, groups.node);
  }

  /** @param {Principal} member */
  function remover(member) {
    const words = `Remove ${principal(member)} from ${role}`;
    const send = (/** @type {string | null} */ reason) =>
      mutate("assignMetalakeRole", { metalake, role, membersToRemove: [member], reason });
    return removeButton(words, () => ask({ title: `${words}?`, submit: "Remove", danger: true, send, ...outcome }));
  }

  return section(
    { title: "Members", actions: assigns && button("+ Members", add) },
    pagedTable(
      [["Name", (member) => member.name, "name"], ["Kind", (member) => label(member.type)], assigns && ["", remover, "end"]],
      (after) => /** @type {Promise<Page<Principal>>} */ (listedOf(metalake, "role", role, "members", "type name", after)),
      "Nobody has this role.",
    ),
  );
}

/**
 * @param {string} metalake
 * @param {Role} role
 */
function remove(metalake, { name, grants, members }) {
  ask(
    {
      title: `Delete ${name}?`,
      submit: "Delete role",
      danger: true,
      send: (reason) => mutate("deleteMetalakeRole", { metalake, name, reason }),
      done: `Deleted ${name}`,
      next: () => go([metalake, "roles"]),
    },
    h("p", "notice warn", `This takes ${count(grants.totalCount, "grant")}, denials too, from ${count(members?.totalCount, "member")}.`),
    h("p", {}, "This cannot be undone."),
  );
}
