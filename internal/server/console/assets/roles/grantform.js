/** @import { Context } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { found, mutate, request } from "../api.js";
import { fetchObject } from "../explore/object.js";
import { objectField } from "../explore/search.js";
import { fill, h } from "../ui/dom.js";
import { choice, line, several, toggle } from "../ui/fields.js";
import { ask } from "../ui/forms.js";
import { region } from "../ui/states.js";
import { carrierTypes, label, labelled } from "../ui/words.js";

/** @typedef {{type: string, name: string}} Securable */

const query = "query($metalake: String!, $on: SecurableType!) { metalake(name: $metalake) { grantablePrivileges(on: $on) } }";

/**
 * Asks for a grant, of which the role or the securable is known.
 * @param {Context} context
 * @param {{role?: string, on?: Securable}} known
 */
export function grant({ metalake, holds, refresh }, { role, on }) {
  const grantee = line("Role", "", { required: true });
  const type = choice("Grant on", labelled(["METALAKE", ...carrierTypes, "POLICY", "TAG"]), on?.type);
  const effect = choice("Effect", { ALLOW: "Allow", DENY: "Deny, whatever else allows it" }, "ALLOW");
  // Only who may grant on the whole metalake is sure to be allowed that on the levels above.
  const alsoUse = toggle("Also allow the USE_CATALOG and USE_SCHEMA that this needs", holds("MANAGE_GRANTS"));
  const note = "A privilege inside a catalog gives nothing without USE_CATALOG, nor one inside a schema without USE_SCHEMA.";
  const needed = h("div", {}, holds("MANAGE_GRANTS") && alsoUse.node, h("small", {}, note));
  const [target, offered] = [h("div"), region()];
  /** @type {Field<string> | null} */
  let name = null;
  /** @type {Field<string[]> | null} */
  let privileges = null;

  /** The grant that was last sent, and the one for which the user has agreed to lift a denial. */
  let sent = "";
  let agreed = "";

  function offerUse() {
    needed.hidden = !carrierTypes.includes(type.get()) || effect.get() !== "ALLOW";
  }

  async function compare() {
    agreed = sent;
    return h(
      "p",
      "notice warn",
      "If the role is denied a privilege that you chose, granting again lifts that denial. A denial on the way to the object stays.",
    );
  }

  function follow() {
    offerUse();
    const chosen = type.get();
    const noun = label(chosen);
    if (chosen === "METALAKE") name = null;
    else name = carrierTypes.includes(chosen) ? objectField(metalake, noun, [chosen]) : line(noun, "", { required: true });
    fill(target, name?.node);
    privileges = null;
    offered.show(async () => {
      /** @type {{metalake: {grantablePrivileges: string[]} | null}} */
      const data = await request(query, { metalake, on: chosen });
      const all = found(data.metalake, `The metalake "${metalake}"`).grantablePrivileges;
      const field = several("Privileges", Object.fromEntries(all.map((privilege) => [privilege, privilege])), []);
      field.node.classList.add("privileges");
      if (chosen === type.get()) privileges = field;
      return field.node;
    });
  }

  /** @param {string | null} reason */
  async function send(reason) {
    const one = { on: on ?? { type: type.get(), name: name?.get() }, privileges: privileges?.get() ?? [], effect: effect.get() };
    if (one.privileges.length === 0) throw new Error("Choose at least one privilege.");
    const way = !needed.hidden && alsoUse.get() ? await wayTo(metalake, one.on.type, one.on.name ?? "", one.privileges) : [];
    const input = { metalake, role: role ?? grantee.get(), reason };
    /** @type {(grants: object[], expectedEffect: string | null) => Promise<void>} */
    const give = (grants, expectedEffect) => mutate("grantPrivileges", { ...input, grants, expectedEffect }, "ChangePrivilegesInput");
    sent = JSON.stringify([input.role, one]);
    if (one.effect === "DENY") return give([one], null);
    if (sent !== agreed) return give([one, ...way], "ALLOW");
    if (way.length > 0) await give(way, "ALLOW");
    await give([one], null);
  }

  type.node.onchange = follow;
  effect.node.onchange = offerUse;
  follow();
  ask(
    { title: on ? `Grant on ${on.name}` : `Grant to ${role}`, submit: "Grant", send, done: "Grants updated", next: refresh, compare },
    on ? grantee.node : h("div", "row", type.node, target),
    offered.node,
    effect.node,
    needed,
  );
}

/**
 * The grants that lead to an object.
 * @param {string} metalake
 * @param {string} type
 * @param {string} fullName
 * @param {string[]} privileges that are being granted on it
 */
async function wayTo(metalake, type, fullName, privileges) {
  const inSchemas = privileges.some((privilege) => /_(TABLE|VIEW|FILESET|TOPIC|MODEL|FUNCTION)/.test(privilege));
  if (!inSchemas && !privileges.some((privilege) => privilege.endsWith("_SCHEMA"))) return [];
  /** @type {{path: string[]}} */
  const { path } = await fetchObject(metalake, { type, fullName }, "path");
  const [catalog, ...below] = path.map((part) => `"${part.replaceAll('"', '""')}"`);
  const levels = type === "SCHEMA" ? below : below.slice(0, -1);
  const inCatalog = { type: "CATALOG", name: catalog };
  const inSchema = type === "CATALOG" ? inCatalog : { type: "SCHEMA", name: `${catalog}.${levels.join(":")}` };
  return [{ on: inCatalog, privileges: ["USE_CATALOG"] }, ...(inSchemas ? [{ on: inSchema, privileges: ["USE_SCHEMA"] }] : [])];
}
