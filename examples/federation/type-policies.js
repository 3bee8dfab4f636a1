/** @import { FieldMergeFunction, StoreObject, TypePolicies, TypePolicy } from "@apollo/client" */

/**
 * For a type without an `id`. It is stored inside its parent, whatever the application's
 * `dataIdFromObject` says, and queries that select different fields of it add up.
 * @type {TypePolicy}
 */
const partOfParent = { keyFields: false, merge: true };

/**
 * Takes the new list, and keeps what other queries selected of the items that are still in it.
 * @param {string} key the field that tells the items apart
 * @returns {FieldMergeFunction<readonly StoreObject[] | null>}
 */
function mergeBy(key) {
  return (existing, incoming, { mergeObjects }) => {
    const known = new Map(existing?.map((item) => [item[key], item]));
    return (
      incoming &&
      incoming.map((item) => {
        const before = item[key] === undefined ? undefined : known.get(item[key]);
        return before ? mergeObjects(before, item) : item;
      })
    );
  };
}

/**
 * Metalake, MetadataObject, Policy, MetadataTag and MetalakeRole keep Apollo's default key, `id`.
 * Their names, and so the federation keys, change with a rename and can pass to something new.
 * @type {TypePolicies}
 */
export const typePolicies = {
  MetadataObject: {
    fields: {
      effectivePolicies: { merge: mergeBy("name") },
      effectivePoliciesWhere: { merge: mergeBy("name") },
      effectiveTags: { merge: mergeBy("name") },
    },
  },
  Policy: { fields: { versions: { merge: mergeBy("version") } } },
  Metalake: { fields: { changes: { merge: mergeBy("revision") } } },

  // One policy is direct on one object and inherited on another, so neither its name nor its id is a key.
  EffectivePolicy: partOfParent,
  // Likewise, a tag's value and source differ from one object to the next.
  EffectiveTag: partOfParent,
  // Each metalake has its own record of a user.
  MetalakeUser: partOfParent,
  GovernanceCaller: partOfParent,
  MetadataAudit: partOfParent,
  MetadataOrigin: partOfParent,
  IcebergEncryptionCheck: partOfParent,
  // Every type of content takes this from the interface, through possibleTypes.
  PolicyContent: partOfParent,
  // A rule's name is a label, which other policies may use too.
  AccessRequirement: partOfParent,
  AccessFilter: partOfParent,
  RuleAudience: partOfParent,
  SubjectTest: partOfParent,
  // An answer holds for one subject and context, and not for the table as such.
  DataAccess: partOfParent,
  GroupedAccess: partOfParent,
  GroupedColumn: partOfParent,
  RewrittenQuery: partOfParent,
  PolicySimulation: partOfParent,
  // These tell of the past, under names that things had then.
  PolicyVersion: partOfParent,
  MetalakeChange: partOfParent,
  ChangedItem: partOfParent,

  // A user and a group may share a name. A new owner replaces the old one whole.
  MetalakePrincipal: { keyFields: false, merge: false },
  // So may a catalog, a policy, a tag and a role.
  Securable: { keyFields: false, merge: false },

  MetadataPageInfo: partOfParent,
  AccessLogConnection: partOfParent,
  AccessReviewConnection: partOfParent,
  GovernanceFindingConnection: partOfParent,
  ChangedItemConnection: partOfParent,
  MetadataObjectConnection: partOfParent,
  MetadataTagConnection: partOfParent,
  MetalakeChangeConnection: partOfParent,
  MetalakePrincipalConnection: partOfParent,
  MetalakeRoleConnection: partOfParent,
  MetalakeUserConnection: partOfParent,
  PolicyConnection: partOfParent,
  PrivilegeGrantConnection: partOfParent,
  SimulatedAccessConnection: partOfParent,
  SimulatedObjectConnection: partOfParent,
  TagAttachmentConnection: partOfParent,
};
