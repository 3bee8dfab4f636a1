/** @import { Context, Count, Page, Principal } from "../types.js" */
import { mutate } from "../api.js";
import { listed } from "../metalake.js";
import { go } from "../router.js";
import { line, optional, record } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { button, described, link, muted, page, principal } from "../ui/parts.js";
import { count } from "../ui/words.js";

/** @typedef {{name: string, comment: string | null, owner: Principal, callerCanAlter: boolean, grants: Count, members: Count | null}} Role */
export const roleFields =
  "name comment owner { type name } callerCanAlter grants(first: 0) { totalCount } members(first: 0) { totalCount }";

/** @param {Context} context */
export function roleList({ metalake, holds }) {
  return page(
    {
      title: "Roles",
      about: "A role gives its grants to its members. A denial in any of them wins.",
      actions: holds("CREATE_ROLE") && button("+ Role", () => create(metalake), "primary"),
    },
    pagedTable(
      [
        ["Name", ({ name, comment }) => described(link([metalake, "roles", name], name), comment)],
        ["Grants", ({ grants }) => count(grants.totalCount, "privilege")],
        ["Members", ({ members }) => (members ? count(members.totalCount, "member") : muted("Not shown to you"))],
        ["Owner", ({ owner }) => principal(owner)],
      ],
      (after) => /** @type {Promise<Page<Role>>} */ (listed(metalake, "roles", roleFields, after, ["members"])),
      "There is no role that you may see.",
    ),
  );
}

/** @param {string} metalake */
function create(metalake) {
  const fields = record("stack", { name: line("Role name", "", { required: true }), comment: optional("Comment", null, { long: true }) });
  ask(
    {
      title: "New role",
      submit: "Create role",
      send: (reason) => mutate("createMetalakeRole", { metalake, ...fields.get(), reason }),
      done: "Role created",
      next: () => go([metalake, "roles", fields.get().name]),
    },
    fields.node,
  );
}
