import { readFileSync } from "node:fs";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { parse } from "graphql";

/** @typedef {{ id: string, name: string, path: string[] }} Table */
/** @typedef {{ name: string, inherited: boolean | null, policy: { id: string } | null }} EffectivePolicy */
/** @typedef {{ effectivePolicies: EffectivePolicy[] | null } | null} Governance */

/** @type {Table[]} */
const tables = [
  { id: "1", name: "orders", path: ["lake", "sales", "orders"] },
  { id: "2", name: "customers", path: ["lake", "sales", "customers"] },
  { id: "3", name: "salaries", path: ["lake", "hr", "salaries"] },
  // Precept has no record of this one, and it inherits from its catalog all the same.
  { id: "4", name: "returns", path: ["lake", "sales", "returns"] },
];

/** @param {string} id */
const find = (id) => tables.find((table) => table.id === id);

/**
 * Returns the catalog subgraph. It never calls Precept, and holds no token.
 * @param {string} metalake the metalake that governs its tables
 */
export function catalogSchema(metalake) {
  const typeDefs = parse(readFileSync(new URL("catalog.graphql", import.meta.url), "utf8"));
  const resolvers = {
    Query: {
      tables: () => tables,
      /** @type {(root: unknown, args: { id: string }) => Table | undefined} */
      table: (_, { id }) => find(id),
    },
    Table: {
      /** @param {{ id: string, governance?: Governance }} reference the key, and what `@requires` asked for */
      __resolveReference: ({ id, governance }) => {
        const table = find(id);
        return table && { ...table, effectivePolicies: governance?.effectivePolicies };
      },
      /** @param {Table} table */
      governance: ({ path }) => ({ metalake, kind: "TABLE", path }),
    },
  };
  return buildSubgraphSchema({ typeDefs, resolvers });
}
