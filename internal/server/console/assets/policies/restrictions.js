// The forms of row filters and column masks.

import { knownNames } from "../metalake.js";
import { choice, optional, record } from "../ui/fields.js";
import { names } from "../ui/names.js";
import { repeated } from "../ui/repeated.js";
import { labelled } from "../ui/words.js";

/** @typedef {{users: string[], groups: string[], roles: string[], condition: string | null}} Audience */
/** @typedef {{schemas: string[], tables: string[], filters: {audience: Audience, expression: string | null}[]}} RowFilter */
/** @typedef {{columns: string[], masks: {audience: Audience, maskType: string, expression: string | null}[]}} ColumnMask */

const audienceFields = "audience { users groups roles condition }";
export const restrictionFields = `
  ... on RowFilterContent { schemas tables filters { ${audienceFields} expression } }
  ... on ColumnMaskContent { schemas tables columns masks { ${audienceFields} maskType expression } }`;

const maskTypes = {
  ...labelled(["REDACT", "SHOW_FIRST_4", "SHOW_LAST_4", "HASH", "DATE_SHOW_YEAR", "NULLIFY", "CUSTOM"]),
  NONE: "None: values stay",
};

const rules = {
  label: "Rules",
  noun: "rule",
  ordered: true,
  hint: "The first rule that names the user counts, or else the first for the group public, which everyone is in.",
};

/** @param {Audience} [value] */
function audience(value) {
  return record("row", {
    users: names("Users", value?.users ?? [], { known: () => knownNames("users") }),
    groups: names("Groups", value?.groups ?? [], { known: () => knownNames("groups") }),
    roles: names("Roles", value?.roles ?? [], { known: () => knownNames("roles") }),
    condition: optional("Condition", value?.condition, { code: true, placeholder: "Optional, in CEL" }),
  });
}

/**
 * @param {string} label
 * @param {string[]} values
 */
function patterns(label, values = ["*"]) {
  // No chip stands for the * that matches all, or a pattern typed beside it would narrow nothing.
  const field = names(label, values.join() === "*" ? [] : values, { code: true, placeholder: "All", hint: "Patterns with * and ?" });
  return { node: field.node, get: () => (field.get().length > 0 ? field.get() : ["*"]) };
}

/** @param {Partial<RowFilter>} content */
export function rowFilter({ schemas, tables, filters }) {
  return {
    schemas: patterns("Schemas", schemas),
    tables: patterns("Tables", tables),
    filters: repeated(rules, filters ?? [undefined], (rule) =>
      record("stack", {
        audience: audience(rule?.audience),
        expression: optional("Filter", rule?.expression, { code: true, hint: "One SQL predicate. Leave it empty to give all rows." }),
      }),
    ),
  };
}

/** @param {Partial<RowFilter & ColumnMask>} content */
export function columnMask({ schemas, tables, columns, masks }) {
  return {
    schemas: patterns("Schemas", schemas),
    tables: patterns("Tables", tables),
    columns: patterns("Columns", columns),
    masks: repeated(rules, masks ?? [undefined], maskRule),
  };
}

/** @param {ColumnMask["masks"][number]} [rule] */
function maskRule(rule) {
  const maskType = choice("Mask", maskTypes, rule?.maskType);
  const expression = optional("Expression", rule?.expression, { code: true, hint: "One SQL expression, in which {col} is the column." });
  const follow = () => {
    expression.node.hidden = maskType.get() !== "CUSTOM";
  };
  maskType.node.onchange = follow;
  follow();
  return record("stack", {
    audience: audience(rule?.audience),
    maskType,
    expression: { node: expression.node, get: () => (expression.node.hidden ? null : expression.get()) },
  });
}
