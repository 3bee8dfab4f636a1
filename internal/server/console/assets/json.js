// JSON whose numbers keep their digits, so that saving a policy never rounds one.

export const keepsDigits = "rawJSON" in JSON;

/**
 * A number that JavaScript would write differently comes back raw.
 * @param {string} text
 * @returns {Json}
 */
export function parse(text) {
  /** @type {(key: string, value: unknown, context?: {source?: string}) => unknown} */
  const revive = (_, value, context) =>
    typeof value === "number" && context?.source && context.source !== String(value) ? JSON.rawJSON(context.source) : value;
  return JSON.parse(text, revive);
}

/**
 * @param {Json | undefined} value
 * @returns {value is JsonObject}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);
}

/**
 * Reads what someone typed: JSON if it is that, and otherwise text.
 * @param {string} text
 * @returns {Json}
 */
export function fromTyped(text) {
  try {
    return parse(text);
  } catch {
    return text;
  }
}

/**
 * The inverse of fromTyped.
 * @param {Json} value
 */
export function toTyped(value) {
  return typeof value === "string" && fromTyped(value) === value ? value : JSON.stringify(value);
}
