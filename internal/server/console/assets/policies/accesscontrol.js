import { choice, integer, line, optional, record, text, toggle } from "../ui/fields.js";
import { names } from "../ui/names.js";
import { repeated } from "../ui/repeated.js";
import { labelled } from "../ui/words.js";

/** @typedef {{attribute: string | null, operator: string, value: string | null, condition: string | null}} Test */
/** @typedef {{actionType: string, message: string | null, columns: string[] | null}} Action */
/**
 * @typedef {object} AccessControl
 * @property {string} enforcementMode
 * @property {{name: string, enabled: boolean, test: Test}[]} requirements
 * @property {{name: string, enabled: boolean, when: Test | null, expression: string}[]} rowFilters
 * @property {Action[]} enforcementActions
 * @property {number | null} maxRows
 */

const testFields = "attribute operator value condition";
export const accessControlFields = `... on AccessControlContent {
  enforcementMode maxRows
  requirements { name enabled test { ${testFields} } }
  rowFilters { name enabled when { ${testFields} } expression }
  enforcementActions { actionType message columns }
}`;

const modes = { HARD_ENFORCE: "Enforce: deny, filter and mask", MONITOR: "Monitor: only log, alert and notify" };

const actionTypes = {
  BLOCK: "Block: deny a violation",
  MASK: "Mask: null columns outside the filters",
  LOG: "Log every decision",
  ALERT: "Alert on a violation",
  NOTIFY: "Notify the user",
};

/** @param {Partial<AccessControl>} content */
export function accessControl({ enforcementMode, maxRows, requirements = [], rowFilters = [], enforcementActions = [] }) {
  const filters = {
    label: "Row filters",
    noun: "row filter",
    hint: "All whose test the user passes apply. An empty test is for everyone.",
  };
  return {
    enforcementMode: choice("Mode", modes, enforcementMode),
    maxRows: integer("Most rows in one read", maxRows, { placeholder: "No limit" }),
    requirements: repeated({ label: "Requirements", noun: "requirement", hint: "A user must pass them all." }, requirements, (rule) =>
      record("stack", {
        name: line("Requirement name", rule?.name ?? "", { required: true }),
        test: test(rule?.test),
        enabled: toggle("This requirement counts", rule?.enabled ?? true),
      }),
    ),
    rowFilters: repeated(filters, rowFilters, (rule) =>
      record("stack", {
        name: line("Filter name", rule?.name ?? "", { required: true }),
        when: optionalTest(rule?.when),
        expression: text("Filter", rule?.expression ?? "", { code: true, required: true, hint: "One SQL predicate." }),
        enabled: toggle("This filter counts", rule?.enabled ?? true),
      }),
    ),
    enforcementActions: repeated({ label: "Actions", noun: "action" }, enforcementActions, action),
  };
}

/** @param {Test | null} [value] */
function test(value) {
  return record("row", {
    attribute: optional("Attribute", value?.attribute),
    operator: choice("Operator", labelled(["EQUALS", "CONTAINS", "REGEX"]), value?.operator),
    value: optional("Value", value?.value),
    condition: optional("Condition", value?.condition, { code: true, placeholder: "Optional, in CEL" }),
  });
}

/** @param {Test | null} [value] */
function optionalTest(value) {
  const field = test(value);
  const get = () => {
    const given = field.get();
    return (given.attribute ?? given.value ?? given.condition) === null ? null : given;
  };
  return { node: field.node, get };
}

/** @param {Action} [value] */
function action(value) {
  const actionType = choice("Action", actionTypes, value?.actionType);
  const message = optional("Message", value?.message);
  const columns = names("Columns", value?.columns ?? [], { hint: "Leave it empty for all." });
  const follow = () => {
    message.node.hidden = !["BLOCK", "NOTIFY"].includes(actionType.get()) && message.get() === null;
    columns.node.hidden = actionType.get() !== "MASK";
  };
  actionType.node.onchange = follow;
  follow();
  const chosen = () => (columns.node.hidden || columns.get().length === 0 ? null : columns.get());
  return record("row", { actionType, message, columns: { node: columns.node, get: chosen } });
}
