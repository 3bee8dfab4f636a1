/** @import { Page, Place } from "../types.js" */
/** @import { Described } from "./object.js" */
import { place } from "../types.js";
import { pagedTable, table } from "../ui/lists.js";
import { objectLink, section } from "../ui/parts.js";
import { fetchPageOf } from "./object.js";

/**
 * The sections on what a view reads, and on a table's partitions, as far as it has any.
 * @param {string} metalake
 * @param {Described} object
 */
export function relatives(metalake, object) {
  /** @type {[string, (other: Place) => HTMLElement][]} */
  const columns = [["Name", (other) => objectLink(metalake, other)]];
  /** @type {(after: string | null) => Promise<Page<Place>>} */
  const partitions = (after) => fetchPageOf(metalake, object, "partitions", `totalCount nodes { ${place} }`, { first: 20, after });
  const none = "Nothing that you may see.";
  return [
    object.dependsOn && section({ title: "What it reads" }, table(columns, object.dependsOn, none)),
    object.partitionOf && section({ title: "A partition of" }, table(columns, [object.partitionOf], none)),
    object.partitions.nodes.length > 0 && section({ title: "Partitions" }, pagedTable(columns, partitions, none)),
  ];
}
