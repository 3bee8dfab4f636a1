/** @import { Page, Place, Ref } from "../types.js" */
/** @import { Field } from "../ui/fields.js" */
import { place, refOf } from "../types.js";
import { fill, h, newId } from "../ui/dom.js";
import { labelledControl } from "../ui/fields.js";
import { allTypes, carrierTypes } from "../ui/words.js";
import { fetchObject, fetchObjects } from "./object.js";

/** @param {string} part of a full name */
const unquoted = (part) => part.replace(/^"|"$/g, "").replaceAll('""', '"');

/**
 * Returns what the start of a dotted name stands for: a full name, or else the name of just one schema or table.
 * @param {string} metalake
 * @param {string} text
 * @returns {Promise<{only?: Ref, some: boolean}>}
 */
async function placeNamed(metalake, text) {
  const type = ["CATALOG", "SCHEMA", "TABLE"][text.replace(/"[^"]*"/g, "").split(".").length - 1];
  // What is not a name is no place to look in, and any other failure shows again in the search.
  /** @type {{registered: boolean} | null} */
  const there = type ? await fetchObject(metalake, { type, fullName: text }, "registered").catch(() => null) : null;
  if (type && there?.registered) return { only: { type, fullName: text }, some: true };
  const end = `.${text.replaceAll('"', "").toLowerCase()}`;
  const search = end.split(".").at(-1);
  if (!search) return { some: false };
  /** @type {Page<Place>} */
  const { nodes } = await fetchObjects(metalake, { types: ["SCHEMA", "TABLE", "VIEW"], search }, `nodes { ${place} }`, {
    first: 100,
    after: null,
  });
  const [first, other] = nodes.filter(({ path }) => path.join(".").toLowerCase().endsWith(end));
  return { only: first && !other ? refOf(first) : undefined, some: Boolean(first) };
}

/**
 * The members of a filter that find any part of a name. In lake.sales.ord or sales.ord, what comes before the last dot says where to look.
 * @param {string} metalake
 * @param {string} text
 * @param {string[]} types
 */
export async function searchFilter(metalake, text, types) {
  const [, above = "", last = ""] = /^((?:"[^"]*"|[^"])+)[.:]((?:"[^"]*")*"[^"]*"?|[^.:"]*)$/.exec(text) ?? [];
  const { only, some } = above ? await placeNamed(metalake, above) : { some: false };
  if (!only) return { types, contains: some ? unquoted(last) : text };
  const directly = only.type === "CATALOG" ? ["SCHEMA"] : only.type === "SCHEMA" ? carrierTypes : ["COLUMN"];
  const below = types.filter((wanted) => directly.includes(wanted));
  return { under: only, types: below.length > 0 ? below : types, contains: unquoted(last) };
}

/**
 * @param {string} metalake
 * @param {string} text
 * @param {string[]} types
 * @param {string | null} after
 * @returns {Promise<Page<Place>>}
 */
export async function findObjects(metalake, text, types = allTypes, after = null) {
  return fetchObjects(metalake, await searchFilter(metalake, text, types), `nodes { ${place} }`, { first: 50, after });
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
