# Run `go generate ./...` after changing this file or the schema.
schema:
  - schema/*.graphqls
  - graph/federation.graphqls

exec:
  layout: follow-schema
  dir: graph
  package: graph

model:
  filename: graph/models.generated.go
  package: graph

struct_tag: json
omit_complexity: true
omit_getters: true
omit_root_models: true
omit_gqlgen_version_in_file_notice: true
skip_mod_tidy: true
skip_validation: true

# resolvers.Guard enforces the rules, on the parent of every field.
directives:
  rule: { skip_runtime: true }
  key: { skip_runtime: true }
  tag: { skip_runtime: true }
  cost: { skip_runtime: true }
  listSize: { skip_runtime: true }
  link: { skip_runtime: true }

# A type is bound to the Go type of the same name in one of these packages, unless it is listed below.
autobind:
  - github.com/precept-gql/precept/internal/query
  - github.com/precept-gql/precept/internal/govern

models:
  JSON: { model: github.com/precept-gql/precept/graph/scalar.JSON }
  DateTime: { model: github.com/precept-gql/precept/graph/scalar.DateTime }
  BigInt: { model: github.com/precept-gql/precept/graph/scalar.BigInt }
  ID: { model: [github.com/99designs/gqlgen/graphql.ID, github.com/precept-gql/precept/graph/scalar.ID] }
  _Any: { model: github.com/99designs/gqlgen/graphql.Any }
  _Entity: { model: github.com/precept-gql/precept/internal/query.Guarded }
  _Service: { model: github.com/99designs/gqlgen/plugin/federation/fedruntime.Service }

  GovernanceCaller: { model: github.com/precept-gql/precept/internal/catalog.Caller }
  MetadataAudit: { model: github.com/precept-gql/precept/internal/catalog.Audit }
  MetadataPageInfo: { model: github.com/precept-gql/precept/internal/query.PageInfo }
  MetadataDeletionPayload: { model: github.com/precept-gql/precept/internal/govern.Deletion }
  ApplyPolicyBundlePayload: { model: github.com/precept-gql/precept/internal/govern.Plan, fields: { items: { resolver: true }, warnings: { resolver: true } } }
  OffboardMetalakeUserPayload: { model: github.com/precept-gql/precept/internal/govern.Offboarding, fields: { items: { resolver: true } } }
  GovernanceFindingKind: { model: github.com/precept-gql/precept/internal/access/findings.Kind }
  MetalakePayload: { model: github.com/precept-gql/precept/internal/govern.Result, fields: { metalake: { resolver: true } } }

  PolicyType: { model: github.com/precept-gql/precept/internal/catalog.PolicyType }
  PolicyContent: { model: github.com/precept-gql/precept/internal/catalog.Content }
  PolicyContentInput: { model: github.com/precept-gql/precept/internal/catalog.PolicyContent }
  CustomPolicyContent: { model: github.com/precept-gql/precept/internal/catalog.CustomContent, fields: { customRulesText: { fieldName: RulesText } } }
  CustomPolicyContentInput: { model: github.com/precept-gql/precept/internal/catalog.CustomContent }
  UpdatePolicyInput: { fields: { comment: { omittable: true } } }
  PolicyPayload: { model: github.com/precept-gql/precept/internal/govern.Result }
  PoliciesPayload: { model: github.com/precept-gql/precept/internal/govern.Result }
  DeletePolicyPayload: { model: github.com/precept-gql/precept/internal/govern.Deletion }
  PolicySourceKind: { model: github.com/precept-gql/precept/internal/catalog.SourceKind }

  MetadataObject: { model: github.com/precept-gql/precept/internal/query.Object, fields: { effectivePolicies: { resolver: true } } }
  MetadataObjectType: { model: github.com/precept-gql/precept/internal/catalog.ObjectType }
  MetadataObjectRef: { model: github.com/precept-gql/precept/internal/catalog.Ref }
  MetadataObjectFilter: { model: github.com/precept-gql/precept/internal/query.ObjectFilter }
  MetadataObjectOrder: { model: github.com/precept-gql/precept/internal/query.ObjectOrder }
  MetadataObjectPayload: { model: github.com/precept-gql/precept/internal/govern.Result }
  ProtectedObject: { model: github.com/precept-gql/precept/internal/catalog.Ref }
  MetadataOrigin: { model: github.com/precept-gql/precept/internal/catalog.Origin }
  SyncMetadataObjectsPayload: { model: github.com/precept-gql/precept/internal/govern.SyncOutcome, fields: { items: { resolver: true } } }
  RegisterMetadataObjectsPayload: { model: github.com/precept-gql/precept/internal/govern.Registration }
  ObjectOperation: { model: github.com/precept-gql/precept/authz.Action }

  MetalakeRole: { model: github.com/precept-gql/precept/internal/query.Role }
  MetalakeRolePayload: { model: github.com/precept-gql/precept/internal/govern.Result }
  MetalakeUser: { model: github.com/precept-gql/precept/internal/query.User }
  MetalakeUserPayload: { model: github.com/precept-gql/precept/internal/govern.UserResult }
  MetalakePrincipal: { model: github.com/precept-gql/precept/internal/catalog.Principal }
  MetalakePrincipalInput: { model: github.com/precept-gql/precept/internal/catalog.Principal }
  MetalakePrincipalType: { model: github.com/precept-gql/precept/internal/catalog.PrincipalType }
  MetalakePrivilege: { model: github.com/precept-gql/precept/internal/catalog.Privilege }
  Securable: { model: github.com/precept-gql/precept/internal/catalog.Securable }
  SecurableType: { model: github.com/precept-gql/precept/internal/catalog.SecurableType }
  PrivilegeEffect: { model: github.com/precept-gql/precept/internal/catalog.Effect }
  SetSecurableOwnerPayload: { model: github.com/precept-gql/precept/internal/govern.Ownership }

  MetadataTag: { model: github.com/precept-gql/precept/internal/query.Tag }
  MetadataTagPayload: { model: github.com/precept-gql/precept/internal/govern.Result }
  ViewSecurityMode: { model: github.com/precept-gql/precept/internal/catalog.SecurityMode }
  UpdateMetadataTagInput: { fields: { comment: { omittable: true } } }

  IcebergCompactionContent: { model: github.com/precept-gql/precept/internal/catalog.CompactionContent }
  IcebergCompactionContentInput: { model: github.com/precept-gql/precept/internal/catalog.CompactionContent }
  IcebergEncryptionContent: { model: github.com/precept-gql/precept/internal/catalog.EncryptionContent }
  IcebergEncryptionContentInput: { model: github.com/precept-gql/precept/internal/catalog.EncryptionContent }
  EncryptionEnforcement: { model: github.com/precept-gql/precept/internal/catalog.EncryptionEnforcement }
  KmsKey: { model: github.com/precept-gql/precept/internal/catalog.KmsKey }
  KmsKeyInput: { model: github.com/precept-gql/precept/internal/catalog.KmsKey }
  IcebergEncryptionCheck: { model: github.com/precept-gql/precept/internal/query.EncryptionCheck }

  RowFilterContent: { model: github.com/precept-gql/precept/internal/catalog.RowFilterContent }
  RowFilterContentInput: { model: github.com/precept-gql/precept/internal/catalog.RowFilterContent }
  RowFilterRule: { model: github.com/precept-gql/precept/internal/catalog.RowFilterRule }
  RowFilterRuleInput: { model: github.com/precept-gql/precept/internal/catalog.RowFilterRule }
  RuleAudience: { model: github.com/precept-gql/precept/internal/catalog.Audience }
  RuleAudienceInput: { model: github.com/precept-gql/precept/internal/catalog.Audience }
  ColumnMaskContent: { model: github.com/precept-gql/precept/internal/catalog.ColumnMaskContent }
  ColumnMaskContentInput: { model: github.com/precept-gql/precept/internal/catalog.ColumnMaskContent }
  ColumnMaskRule: { model: github.com/precept-gql/precept/internal/catalog.ColumnMaskRule }
  ColumnMaskRuleInput: { model: github.com/precept-gql/precept/internal/catalog.ColumnMaskRule }
  AccessControlContent: { model: github.com/precept-gql/precept/internal/catalog.AccessControlContent }
  AccessControlContentInput: { model: github.com/precept-gql/precept/internal/catalog.AccessControlContent }
  AccessRequirement: { model: github.com/precept-gql/precept/internal/catalog.AccessRequirement }
  AccessRequirementInput: { model: github.com/precept-gql/precept/internal/catalog.AccessRequirement }
  AccessFilter: { model: github.com/precept-gql/precept/internal/catalog.AccessFilter }
  AccessFilterInput: { model: github.com/precept-gql/precept/internal/catalog.AccessFilter }
  SubjectTest: { model: github.com/precept-gql/precept/internal/catalog.SubjectTest }
  SubjectTestInput: { model: github.com/precept-gql/precept/internal/catalog.SubjectTest }
  EnforcementAction: { model: github.com/precept-gql/precept/internal/catalog.EnforcementAction }
  EnforcementActionInput: { model: github.com/precept-gql/precept/internal/catalog.EnforcementAction }
  ColumnMaskType: { model: github.com/precept-gql/precept/internal/catalog.MaskType }
  EnforcementMode: { model: github.com/precept-gql/precept/internal/catalog.EnforcementMode }
  EnforcementActionType: { model: github.com/precept-gql/precept/internal/catalog.ActionType }
  AttributeOperator: { model: github.com/precept-gql/precept/internal/catalog.Operator }

  BundleListMode: { model: github.com/precept-gql/precept/internal/formats/bundle.ListMode }
  SqlDialect: { model: github.com/precept-gql/precept/internal/access/sql.Dialect }
  TagMatchType: { model: github.com/precept-gql/precept/internal/access/enforce.MatchType }
  EvaluationOutcome: { model: github.com/precept-gql/precept/internal/access/enforce.Outcome }
  AccessLogEntry: { model: github.com/precept-gql/precept/internal/access/accesslog.Entry }

  ChangedItem: { model: github.com/precept-gql/precept/internal/query.ChangedItem }
  ChangeAction: { model: github.com/precept-gql/precept/internal/catalog.ChangeAction }
  ChangedKind: { model: github.com/precept-gql/precept/internal/catalog.ChangedKind }
