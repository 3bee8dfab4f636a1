/** @import { Field } from "../ui/fields.js" */
/** @import { AccessControl } from "./accesscontrol.js" */
/** @import { ColumnMask, RowFilter } from "./restrictions.js" */
/** @import { Compaction, Encryption } from "./iceberg.js" */
import { fromTyped, toTyped } from "../json.js";
import { record, several } from "../ui/fields.js";
import { members } from "../ui/repeated.js";
import { carrierTypes, labelled } from "../ui/words.js";
import { accessControl, accessControlFields } from "./accesscontrol.js";
import { compaction, encryption, icebergFields } from "./iceberg.js";
import { columnMask, restrictionFields, rowFilter } from "./restrictions.js";

/** @typedef {{supportedObjectTypes: string[], customRules: JsonObject, properties: JsonObject}} Custom */

/** The content of any type of policy; empty for a new one. */
/** @typedef {Partial<Custom & RowFilter & ColumnMask & AccessControl & Compaction & Encryption>} Content */
export const contentFields = `supportedObjectTypes properties ... on CustomPolicyContent { customRules }
  ${restrictionFields} ${accessControlFields} ${icebergFields}`;

/** @param {Content} content */
function custom({ supportedObjectTypes = [], customRules = {} }) {
  const hint = "Content that is JSON, such as 30 or true, is stored as that. Anything else is text.";
  const naming = { label: "Rules", noun: "rule", key: "Rule name", value: "Rule content", hint };
  return {
    supportedObjectTypes: several(
      "Supported object types",
      labelled([...new Set([...carrierTypes, ...supportedObjectTypes])]),
      supportedObjectTypes,
    ),
    customRules: members(naming, customRules, { write: toTyped, read: fromTyped }),
  };
}

/**
 * Each type's member of PolicyContentInput, its fields, and whether its author sets the properties.
 * @type {Record<string, [string, (content: Content) => Record<string, Field<unknown>>, boolean]>}
 */
const editors = {
  CUSTOM: ["custom", custom, true],
  ROW_FILTER: ["rowFilter", rowFilter, true],
  COLUMN_MASK: ["columnMask", columnMask, true],
  ACCESS_CONTROL: ["accessControl", accessControl, true],
  SYSTEM_ICEBERG_COMPACTION: ["icebergCompaction", compaction, false],
  SYSTEM_ICEBERG_ENCRYPTION: ["icebergEncryption", encryption, false],
};

/**
 * @param {string} type
 * @param {Content} content
 * @returns {Field<object>} it gives a PolicyContentInput
 */
export function contentEditor(type, content) {
  const editor = editors[type];
  if (!editor) throw new Error(`The console cannot show a policy of the type ${type}.`);
  const [member, fields, hasProperties] = editor;
  const naming = { label: "Properties", noun: "property", key: "Property name", value: "Property value" };
  const all = record("row wrapping", {
    ...fields(content),
    ...(hasProperties && { properties: members(naming, content.properties ?? {}) }),
  });
  return { node: all.node, get: () => ({ [member]: all.get() }) };
}
