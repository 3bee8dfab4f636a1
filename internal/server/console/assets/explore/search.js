/** @import { Page, Place } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { place } from "../types.js";
import { fill, h, newId } from "../ui/dom.js";
import { labelledControl } from "../ui/fields.js";
import { allTypes, carrierTypes } from "../ui/words.js";
import { fetchObject, fetchObjects } from "./object.js";

/** @param {string} part of a full name */
const unquoted = (part) => part.replace(/^"|"$/g, "").replaceAll('""', '"');

/**
 * Finds objects by any part of their name. In lake.sales.ord or sales.ord, what comes before the last dot says where to look.
 * @param {string} metalake
 * @param {string} text
 * @param {string[]} types
 * @param {string | null} after
 * @returns {Promise<Page<Place>>}
 */
export async function findObjects(metalake, text, types = allTypes, after = null) {
  const [, above = "", last = ""] = /^((?:"[^"]*"|[^"])+)[.:]((?:"[^"]*")*"[^"]*"?|[^.:"]*)$/.exec(text) ?? [];
  const type = ["CATALOG", "SCHEMA", "TABLE"][above.replace(/"[^"]*"/g, "").split(".").length - 1];
  const under = above && type && { type, fullName: above };
  /** @type {(filter: object, first?: number) => Promise<Page<Place>>} */
  const find = (filter, first = 50) => fetchObjects(metalake, { types, ...filter }, `nodes { ${place} }`, { first, after });
  // What is not a name is no place to look in, and any other failure shows again in the search.
  /** @type {{registered: boolean} | null} */
  const there = under ? await fetchObject(metalake, under, "registered").catch(() => null) : null;
  if (there?.registered) {
    const directly = { CATALOG: ["SCHEMA"], TABLE: ["COLUMN"] }[type ?? ""] ?? carrierTypes;
    const below = types.filter((wanted) => directly.includes(wanted));
    return find({ under, types: below.length > 0 ? below : types, contains: unquoted(last) });
  }
  if (!above || !last) return find({ contains: text });
  // The text may be the end of a full name, or a name with a dot in it.
  const page = await find({ contains: unquoted(last) }, 1000);
  const wanted = text.replaceAll('"', "").replaceAll(":", ".").toLowerCase();
  return { ...page, nodes: page.nodes.filter(({ path }) => path.join(".").toLowerCase().includes(wanted)) };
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
