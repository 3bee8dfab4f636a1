/** @import { Context, Page, Ref } from "../types.js" */
/** @import { Finding } from "../audit/findings.js" */
import { found, request } from "../api.js";
import { findingColumns, findingFields } from "../audit/findings.js";
import { h } from "../ui/dom.js";
import { line } from "../ui/fields.js";
import { table } from "../ui/lists.js";
import { button, objectLink, section, someOf } from "../ui/parts.js";
import { region } from "../ui/states.js";
import { count } from "../ui/words.js";
import { limitsOf } from "../views/access.js";

/** @typedef {{table: string, allowed: boolean, rowFilter: string | null, maxRows: number | null, masks: {column: string, maskType: string}[]}} Terms */
/**
 * @typedef {object} Effect
 * @property {Page<{object: Ref, effect: string}>} affected
 * @property {number | null} affectedColumnCount
 * @property {Finding[]} findings
 * @property {Page<{before: Terms, after: Terms}>} accessChanges
 */

const terms = "table allowed rowFilter maxRows masks { column maskType }";
const query = `query($input: SimulatePolicyChangeInput!) { effect: simulatePolicyChange(input: $input) {
  affected(first: 10) { totalCount nodes { effect object { type fullName } } }
  affectedColumnCount
  findings { ${findingFields} }
  accessChanges(first: 10) { totalCount nodes { before { ${terms} } after { ${terms} } } }
} }`;

/** @type {Record<string, string>} */
const effects = { GAINS: "Gains the policy", LOSES: "Loses the policy", CHANGES: "Gets the new rules" };

/** @param {Terms} read */
function inWords(read) {
  if (!read.allowed) return "Denied";
  const masks = someOf(read.masks.map(({ column, maskType }) => `${column}: ${maskType}`));
  return [h("div", {}, limitsOf(read) || "In full"), read.rowFilter && h("div", {}, h("code", {}, read.rowFilter)), masks];
}

/**
 * Shows on request what saving a policy would do.
 * @param {Context} context
 * @param {() => object} change gives the members of a SimulatePolicyChangeInput
 * @param {boolean} isNew so it is attached to nothing yet
 */
export function effectPreview({ metalake, user, holds }, change, isNew) {
  const tag = line("If it were on the tag", "");
  const catalog = line("Or on the catalog", "");
  const aboutOthers = holds("VIEW_AUDIT") || holds("EVALUATE_ACCESS");
  const asked = line("For the user", "", { placeholder: `You (${user})` });
  const result = region(h("div", "stack"));

  const trial = () => ({
    attachToTags: tag.get() ? [{ tag: tag.get() }] : null,
    attachTo: catalog.get() ? [{ type: "CATALOG", fullName: catalog.get() }] : null,
  });

  async function simulate() {
    const name = asked.get().trim() || user;
    const subjects = aboutOthers ? [{ user: name }] : null;
    /** @type {{effect: Effect | null}} */
    const { effect } = await request(query, { input: { ...change(), ...trial(), metalake, subjects } });
    const { affected, affectedColumnCount, findings, accessChanges } = found(effect, "The policy");
    const reach = `${isNew ? "It would reach" : "Saving this changes"} ${count(affected.totalCount, "object")} and ${count(affectedColumnCount, "tagged column")} that you may see.`;
    const objects = table(
      [
        ["Object", ({ object }) => objectLink(metalake, object)],
        ["Effect", (one) => effects[one.effect]],
      ],
      affected.nodes,
      isNew ? "A policy acts only where it is attached, unless it is global." : "The form holds no change that acts on any object.",
    );
    const reads = table(
      [
        ["Table", ({ after }) => after.table, "name"],
        ["Now", ({ before }) => inWords(before)],
        ["Then", ({ after }) => inWords(after)],
      ],
      accessChanges.nodes,
      `Nothing changes for ${name}.`,
    );
    return [
      h("p", { role: "status" }, reach),
      objects,
      section({ title: "Findings it would have" }, table(findingColumns(metalake), findings.slice(0, 20), "None.")),
      subjects && section({ title: `What ${name} would get, on ${count(accessChanges.totalCount, "table")}` }, reads),
    ];
  }

  const show = () => result.show(simulate);
  const controls = h(
    "div",
    "toolbar labelled",
    isNew && [tag.node, catalog.node],
    aboutOthers && asked.node,
    button("Preview the effect", show),
  );
  // Enter would save the policy.
  controls.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    show();
  };
  return { node: h("div", "card stack trial", controls, result.node), clear: () => result.node.hasChildNodes() && result.show(() => null) };
}
