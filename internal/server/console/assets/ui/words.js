/** @type {Record<string, string>} */
export const policyTypes = {
  CUSTOM: "Custom",
  ROW_FILTER: "Row filter",
  COLUMN_MASK: "Column mask",
  ACCESS_CONTROL: "Access control",
  SYSTEM_ICEBERG_COMPACTION: "Iceberg compaction",
  SYSTEM_ICEBERG_ENCRYPTION: "Iceberg encryption",
};

export const enforcingTypes = ["ROW_FILTER", "COLUMN_MASK", "ACCESS_CONTROL"];

/** The types of object that carry policies. */
export const carrierTypes = ["CATALOG", "SCHEMA", "TABLE", "VIEW", "FILESET", "TOPIC", "MODEL", "FUNCTION"];

export const allTypes = [...carrierTypes, "COLUMN"];

/**
 * Writes a value of an enum for people: SHOW_LAST_4 is "Show last 4".
 * @param {string} value
 */
export function label(value) {
  return policyTypes[value] ?? value.charAt(0) + value.slice(1).toLowerCase().replaceAll("_", " ");
}

/**
 * @param {string[]} values of an enum
 * @returns {Record<string, string>}
 */
export function labelled(values) {
  return Object.fromEntries(values.map((value) => [value, label(value)]));
}

/**
 * @param {number | null | undefined} number null where the server stopped counting
 * @param {string} one
 * @param {string} [many]
 */
export function count(number, one, many = `${one}s`) {
  if (typeof number !== "number") return `too many ${many} to count`;
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
