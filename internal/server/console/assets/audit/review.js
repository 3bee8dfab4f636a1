/** @import { Context, Page, Principal, Ref } from "../types.js" */
import { found, pageInfo, request } from "../api.js";
import { objectField } from "../explore/search.js";
import { refOf } from "../types.js";
import { fill, h } from "../ui/dom.js";
import { choice, line, moment, toggle } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { badge, filteredLink, muted, objectLink, page, principal, section, someOf, time } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { labelled } from "../ui/words.js";
import { downloadCSV } from "./csv.js";

/**
 * @typedef {object} Row
 * @property {Principal} principal
 * @property {string} table
 * @property {string | null} rowFilter
 * @property {string[]} maskedColumns
 * @property {string[]} roles
 * @property {string[]} policies
 * @property {boolean} conditional
 */
/** @typedef {{metalake: string, object?: Ref | null, user?: string | null, unmasked?: boolean, asOf?: string | null}} Question */

const query = `query($input: AccessReviewInput!, $first: Int!, $after: String) { accessReview(input: $input, first: $first, after: $after) {
  ${pageInfo} nodes { principal { type name } table rowFilter maskedColumns roles policies conditional }
} }`;

/**
 * @param {Question} input
 * @param {number} first
 * @param {string | null} after
 */
async function rowsOf(input, first, after) {
  /** @type {{accessReview: Page<Row> | null}} */
  const { accessReview } = await request(query, { input, first, after });
  return found(accessReview, input.object?.fullName ?? `The metalake "${input.metalake}"`);
}

/**
 * @param {Question} question
 * @param {number} pageSize
 * @param {boolean} withTables
 */
function readers(question, pageSize, withTables) {
  /** @param {Row} row */
  const tableOf = ({ table }) => (question.asOf ? table : objectLink(question.metalake, { type: "TABLE", fullName: table }));
  return pagedTable(
    [
      ["Who", (row) => [principal(row.principal), " ", row.conditional && badge("Conditional", "warn")], "name"],
      withTables && ["Table", tableOf],
      ["Rows", ({ rowFilter }) => (rowFilter === null ? muted("All") : h("code", {}, rowFilter))],
      ["Masked columns", ({ maskedColumns }) => someOf(maskedColumns) || muted("None")],
      ["Through", ({ roles, conditional }) => someOf(roles) || muted(conditional ? "Ownership, or a role held otherwise" : "Ownership")],
    ],
    (after) => rowsOf(question, pageSize, after),
    `${question.user ? `${question.user} can read nothing` : "Nobody can read this"}${question.unmasked ? " without a mask" : ""}.`,
  );
}

/**
 * @param {string} metalake
 * @param {Ref} object
 */
export function whoCanRead(metalake, object) {
  const whole = filteredLink([metalake, "review"], { by: object.type, name: object.fullName }, "Open in Review");
  return section({ title: "Who can read it", actions: whole }, readers({ metalake, object: refOf(object) }, 10, false));
}

/** @param {Question} question */
async function download(question) {
  const rows = [["type", "name", "table", "row filter", "masked columns", "roles", "policies", "conditional"]];
  /** @type {Page<Row> | null} */
  let page = null;
  do {
    page = await rowsOf(question, 1000, page?.pageInfo.endCursor ?? null);
    for (const { principal, table, rowFilter, maskedColumns, roles, policies, conditional } of page.nodes) {
      const lists = [maskedColumns, roles, policies].map((names) => names.join("\n"));
      rows.push([principal.type, principal.name, table, rowFilter ?? "", ...lists, String(conditional)]);
    }
  } while (page.pageInfo.hasNextPage);
  downloadCSV(`access-review-${(question.asOf ?? new Date().toISOString()).slice(0, 10)}.csv`, rows);
}

/** @param {Context} context */
export function review({ metalake, params, user, holds, remember }) {
  const by = choice("Review by", labelled(["TABLE", "COLUMN", "VIEW", "SCHEMA", "CATALOG", "USER"]), params.get("by") ?? "TABLE");
  const asOf = moment("As it was at", params.get("at"), { hint: "Leave it empty for now." });
  const unmasked = toggle("Only those who read it without a mask", params.has("unmasked"));
  const target = h("div");
  const results = h("div");
  const nameField = (/** @type {string} */ value) =>
    by.get() === "USER" ? line("User", value || user, { required: true }) : objectField(metalake, "Full name", [by.get()], value);
  let name = nameField(params.get("name") ?? "");
  fill(target, name.node);
  by.node.onchange = () => {
    name = nameField("");
    fill(target, name.node);
  };

  async function show() {
    remember({ by: by.get(), name: name.get(), at: asOf.get() ?? "", unmasked: unmasked.get() ? "1" : "" });
    const about = by.get() === "USER" ? { user: name.get() } : { object: { type: by.get(), fullName: name.get() } };
    const question = { metalake, ...about, unmasked: unmasked.get(), asOf: asOf.get() };
    const save = form({ submit: "Download CSV", send: () => download(question), asksOnly: true });
    const then = question.asOf && h("p", "notice", "This is how it was at", time(question.asOf));
    fill(results, section({ title: `Reads of ${name.get()}`, actions: save }, then, readers(question, 100, true)));
  }

  if (params.get("name")) show();
  else fill(results, empty("Pick an object to see who can read it, or a user to see what they can read."));
  const fields = h("div", "row", by.node, target, holds("VIEW_AUDIT") && asOf.node);
  const question = form({ submit: "Show access", send: show, asksOnly: true }, fields, unmasked.node);
  question.classList.add("card");
  return page({ title: "Review", about: "Who can read what, by the groups and attributes that are stored." }, question, results);
}
