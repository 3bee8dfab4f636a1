/** @import { Context, Principal } from "../types.js" */
/** @import { Content } from "./content.js" */
/** @import { Field } from "../ui/fields.js" */
import { mutate } from "../api.js";
import { go } from "../router.js";
import { fill, h } from "../ui/dom.js";
import { choice, integer, line, optional, reason, toggle } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { link } from "../ui/parts.js";
import { announce } from "../ui/states.js";
import { enforcingTypes, labelled, policyTypes } from "../ui/words.js";
import { contentEditor, contentFields } from "./content.js";

/**
 * @typedef {object} Policy
 * @property {string} name
 * @property {string | null} comment
 * @property {string} policyType
 * @property {boolean} enabled
 * @property {number} priority
 * @property {boolean} global
 * @property {number} version
 * @property {Principal} owner
 * @property {boolean} callerCanAlter
 * @property {boolean} callerCanApply
 * @property {Content} content
 */
export const policyFields = `name comment policyType enabled priority global version owner { type name } callerCanAlter callerCanApply
  content { ${contentFields} }`;

/**
 * Edits a policy, or a new one for null. For a caller who may not, it only shows it.
 * @param {Context} context
 * @param {Policy | null} policy
 */
export function policyForm({ metalake, holds, isCurrent, refresh }, policy) {
  const offered = Object.keys(policyTypes).filter((type) => holds("ENFORCE_POLICY") || !enforcingTypes.includes(type));
  const name = line("Policy name", policy?.name ?? "", { required: true });
  const type = choice("Policy type", labelled(offered), "CUSTOM");
  const comment = optional("Comment", policy?.comment, { long: true });
  const priority = integer("Priority", policy?.priority ?? 0, {
    required: true,
    hint: "Higher wins among equally near policies.",
  });
  const enabled = toggle("Enabled", policy?.enabled ?? true);
  const global = toggle("Global: it reaches every object without being attached", policy?.global ?? false);
  const why = reason();

  // Each type keeps what was entered for it while another is looked at.
  /** @type {Map<string, Field<object>>} */
  const editors = new Map();
  const rules = h("div", "card");
  const chosen = () => policy?.policyType ?? type.get();
  function showEditor() {
    const editor = editors.get(chosen()) ?? contentEditor(chosen(), policy?.content ?? {});
    editors.set(chosen(), editor);
    fill(rules, editor.node);
    global.node.hidden = !enforcingTypes.includes(chosen());
  }
  type.node.onchange = showEditor;
  showEditor();

  async function send() {
    const sentName = name.get();
    const input = {
      metalake,
      comment: comment.get(),
      priority: priority.get(),
      enabled: enabled.get(),
      global: !global.node.hidden && global.get(),
      content: editors.get(chosen())?.get(),
      reason: why.get(),
    };
    if (policy) await mutate("updatePolicy", { ...input, name: policy.name, newName: sentName, expectedVersion: policy.version });
    else await mutate("createPolicy", { ...input, name: sentName });
    announce(`${policy ? "Saved" : "Created"} ${sentName}`);
    if (!name.node.isConnected || !isCurrent()) return;
    if (policy?.name === sentName) await refresh();
    else go(policy ? [metalake, "policies", sentName] : [metalake, "policies"]);
  }

  const basics = h(
    "div",
    "card stack",
    h("div", "row", name.node, !policy && type.node, priority.node),
    comment.node,
    enabled.node,
    global.node,
  );
  if (policy && !policy.callerCanAlter) {
    return h(
      "fieldset",
      { className: "stack narrow", disabled: true },
      h("p", "notice", "You may read this policy, but not change it."),
      basics,
      rules,
    );
  }
  const cancel = Object.assign(link([metalake, "policies"], "Cancel"), { className: "button" });
  return h("div", "narrow", form({ submit: policy ? "Save changes" : "Create policy", beside: cancel, send }, basics, rules, why.node));
}
