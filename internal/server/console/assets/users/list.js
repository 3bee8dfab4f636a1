/** @import { Context, Page } from "../types.js" */
import { mutate, pageInfo } from "../api.js";
import { fromMetalake, knownNames } from "../metalake.js";
import { go } from "../router.js";
import { conflict } from "../ui/difference.js";
import { fill, h } from "../ui/dom.js";
import { jsonObject, line, text } from "../ui/fields.js";
import { ask, searchBox } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { names } from "../ui/names.js";
import { button, link, page, someOf } from "../ui/parts.js";

/** @typedef {{name: string, groups: string[], attributes: JsonObject}} User */

/** @param {User} user */
export function attributesOf({ attributes }) {
  return Object.entries(attributes).map(([key, value]) => `${key} = ${[value].flat().join(" | ")}`);
}

/** @param {Context} context */
export function userList(context) {
  const { metalake, params, remember, holds } = context;
  const search = searchBox("Search users", params.get("search") ?? "", show);
  const group = searchBox("Exact group", params.get("group") ?? "", show);
  const results = h("div");

  /** @param {string | null} after */
  async function source(after) {
    const selection = `users(search: $search, group: $group, after: $after) { ${pageInfo} totalCount nodes { name groups attributes } }`;
    /** @type {{users: Page<User>}} */
    const { users } = await fromMetalake(metalake, selection, {
      search: ["String", search.get() || null],
      group: ["String", group.get() || null],
      after: ["String", after],
    });
    return users;
  }

  function show() {
    remember({ search: search.get(), group: group.get() });
    const table = pagedTable(
      [
        ["Name", ({ name }) => link([metalake, "users", name], name), "name"],
        ["Groups", ({ groups }) => someOf(groups)],
        ["Attributes", (user) => someOf(attributesOf(user))],
      ],
      source,
      "No such user is stored.",
    );
    fill(results, table);
  }

  show();
  return page(
    {
      title: "Users",
      about: "What is stored about users. A token can bring more groups and attributes.",
      actions: holds("MANAGE_GRANTS") && button("+ User", () => editUser(context, null), "primary"),
    },
    h("div", "stack", h("div", "toolbar", search.node, group.node), results),
  );
}

/**
 * @param {Context} context
 * @param {User | null} user null for a new one
 */
export function editUser({ metalake, refresh }, user) {
  const name = line("User name", user?.name ?? "", { required: true });
  const groups = names("Groups", user?.groups ?? [], { known: () => knownNames("groups") });
  const stored = user && Object.keys(user.attributes).length > 0 ? JSON.stringify(user.attributes) : "";
  const attributes = text("Attributes", stored, { code: true, placeholder: '{"region": "EU"}' });

  let expected = { groups: user?.groups ?? [], attributes: user?.attributes ?? {} };

  /** @param {string | null} reason */
  function send(reason) {
    const typed = { groups: groups.get(), attributes: jsonObject("Attributes", attributes.get()) ?? {} };
    const expectations = { expectedGroups: expected.groups, expectedAttributes: expected.attributes };
    return mutate("setMetalakeUser", { metalake, name: name.get(), ...typed, ...expectations, reason });
  }

  async function compare() {
    const opened = expected;
    /** @type {{user: typeof expected}} */
    const now = await fromMetalake(metalake, "user(name: $name) { groups attributes }", { name: ["String!", name.get()] });
    expected = now.user;
    return conflict(opened, expected, false);
  }

  const next = () => (user ? refresh() : go([metalake, "users", name.get()]));
  ask(
    { title: user ? `Edit ${user.name}` : "New user", submit: "Save user", send, done: "User saved", next, compare },
    !user && name.node,
    groups.node,
    attributes.node,
  );
}
