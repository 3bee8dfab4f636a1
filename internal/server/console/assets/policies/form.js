/** @import { Context, Principal } from "../types.js" */
/** @import { Content } from "./content.js" */
/** @import { Field } from "../ui/fields.js" */
import { found, mutate, request } from "../api.js";
import { go, goRenamed } from "../router.js";
import { conflict } from "../ui/difference.js";
import { fill, h } from "../ui/dom.js";
import { choice, integer, line, optional, reason, toggle } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { link } from "../ui/parts.js";
import { announce } from "../ui/states.js";
import { enforcingTypes, labelled, policyTypes } from "../ui/words.js";
import { contentEditor, contentFields } from "./content.js";
import { vocabulary } from "./help.js";
import { effectPreview } from "./preview.js";

/**
 * @typedef {object} Policy
 * @property {string} id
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
export const policyFields = `id name comment policyType enabled priority global version owner { type name } callerCanAlter callerCanApply
  content { ${contentFields} }`;

/**
 * Edits a policy, or a new one for null. For a caller who may not, it only shows it.
 * @param {Context} context
 * @param {Policy | null} policy
 */
export function policyForm(context, policy) {
  const { metalake, holds, isCurrent, refresh } = context;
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
  const rules = h("div", "card stack");
  const chosen = () => policy?.policyType ?? type.get();
  function showEditor() {
    const editor = editors.get(chosen()) ?? contentEditor(chosen(), policy?.content ?? {});
    editors.set(chosen(), editor);
    fill(rules, editor.node, enforcingTypes.includes(chosen()) && vocabulary());
    global.node.hidden = !enforcingTypes.includes(chosen());
  }
  type.node.onchange = showEditor;
  showEditor();

  const definition = () => ({
    priority: priority.get(),
    enabled: enabled.get(),
    global: !global.node.hidden && global.get(),
    content: editors.get(chosen())?.get(),
  });
  let expected = policy;

  async function send() {
    const input = { metalake, ...definition(), comment: comment.get(), reason: why.get() };
    if (!expected) return mutate("createPolicy", { ...input, name: name.get() });
    return mutate("updatePolicy", {
      ...input,
      name: expected.name,
      newName: name.get(),
      expectedId: expected.id,
      expectedVersion: expected.version,
    });
  }

  function next() {
    announce(`${policy ? "Saved" : "Created"} ${name.get()}`);
    if (!name.node.isConnected || !isCurrent()) return;
    if (!policy) return go([metalake, "policies"]);
    return policy.name === name.get() ? refresh() : goRenamed([metalake, "policies", policy.name], [metalake, "policies", name.get()]);
  }

  async function compare() {
    const opened = expected;
    /** @type {Policy} */
    const stored = await fetchPolicy(metalake, opened?.name ?? "", policyFields);
    expected = stored;
    return conflict(edited(opened ?? stored), edited(stored), stored.id !== opened?.id);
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
  // A new policy is tried under a name of its own, as the typed one may be taken.
  const preview = effectPreview(
    context,
    () => ({ ...definition(), name: policy?.name ?? `${name.get().slice(0, 200)} (unsaved)`.trim() }),
    !policy,
  );
  basics.oninput = rules.oninput = preview.clear;
  const action = { submit: policy ? "Save changes" : "Create policy", beside: cancel, send, next, compare };
  return h("div", "narrow", form(action, basics, rules, preview.node, why.node));
}

/**
 * What the form can change of a policy.
 * @param {Policy} policy
 */
function edited({ comment, enabled, priority, global, content }) {
  return /** @type {Json} */ ({ comment, enabled, priority, global, ...content });
}

/**
 * @template T
 * @param {string} metalake
 * @param {string} name
 * @param {string} selection
 */
export async function fetchPolicy(metalake, name, selection) {
  const query = `query($metalake: String!, $name: String!) { policy(metalake: $metalake, name: $name) { ${selection} } }`;
  /** @type {{policy: T | null}} */
  const { policy } = await request(query, { metalake, name });
  return found(policy, `The policy "${name}"`);
}
