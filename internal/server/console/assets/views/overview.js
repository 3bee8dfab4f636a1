/** @import { Context } from "../types.js" */
/** @import { Facet } from "../explore/results.js" */
import { request } from "../api.js";
import { findingsSummary } from "../audit/findings.js";
import { recentChanges } from "../logs/changes.js";
import { h } from "../ui/dom.js";
import { breakable, filteredLink, link, muted, page, section } from "../ui/parts.js";
import { empty, later } from "../ui/states.js";

/** @typedef {{totalCount: number | null, catalogs: Facet[] | null, tags: Facet[] | null}} Counted */

const counts = "totalCount catalogs: facets(by: CATALOG) { value count } tags: facets(by: TAG) { value count }";
const coverageQuery = `query($metalake: String!) {
  tagged: metadataObjects(metalake: $metalake, filter: {types: [COLUMN], tagged: true}, first: 0) { ${counts} }
  masked: metadataObjects(metalake: $metalake, filter: {types: [COLUMN], tagged: true, masked: true}, first: 0) { ${counts} }
}`;

const mostBars = 10;

/** @param {Context} context */
export async function overview(context) {
  const { metalake, holds, isMember } = context;
  const query = "query($metalake: String!) { metadataObjects(metalake: $metalake, filter: {types: [CATALOG]}, first: 0) { totalCount } }";
  /** @type {{metadataObjects: {totalCount: number | null}}} */
  const { metadataObjects } = await request(query, { metalake });
  if (metadataObjects.totalCount === 0) return page({ title: "Overview" }, firstSteps(context));
  const findings = section(
    { title: "Findings", actions: link([metalake, "findings"], "All findings") },
    isMember && findingsSummary(metalake),
  );
  const changes =
    holds("VIEW_AUDIT") &&
    section({ title: "Recent changes", actions: link([metalake, "changes"], "All changes") }, recentChanges(metalake));
  return page(
    {
      title: "Overview",
      about: "How much of the tagged data is masked, of what you may see. A column counts if a policy masks it for anyone.",
    },
    later(() => coverage(metalake)),
    h("div", "halves", isMember && findings, changes),
  );
}

/** @param {Context} context */
function firstSteps({ metalake, holds }) {
  if (!holds("CREATE_CATALOG")) return empty("There is no catalog that you may see. Ask the metalake's owner for a role.");
  const steps = [
    `export PRECEPT_URL=${location.origin} PRECEPT_METALAKE='${metalake.replaceAll("'", "'\\''")}' PRECEPT_TOKEN=…`,
    "precept sync postgres://HOST/DATABASE                   # follow a database",
    "precept import columns.csv                              # or read an inventory",
    "precept classify postgres://HOST/DATABASE > tags.yaml   # propose tags for personal data",
    "precept apply tags.yaml",
  ];
  return section({ title: "This metalake is empty" }, h("p", {}, "These commands fill it."), h("pre", "card", steps.join("\n")));
}

/** @param {string} metalake */
async function coverage(metalake) {
  /** @type {{tagged: Counted, masked: Counted}} */
  const { tagged, masked } = await request(coverageQuery, { metalake });
  if (tagged.totalCount === null || masked.totalCount === null) return empty("There are too many tagged columns to count.");
  if (tagged.totalCount === 0) return empty("No column has a tag yet. Tag some in Explore, or have precept classify propose tags.");

  /**
   * @param {Record<string, string>} params
   * @param {Parameters<typeof h>[2][]} content
   */
  const list = (params, ...content) => filteredLink([metalake, "explore"], { type: "COLUMN", tagged: "1", ...params }, ...content);

  /**
   * @param {number} number
   * @param {string} words
   * @param {Record<string, string>} params
   */
  const figure = (number, words, params) =>
    h("div", "card figure", list(params, h("strong", {}, number.toLocaleString("en")), muted(words)));

  /**
   * @param {"catalogs" | "tags"} facet
   * @param {string} param
   */
  function bars(facet, param) {
    const rows = (tagged[facet] ?? []).map(({ value, count }) => {
      const hidden = masked[facet]?.find((other) => other.value === value)?.count ?? 0;
      return { value, count, hidden, open: count - hidden };
    });
    rows.sort((a, b) => b.open - a.open || b.count - a.count);
    const items = rows
      .slice(0, mostBars)
      .map(({ value, count, hidden, open }) =>
        h(
          "li",
          {},
          list({ [param]: value }, breakable(value)),
          h("meter", { max: count, value: hidden, ariaLabel: `${hidden} of ${count} masked` }),
          open > 0
            ? list({ [param]: value, masked: "no" }, `${open.toLocaleString("en")} of ${count.toLocaleString("en")} unmasked`)
            : muted("All masked"),
        ),
      );
    return h("div", "card stack", h("ul", "bars", items), rows.length > mostBars && list({}, `${rows.length - mostBars} more`));
  }

  return h(
    "div",
    "sections",
    h(
      "div",
      "figures",
      figure(tagged.totalCount, "tagged columns", {}),
      figure(masked.totalCount, `masked (${Math.floor((100 * masked.totalCount) / tagged.totalCount)}%)`, { masked: "yes" }),
      figure(tagged.totalCount - masked.totalCount, "without a mask", { masked: "no" }),
    ),
    h("div", "halves", section({ title: "By catalog" }, bars("catalogs", "catalog")), section({ title: "By tag" }, bars("tags", "tag"))),
  );
}
