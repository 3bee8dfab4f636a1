/** @import { Page, Place } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { pageInfo, request } from "../api.js";
import { place } from "../types.js";
import { fill, h, newId } from "../ui/dom.js";
import { labelledControl } from "../ui/fields.js";
import { fetchObject } from "./object.js";

const query = `query($metalake: String!, $filter: MetadataObjectFilter, $after: String) {
  metadataObjects(metalake: $metalake, filter: $filter, first: 50, after: $after) { ${pageInfo} nodes { ${place} } }
}`;

/**
 * Finds objects by the start of their name. In lake.sales.ord, what comes before the last dot says where to look.
 * @param {string} metalake
 * @param {string} text
 * @param {string[] | null} types
 * @param {string | null} after
 */
export async function findObjects(metalake, text, types, after = null) {
  const [, above = "", start = ""] = /^((?:"[^"]*"|[^"])+)[.:]((?:"[^"]*")*"[^"]*"?|[^.:"]*)$/.exec(text) ?? [];
  const type = ["CATALOG", "SCHEMA", "TABLE"][above.replace(/"[^"]*"/g, "").split(".").length - 1];
  const under = above && type && { type, fullName: above };
  /** @param {object} filter */
  const find = async (filter) =>
    /** @type {{metadataObjects: Page<Place>}} */ (await request(query, { metalake, filter: { types, ...filter }, after })).metadataObjects;
  // What is not a name is no place to look in, and any other failure shows again in the search.
  /** @type {{registered: boolean} | null} */
  const there = under ? await fetchObject(metalake, under, "registered").catch(() => null) : null;
  if (there?.registered) {
    const search = start.replace(/^"|"$/g, "").replaceAll('""', '"') || null;
    return find({ under, search, ...(type === "TABLE" && !types && { types: ["COLUMN"] }) });
  }
  return find({ search: text || null });
}

/**
 * A field for a full name, which suggests registered objects as one types.
 * @param {string} metalake
 * @param {string} label
 * @param {string[]} types
 * @param {string} value
 * @returns {Field<string>}
 */
export function objectField(metalake, label, types, value = "") {
  const input = h("input", { type: "text", value, autocomplete: "off" });
  const suggestions = h("datalist", { id: newId() });
  input.setAttribute("list", suggestions.id);
  input.onfocus = input.oninput = async () => {
    const text = input.value;
    // The name can be typed without suggestions, and sending it reports what is wrong.
    const found = await findObjects(metalake, text.trim(), types).catch(() => null);
    if (input.value === text) fill(suggestions, ...(found?.nodes ?? []).map(({ fullName }) => h("option", { value: fullName })));
  };
  const node = labelledControl(label, input, { required: true, placeholder: "Start typing a name" });
  node.append(suggestions);
  return { node, get: () => input.value.trim() };
}
