/** @import { Context, Page } from "../types.js" */
import { found, pageInfo, request } from "../api.js";
import { fill, h } from "../ui/dom.js";
import { moment, toggle } from "../ui/fields.js";
import { searchBox } from "../ui/forms.js";
import { pagedTable } from "../ui/lists.js";
import { badge, described, page, policyLink, time } from "../ui/parts.js";
import { label } from "../ui/words.js";

/**
 * @typedef {{
 *   time: string, user: string, askedBy: string, operation: string, object: string,
 *   allowed: boolean, violated: boolean, alert: boolean, policies: string[], detail: string | null,
 * }} Entry
 */

const query = `query($metalake: String!, $filter: AccessLogFilter, $after: String) { metalake(name: $metalake) {
  accessLog(filter: $filter, first: 50, after: $after) {
    ${pageInfo} nodes { time user askedBy operation object allowed violated alert policies detail }
  }
} }`;

/** @param {Context} context */
export function accessLog({ metalake, params, remember }) {
  const user = searchBox("Exact user name", params.get("user") ?? "", show);
  const object = searchBox("Full name of an object", params.get("object") ?? "", show);
  const violated = toggle("Only violations", params.has("violated"));
  const since = moment("From", params.get("since"));
  const until = moment("Before", params.get("until"));
  const results = h("div");
  violated.node.onchange = since.node.onchange = until.node.onchange = () => show();

  function show() {
    remember({
      user: user.get(),
      object: object.get(),
      violated: violated.get() ? "1" : "",
      since: since.get() ?? "",
      until: until.get() ?? "",
    });
    const filter = {
      user: user.get() || null,
      object: object.get() || null,
      violated: violated.get() || null,
      since: since.get(),
      until: until.get(),
    };
    /** @param {string | null} after */
    const source = async (after) => {
      /** @type {{metalake: {accessLog: Page<Entry>} | null}} */
      const data = await request(query, { metalake, filter, after });
      return found(data.metalake, `The metalake "${metalake}"`).accessLog;
    };
    const table = pagedTable(
      [
        ["Time", (entry) => time(entry.time), "tight"],
        ["User", (entry) => described(entry.user, entry.askedBy === entry.user ? null : `asked by ${entry.askedBy}`)],
        ["Operation", (entry) => label(entry.operation)],
        ["Object", (entry) => entry.object],
        ["Outcome", outcome],
        ["Policies", (entry) => described(h("div", "chips", ...entry.policies.map((name) => policyLink(metalake, name))), entry.detail)],
      ],
      source,
      Object.values(filter).some(Boolean)
        ? "No entry matches."
        : "Nothing is logged yet. An access control policy logs with its Log and Alert actions.",
    );
    fill(results, table);
  }

  show();
  return page(
    { title: "Access log", about: "The decisions that policies asked to have logged. The newest comes first." },
    h("div", "stack", h("div", "toolbar labelled", user.node, object.node, since.node, until.node, violated.node), results),
  );
}

/** @param {Entry} entry */
function outcome({ allowed, violated, alert }) {
  return h(
    "div",
    "chips",
    allowed ? badge("Allowed", "good") : badge("Denied", "bad"),
    violated && badge("Violation", "warn"),
    alert && badge("Alert", "bad"),
  );
}
