/** @import { Context } from "../types.js" */
import { found, request } from "../api.js";
import { objectField } from "../explore/search.js";
import { knownNames } from "../metalake.js";
import { h } from "../ui/dom.js";
import { choice, jsonObject, line, record, text } from "../ui/fields.js";
import { form } from "../ui/forms.js";
import { table } from "../ui/lists.js";
import { names } from "../ui/names.js";
import { badge, muted, page, policyLink, section, someOf } from "../ui/parts.js";
import { empty, region } from "../ui/states.js";
import { count, label } from "../ui/words.js";

/**
 * @typedef {object} DataAccess
 * @property {string} table
 * @property {boolean} registered
 * @property {boolean} allowed
 * @property {string | null} reason
 * @property {string | null} rowFilter
 * @property {number | null} maxRows
 * @property {string[]} notices
 * @property {{column: string, maskType: string, expression: string, policy: {name: string} | null}[]} masks
 * @property {{policy: {name: string}, column: string | null, outcome: string, detail: string}[]} trace
 */

const query = `query($input: DataAccessInput!) { dataAccess(input: $input) {
  table registered allowed reason rowFilter maxRows notices
  masks { column maskType expression policy { name } }
  trace { policy { name } column outcome detail }
} }`;

/** @param {Context} context */
export function access({ metalake, params, user, holds, remember }) {
  const probe = holds("VIEW_AUDIT");
  const aboutOthers = probe || holds("EVALUATE_ACCESS");
  const given = (/** @type {string} */ name) => params.get(name) ?? "";
  const target = objectField(metalake, "Table", ["TABLE", "VIEW"], given("table"));
  const who = record("row", {
    user: line("User", given("user"), { placeholder: `You (${user})` }),
    groups: names("Groups", given("groups").split("\n").filter(Boolean), {
      known: () => knownNames("groups"),
      hint: "Beside those that the metalake stores",
    }),
  });
  const details = record("row", {
    ...(aboutOthers && { attributes: text("Attributes", given("attributes"), { code: true, placeholder: '{"region": "EU"}' }) }),
    context: text("Context", given("context"), { code: true, placeholder: '{"purpose": "billing"}' }),
    dialect: choice("SQL dialect", { POSTGRESQL: "PostgreSQL", TRINO: "Trino" }, given("dialect")),
  });
  const result = region();

  async function evaluate() {
    const { attributes = "", context, dialect } = details.get();
    const { user: name, groups } = aboutOthers ? who.get() : { user: "", groups: [] };
    remember({ table: target.get(), user: name, groups: groups.join("\n"), attributes: String(attributes), context, dialect });
    // A question that describes its user leaves out all that a token says, the caller's own too.
    if (!name && (groups.length > 0 || attributes)) throw new Error("Name the user whom these groups or attributes are for.");
    const subject = name ? { user: name, groups, attributes: jsonObject("Attributes", String(attributes)) } : null;
    const input = { metalake, table: target.get(), subject, context: jsonObject("Context", context), dialect, probe };
    /** @type {{dataAccess: DataAccess | null}} */
    const { dataAccess } = await request(query, { input });
    const caveat = name && muted("This counts the groups and attributes that are stored or given above. The user's token may bring more.");
    return answer(metalake, name || user, found(dataAccess, `The table "${input.table}"`), caveat);
  }

  result.show(target.get() ? evaluate : () => empty("Pick a table to see its row filter, its masked columns, and why."));
  const open = Boolean(given("attributes") || given("context"));
  const question = form(
    { submit: "Check access", send: () => result.show(evaluate), asksOnly: true },
    h("div", "row", target.node, aboutOthers && who.node),
    h("details", { open }, h("summary", {}, "More options"), details.node),
  );
  question.classList.add("card");
  const about = `What ${aboutOthers ? "a user gets" : "you get"} of a table.`;
  const logging = probe ? "Asking here leaves the access log alone." : "A policy that logs reads logs this question too.";
  return page({ title: "Access", about: `${about} ${logging}` }, question, result.node);
}

/** @type {Record<string, "good" | "warn" | "bad">} */
const tones = { APPLIED: "good", VIOLATED: "bad", MONITORED: "warn" };

/**
 * What restricts a read that is allowed, in words.
 * @param {Pick<DataAccess, "rowFilter" | "maxRows"> & {masks: unknown[]}} access
 */
export function limitsOf({ rowFilter, masks, maxRows }) {
  const limits = [
    rowFilter === "FALSE" ? "no rows" : rowFilter !== null && "filtered rows",
    masks.length > 0 && count(masks.length, "masked column"),
    maxRows !== null && `at most ${count(maxRows, "row")}`,
  ];
  return new Intl.ListFormat("en").format(limits.filter((limit) => limit !== false));
}

/**
 * @param {string} user
 * @param {DataAccess} access
 */
function verdictOn(user, access) {
  const limits = limitsOf(access);
  const may = `${user} may read ${access.table}${limits ? `, with ${limits}` : " in full"}.`;
  if (!access.registered) {
    const otherwise = access.allowed ? "A table of this name would get only the policies from above it." : access.reason;
    return h("p", "notice warn", h("strong", {}, `${access.table} is not registered. Check its name.`), h("span", {}, otherwise));
  }
  if (!access.allowed) return h("p", "notice bad", h("strong", {}, "Denied"), h("span", {}, access.reason));
  return h("p", `notice ${limits ? "warn" : "good"}`, h("strong", {}, may));
}

/**
 * Folds the items that differ only in their column, as a table can have thousands.
 * @template {{column: string | null}} T
 * @param {T[]} items
 * @param {(item: T) => unknown[]} likeness
 */
function byColumns(items, likeness) {
  const groups = [...Map.groupBy(items, (item) => JSON.stringify(likeness(item))).values()];
  return groups.map((group) => ({ .../** @type {T} */ (group[0]), columns: group.flatMap(({ column }) => column ?? []) }));
}

/**
 * @param {string} metalake
 * @param {string} user
 * @param {DataAccess} access
 * @param {HTMLElement | ""} caveat
 */
function answer(metalake, user, access, caveat) {
  const { rowFilter, masks } = access;
  const verdict = verdictOn(user, access);
  const masked = table(
    [
      ["Columns", (mask) => someOf(mask.columns), "name"],
      ["Mask", (mask) => label(mask.maskType), "tight"],
      ["Policy", ({ policy }) => (policy ? policyLink(metalake, policy.name) : muted("One that you may not see"))],
      ["The first is read as", (mask) => h("code", {}, mask.expression)],
    ],
    byColumns(masks, (mask) => [mask.maskType, mask.policy]),
    "No column is masked.",
  );
  const trace = table(
    [
      ["Policy", (step) => policyLink(metalake, step.policy.name), "name"],
      ["Columns", (step) => someOf(step.columns)],
      ["Outcome", (step) => badge(label(step.outcome), tones[step.outcome])],
      ["Why", (step) => h("span", "sentence", step.detail)],
    ],
    byColumns(access.trace, (step) => [step.policy, step.outcome, step.detail]),
    "No policy that you may read was evaluated.",
  );
  return h(
    "div",
    "sections",
    h("div", { className: "stack", role: "status" }, verdict, caveat, ...access.notices.map((notice) => h("p", "notice", notice))),
    access.allowed &&
      access.registered && [
        section({ title: "Row filter" }, rowFilter === null ? empty("Every row can be read.") : h("pre", "card", rowFilter)),
        section({ title: "Masked columns" }, masked),
      ],
    section({ title: "Trace" }, trace),
  );
}
