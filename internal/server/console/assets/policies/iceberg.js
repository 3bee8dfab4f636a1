import { choice, integer, line, record, toggle } from "../ui/fields.js";
import { members, repeated } from "../ui/repeated.js";

const numbers = {
  minDataFileMse: "Compact from this mean squared error of file sizes",
  minDeleteFileNumber: "Compact from this number of delete files",
  dataFileMseWeight: "Weight of the error in the score",
  deleteFileNumberWeight: "Weight of delete files in the score",
  maxPartitionNum: "Most partitions in one job",
};

/** @typedef {Record<keyof typeof numbers, string> & {rewriteOptions: JsonObject}} Compaction */
/** @typedef {{required: boolean, allowedKeys: {provider: string, keyId: string}[], enforcement: string}} Encryption */

export const icebergFields = `
  ... on IcebergCompactionContent { ${Object.keys(numbers).join(" ")} rewriteOptions }
  ... on IcebergEncryptionContent { required allowedKeys { provider keyId } enforcement }`;

/** @param {Partial<Compaction>} content */
export function compaction(content) {
  const keys = /** @type {(keyof typeof numbers)[]} */ (Object.keys(numbers));
  const naming = { label: "Rewrite options", noun: "option", key: "Option name", value: "Option value" };
  return {
    ...Object.fromEntries(keys.map((key) => [key, integer(numbers[key], content[key], { placeholder: "Default" })])),
    rewriteOptions: members(naming, content.rewriteOptions ?? {}),
  };
}

/** @param {Partial<Encryption>} content */
export function encryption({ required = true, allowedKeys, enforcement }) {
  const keys = repeated({ label: "Allowed keys", noun: "key" }, allowedKeys ?? [undefined], (key) =>
    record("row", {
      provider: line("Provider", key?.provider ?? "", { placeholder: "aws-kms" }),
      keyId: line("Key ID", key?.keyId ?? ""),
    }),
  );
  return {
    required: toggle("A new table must have a key", required),
    enforcement: choice("A table that does not comply", { REPORT: "Is created, with a warning", DENY_CREATE: "Is refused" }, enforcement),
    allowedKeys: { node: keys.node, get: () => keys.get().filter(({ provider, keyId }) => provider || keyId) },
  };
}
