/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Securable } from "./grantform.js" */
import { mutate } from "../api.js";
import { fetchPageOf } from "../explore/object.js";
import { listedOf } from "../metalake.js";
import { h } from "../ui/dom.js";
import { ask } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { badge, button, link, objectLink, policyLink, removeButton, section, tagLink } from "../ui/parts.js";
import { carrierTypes, label } from "../ui/words.js";
import { grant } from "./grantform.js";

/** @typedef {{roleName: string, role: {name: string} | null, on: Securable, privilege: string, effect: string}} Grant */
const grantFields = "roleName role { name } on { type name } privilege effect";

/**
 * @param {Context} context
 * @param {string} role
 */
export function roleGrants(context, role) {
  const { metalake } = context;
  const manages = context.holds("MANAGE_GRANTS");
  return section(
    { title: "Grants", actions: manages && button("+ Grant", () => grant(context, { role })) },
    pagedTable(
      [
        ["On", ({ on }) => securable(metalake, on), "name"],
        ["Type", ({ on }) => label(on.type)],
        ["Privilege", privilege],
        manages && ["", (one) => revokeButton(context, one), "end"],
      ],
      (after) => /** @type {Promise<Page<Grant>>} */ (listedOf(metalake, "role", role, "grants", grantFields, after)),
      "It has no grants.",
    ),
  );
}

/**
 * The grants on an object and above it.
 * @param {Context} context
 * @param {Ref & {registered: boolean, callerOperations: string[]}} object
 */
export function objectGrants(context, object) {
  const { metalake } = context;
  const here = { type: object.type, name: object.fullName };
  const governs = object.registered && object.callerOperations.includes("GOVERN");
  const isHere = (/** @type {Securable} */ on) => on.type === here.type && on.name === here.name;
  /** @type {(after: string | null) => Promise<Page<Grant>>} */
  const source = (after) => fetchPageOf(metalake, object, "grants", `totalCount nodes { ${grantFields} }`, { first: 100, after });
  return section(
    { title: "Grants", actions: governs && context.isMember && button("+ Grant", () => grant(context, { on: here })) },
    pagedTable(
      [
        ["Role", ({ role, roleName }) => (role ? link([metalake, "roles", roleName], roleName) : roleName), "name"],
        ["Privilege", privilege],
        ["Comes from", ({ on }) => (isHere(on) ? "Granted here" : securable(metalake, on))],
        governs && ["", (one) => isHere(one.on) && revokeButton(context, one), "end"],
      ],
      source,
      "No role has a grant here or above.",
    ),
  );
}

/** @param {Grant} one */
function privilege({ privilege, effect }) {
  return [h("code", {}, privilege), " ", effect === "DENY" && badge("Denied", "bad")];
}

/**
 * @param {string} metalake
 * @param {Securable} on
 */
function securable(metalake, { type, name }) {
  if (carrierTypes.includes(type)) return objectLink(metalake, { type, fullName: name });
  if (type === "POLICY") return policyLink(metalake, name);
  return type === "TAG" ? tagLink(metalake, name) : "The whole metalake";
}

/**
 * @param {Context} context
 * @param {Grant} one
 */
function revokeButton({ metalake, refresh }, { roleName, on, privilege, effect }) {
  const words = `${effect === "DENY" ? "Lift the denial of" : "Revoke"} ${privilege} on ${on.name} from ${roleName}`;
  const input = { metalake, role: roleName, grants: [{ on, privileges: [privilege] }], expectedEffect: effect };
  return removeButton(words, () =>
    ask({
      title: `${words}?`,
      submit: "Revoke",
      danger: true,
      send: (reason) => mutate("revokePrivileges", { ...input, reason }, "ChangePrivilegesInput"),
      done: "Grants updated",
      next: refresh,
    }),
  );
}
