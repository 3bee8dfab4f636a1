/** @import { Context, Page, Principal } from "../types.js" */
/** @import { Role } from "./list.js" */
import { found, mutate, pageInfo } from "../api.js";
import { fromMetalake, knownNames, named } from "../metalake.js";
import { go } from "../router.js";
import { h } from "../ui/dom.js";
import { moment } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { names } from "../ui/names.js";
import { badge, button, crumbs, link, muted, page, principal, removeButton, section, time } from "../ui/parts.js";
import { later } from "../ui/states.js";
import { count, label } from "../ui/words.js";
import { roleGrants } from "./grants.js";
import { roleFields } from "./list.js";

/** @typedef {{node: Principal, expiresAt: string | null}} Member */
export const memberFields = "expiresAt node { type name }";

/** @param {Member} member */
export function ending({ expiresAt }) {
  return expiresAt ? time(expiresAt) : muted("No end");
}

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
    const users = names("Users", [], { known: () => knownNames("users") });
    const groups = names("Groups", [], { known: () => knownNames("groups"), hint: "Everyone is in the group public." });
    const until = moment("Until", null, { hint: "Leave it empty for no end." });
    let warned = "";
    /** @param {string | null} reason */
    async function send(reason) {
      const membersToAdd = [
        ...users.get().map((name) => ({ type: "USER", name })),
        ...groups.get().map((name) => ({ type: "GROUP", name })),
      ];
      if (membersToAdd.length === 0) throw new Error("Name at least one user or group.");
      const ending = await endingAmong(metalake, role, membersToAdd);
      if (until.get() === null && ending !== "" && ending !== warned) {
        warned = ending;
        throw new Error(`The membership of ${ending} has an end, which this would take away. Set Until, or add them again to go ahead.`);
      }
      await mutate("assignMetalakeRole", { metalake, role, membersToAdd, expiresAt: until.get(), reason });
    }
    ask({ title: `Add members to ${role}`, submit: "Add members", send, ...outcome }, users.node, groups.node, until.node);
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
      [
        ["Name", ({ node }) => node.name, "name"],
        ["Kind", ({ node }) => label(node.type)],
        ["Until", ending],
        assigns && ["", ({ node }) => remover(node), "end"],
      ],
      (after) => membersOf(metalake, role, after),
      "Nobody has this role.",
    ),
  );
}

/**
 * @param {string} metalake
 * @param {Role} role
 */
function remove(metalake, { name }) {
  const consequence = later(async () => {
    /** @type {Role} */
    const { grants, members } = await named(metalake, "role", name, roleFields, ["members"]);
    return h(
      "p",
      "notice warn",
      `This takes ${count(grants.totalCount, "grant")}, denials too, from ${count(members?.totalCount, "member")}.`,
    );
  });
  ask(
    {
      title: `Delete ${name}?`,
      submit: "Delete role",
      danger: true,
      send: (reason) => mutate("deleteMetalakeRole", { metalake, name, reason }),
      done: `Deleted ${name}`,
      next: () => go([metalake, "roles"]),
    },
    consequence,
    h("p", {}, "This cannot be undone."),
  );
}

/**
 * @param {string} metalake
 * @param {string} role
 * @param {string | null} after
 */
async function membersOf(metalake, role, after) {
  const selection = `role(name: $role) { members(first: ${after ? 1000 : 100}, after: $after) { ${pageInfo} totalCount nodes: edges { ${memberFields} } } }`;
  /** @type {{role: {members: Page<Member>} | null}} */
  const data = await fromMetalake(metalake, selection, { role: ["String!", role], after: ["String", after] });
  return found(data.role, `The role "${role}"`).members;
}

/**
 * Names those of some principals who are members until a set time.
 * @param {string} metalake
 * @param {string} role
 * @param {Principal[]} principals
 */
async function endingAmong(metalake, role, principals) {
  const wanted = new Set(principals.map(principal));
  const ending = [];
  /** @type {Page<Member> | null} */
  let page = null;
  do {
    page = await membersOf(metalake, role, page?.pageInfo.endCursor ?? null);
    ending.push(...page.nodes.filter(({ expiresAt }) => expiresAt !== null).map(({ node }) => principal(node)));
  } while (page.pageInfo.hasNextPage);
  return ending.filter((name) => wanted.has(name)).join(", ");
}
