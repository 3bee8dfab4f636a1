// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a placeholder is shown as it is typed
import { h } from "../ui/dom.js";

/** @type {[string, string][]} */
const words = [
  ["${user.NAME}", "In SQL: the value of the user's attribute NAME"],
  ["{col}", "In a custom mask: the column"],
  ["user.name, user.groups, user.roles", "In a condition: who asks"],
  ["user.attributes", "A list of strings for each attribute"],
  ["object.type, object.fullName", "The table, with its name in lower case"],
  ["operation, columns", "Such as READ, and the columns that it touches"],
  ["context, now", "The JSON object that the asker gave, and the server's clock"],
];

/** What can be written in expressions and conditions. */
export function vocabulary() {
  const lines = words.map(([code, meaning]) => h("li", {}, h("code", {}, code), " ", meaning));
  return h("details", {}, h("summary", {}, "Placeholders and variables"), h("ul", "lines", lines));
}
