/** @import { Context } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { found, mutate, request } from "../api.js";
import { objectField } from "../explore/search.js";
import { fill, h } from "../ui/dom.js";
import { choice, line, several } from "../ui/fields.js";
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
export function grant({ metalake, refresh }, { role, on }) {
  const grantee = line("Role", "", { required: true });
  const type = choice("Grant on", labelled(["METALAKE", ...carrierTypes, "POLICY", "TAG"]), on?.type);
  const effect = choice("Effect", { ALLOW: "Allow", DENY: "Deny, whatever else allows it" }, "ALLOW");
  const [target, offered] = [h("div"), region()];
  /** @type {Field<string> | null} */
  let name = null;
  /** @type {Field<string[]> | null} */
  let privileges = null;

  function follow() {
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
    await mutate("grantPrivileges", { metalake, role: role ?? grantee.get(), grants: [one], reason }, "ChangePrivilegesInput");
  }

  type.node.onchange = follow;
  follow();
  ask(
    { title: on ? `Grant on ${on.name}` : `Grant to ${role}`, submit: "Grant", send, done: "Grants updated", next: refresh },
    on ? grantee.node : h("div", "row", type.node, target),
    offered.node,
    effect.node,
  );
}
