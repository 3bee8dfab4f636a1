package guard

import (
	"maps"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// This file is all that a new field may need: something to find, and arguments that find it.

// secret is in every name and text that only the owner may read.
const secret = "secret"

const (
	lake      = "walked"
	emptyLake = "secret_empty"
	table     = "TABLE secret_lake.sales.orders"
	column    = "COLUMN secret_lake.sales.orders.secret_id"
	view      = "VIEW secret_lake.sales.recent"
	insider   = "insider"

	// A decision repeats the name that it was asked about. In capitals, that is told from the registered one.
	askedTable = "SECRET_LAKE.SALES.ORDERS"

	// A query must spell a table as it is registered, so this one is secret in all but its name.
	queriedTable = "TABLE shop.sales.orders"
	askedSQL     = "SELECT * FROM orders"
)

// furnish gives every field of the schema a value somewhere, and returns the owner.
func furnish(t *testing.T, server *harness.Server) *harness.Caller {
	t.Helper()
	owner := server.Caller(t, lake, harness.Admin)
	owner.Mutate("createMetalake", harness.M{"name": lake, "comment": "Any member may read this."})
	owner.Mutate("createMetalake", harness.M{"name": emptyLake})

	owner.RegisterObjects(harness.Ref(table, harness.M{"comment": "secret orders"}, harness.Columns("secret_id bigint")))
	owner.CreatePolicy("secret_policy")
	owner.Mutate("updatePolicy", harness.M{"name": "secret_policy", "comment": "secret rules", "reason": "secret reason"})
	owner.CreatePolicy("secret_spare")
	owner.Attach("CATALOG secret_lake", "secret_policy")
	owner.RegisterObjects(harness.Ref(view, harness.M{"securityMode": "DEFINER"}))

	key := harness.M{"provider": "secret_service", "keyId": "secret_key"}
	owner.CreatePolicy("secret_compaction", harness.M{"content": harness.M{"icebergCompaction": harness.M{}}})
	owner.CreatePolicy("secret_encryption", harness.M{"content": harness.M{"icebergEncryption": harness.M{"allowedKeys": []harness.M{key}}}})
	owner.Attach("SCHEMA secret_lake.sales", "secret_encryption")

	owner.Mutate("createMetadataTag", harness.M{"name": "secret_tag", "comment": "secret label"})
	owner.Tag(table, "secret_tag=secret_value")
	owner.AttachToTag("secret_tag=secret_value", "secret_policy")

	owner.Mutate("createMetalakeRole", harness.M{"name": "secret_role", "comment": "secret readers"})
	owner.Mutate("grantPrivileges", harness.M{"role": "secret_role", "grants": grants("SELECT_TABLE")})
	owner.Mutate("assignMetalakeRole", harness.M{"role": "secret_role", "membersToAdd": members("@secret_group"), "expiresAt": "2999-01-01T00:00:00Z"})
	owner.Mutate("setMetalakeUser", harness.M{"name": "reader", "groups": []string{"secret_group"}})

	owner.Mutate("createMetalakeRole", harness.M{"name": "without_grants"})
	owner.Mutate("assignMetalakeRole", harness.M{"role": "without_grants", "membersToAdd": members(insider)})

	owner.Mutate("syncMetadataObjects", harness.M{"catalog": "secret_lake", "last": true, "objects": []harness.M{
		{"type": "TABLE", "path": []string{"sales", "part"}, "identity": "secret_identity", "digest": "secret_digest", "partitionOf": "secret_lake.sales.orders"},
		{"type": "VIEW", "path": []string{"sales", "recent"}, "dependsOn": "secret_lake.sales.orders"},
	}})

	furnishEnforcement(owner)
	return owner
}

// furnishEnforcement restricts the table in each way, for everyone, and has one violation logged.
func furnishEnforcement(owner *harness.Caller) {
	everyone := harness.M{"groups": "public", "condition": `user.name != "secret" && now < timestamp("2999-01-01T00:00:00Z")`}
	owner.Mutate("createMetadataTag", harness.M{"name": "secret_guard"})
	owner.Tag(column, "secret_guard")
	owner.Enforce("secret_mask", "TAG secret_guard", harness.Mask("@public", "CUSTOM", harness.M{
		"masks": harness.M{"audience": everyone, "maskType": "CUSTOM", "expression": "{col} % 10"},
	}))
	owner.Enforce("secret_filter", table, harness.Filter("@public", "secret_id > 0"))

	cleared := harness.M{"attribute": "secret_level", "value": "secret", "condition": `operation != "secret"`}
	owner.Enforce("secret_control", table, harness.Control(harness.M{
		"requirements":       harness.M{"name": "secret_purpose", "test": harness.M{"condition": "!has(context.resale)"}},
		"rowFilters":         harness.M{"name": "secret_rows", "when": cleared, "expression": "secret_id < 100"},
		"enforcementActions": []harness.M{{"actionType": "LOG"}, {"actionType": "NOTIFY", "message": "secret notice"}, {"actionType": "MASK", "columns": "secret_id"}},
		"maxRows":            10,
	}))
	owner.RegisterObjects(harness.Ref(queriedTable, harness.Columns("secret_id bigint")))
	owner.Attach(queriedTable, "secret_mask", "secret_filter", "secret_control")
	owner.Enforce("secret_typo", queriedTable, harness.Filter("nobody", "secret_di > 0"))
	owner.Ask("dataAccess", harness.M{"table": askedTable}, "allowed")
}

// questions asks one thing about the caller, in a context that a policy denies, and about someone else.
func questions(question harness.M) []harness.M {
	each := []harness.M{{}, {"context": harness.M{"resale": true}}, {"subject": harness.M{"user": harness.Admin}}}
	for _, one := range each {
		maps.Copy(one, question)
	}
	return inputs(each...)
}

// usual are the values of arguments that mean the same on every field. A small page keeps a deep selection cheap.
var usual = harness.M{"metalake": lake, "first": 2}

// samples are the further arguments of each field. A root field is walked once with each, and any other with its first.
// Each sample of a mutation must change something when the owner sends it to a metalake that was just furnished.
var samples = map[string][]harness.M{
	"Subscription.metalakeChanged": {{"afterRevision": 1}, {"afterRevision": 3}},

	"Query.metalake": {{"name": lake}},
	"Query.policy": {
		{"name": "secret_policy"}, {"name": "secret_compaction"}, {"name": "secret_encryption"},
		{"name": "secret_mask"}, {"name": "secret_filter"}, {"name": "secret_control"},
	},
	"Query.metadataObject": {
		harness.Ref(table), harness.Ref(column), harness.Ref(view), harness.Ref("TABLE secret_lake.sales.unregistered"), harness.Ref("TABLE secret_lake.sales.part"),
	},
	"Query.metadataObjects": {
		nil,
		{"filter": harness.M{"search": "secret", "types": []string{"CATALOG", "COLUMN"}}},
		{"filter": harness.M{"policyTypes": []string{"CUSTOM"}, "under": harness.Ref("CATALOG secret_lake")}},
	},
	"Query.icebergEncryptionCheck": {{"table": "secret_lake.sales.unregistered"}},

	"Query.dataAccess": append(questions(harness.M{"table": askedTable}), inputs(harness.M{"table": askedTable, "probe": true})...),
	"Query.accessDecisions": questions(harness.M{"requests": []harness.M{
		{"operation": "READ", "object": harness.Ref("TABLE " + askedTable)},
		{"operation": "RENAME", "object": harness.Ref("COLUMN " + askedTable + ".SECRET_ID")},
	}}),
	"Query.groupedAccess": inputs(
		harness.M{"tables": []string{askedTable, "SHOP.SALES.ORDERS"}, "dialect": "TRINO", "subjects": harness.M{"user": harness.Admin}},
		harness.M{"tables": []string{"SECRET_LAKE.SALES.PART"}, "subjects": harness.M{"user": harness.Admin}},
	),
	"Query.accessReview": inputs(
		harness.M{"object": harness.Ref("TABLE " + askedTable)},
		harness.M{"user": harness.Admin},
		harness.M{"user": insider},
	),
	"Query.rewriteQuery": questions(harness.M{"sql": askedSQL, "defaultCatalog": "shop", "defaultSchema": "sales"}),

	"Query.simulatePolicyChange": inputs(
		harness.M{"name": "secret_filter", "delete": true, "subjects": harness.M{"user": harness.Admin}},
		harness.M{"name": "another", "content": harness.Custom, "attachTo": harness.Ref(table)},
	),

	"MetadataObjectConnection.facets":       {{"by": "OWNER"}},
	"Metalake.changes":                      {{"first": 8}},
	"Metalake.findings":                     {{"kinds": "UNKNOWN_COLUMN"}},
	"Metalake.role":                         {{"name": "secret_role"}},
	"Metalake.tag":                          {{"name": "secret_tag"}},
	"Metalake.user":                         {{"name": "reader"}},
	"MetadataObject.effectivePolicy":        {{"name": "secret_policy"}},
	"MetadataObject.effectivePoliciesWhere": {{"filter": harness.M{"enabled": true}}},

	"Mutation.createMetalake": {{"input": harness.M{"name": "another"}}},
	"Mutation.deleteMetalake": {{"input": harness.M{"name": emptyLake}}},

	"Mutation.registerMetadataObjects": inputs(
		harness.M{"objects": []harness.M{harness.Ref("CATALOG another")}},
		harness.M{"objects": []harness.M{harness.Ref("TOPIC secret_lake.sales.another")}},
		harness.M{"objects": []harness.M{harness.Ref(table, harness.M{"comment": "another"})}},
		harness.M{"objects": []harness.M{harness.Ref(view, harness.M{"securityMode": "INVOKER"})}},
		harness.M{"objects": []harness.M{harness.Ref("TABLE secret_lake.sales.another", harness.M{"iceberg": harness.M{}})}},
	),
	"Mutation.syncMetadataObjects": inputs(harness.M{"catalog": "secret_lake", "objects": harness.M{"type": "SCHEMA", "path": "another"}}),
	"Mutation.renameMetadataObject": inputs(
		harness.M{"object": harness.Ref("CATALOG secret_lake"), "newFullName": "another"},
		harness.M{"object": harness.Ref(table), "newFullName": "secret_lake.sales.another"},
		harness.M{"object": harness.Ref(column), "newFullName": "secret_lake.sales.orders.another"},
	),
	"Mutation.dropMetadataObject": inputs(
		harness.M{"object": harness.Ref("CATALOG secret_lake"), "cascade": true},
		harness.M{"object": harness.Ref(table)},
		harness.M{"object": harness.Ref(column)},
	),

	"Mutation.createPolicy":       inputs(harness.M{"name": "another", "content": harness.Custom}),
	"Mutation.updatePolicy":       inputs(harness.M{"name": "secret_policy", "priority": 1}),
	"Mutation.setPoliciesEnabled": inputs(harness.M{"names": []string{"secret_policy"}, "enabled": false}),
	"Mutation.rollbackPolicy":     inputs(harness.M{"name": "secret_policy", "toVersion": 1}),
	"Mutation.applyPolicyBundle": inputs(
		harness.M{"bundle": harness.M{"version": 1}, "prune": true},
		harness.M{"bundle": harness.M{"version": 1, "policies": []harness.M{{"name": "another", "content": harness.M{"icebergCompaction": harness.M{}}}}}},
		harness.M{"bundle": harness.M{"version": 1, "tags": []harness.M{{"name": "another"}}}},
		harness.M{"bundle": harness.M{"version": 1, "roles": []harness.M{{"name": "another"}}}},
	),
	"Mutation.deletePolicy": inputs(harness.M{"name": "secret_policy"}),
	"Mutation.associatePolicies": inputs(
		harness.M{"object": harness.Ref(table), "policiesToAdd": []string{"secret_spare"}},
		harness.M{"object": harness.Ref("CATALOG secret_lake"), "policiesToRemove": []string{"secret_policy"}},
	),

	"Mutation.createMetadataTag": inputs(harness.M{"name": "another"}),
	"Mutation.updateMetadataTag": inputs(harness.M{"name": "secret_tag", "newName": "another"}),
	"Mutation.deleteMetadataTag": inputs(harness.M{"name": "secret_tag"}),
	"Mutation.associateMetadataTags": inputs(
		harness.M{"object": harness.Ref(column), "tagsToAdd": []harness.M{{"name": "secret_tag"}}},
		harness.M{"object": harness.Ref(table), "tagsToRemove": []string{"secret_tag"}},
	),
	"Mutation.tagMetadataObjects": inputs(harness.M{"objects": harness.Ref(column), "tagsToAdd": harness.M{"name": "secret_tag"}}),
	"Mutation.associateTagPolicies": inputs(
		harness.M{"tag": "secret_tag", "policiesToAdd": []string{"secret_spare"}},
		harness.M{"tag": "secret_tag", "value": "secret_value", "policiesToRemove": []string{"secret_policy"}},
	),

	"Mutation.createMetalakeRole": inputs(harness.M{"name": "another"}),
	"Mutation.deleteMetalakeRole": inputs(harness.M{"name": "secret_role"}, harness.M{"name": "without_grants"}),
	"Mutation.assignMetalakeRole": inputs(
		harness.M{"role": "secret_role", "membersToAdd": members(insider)},
		harness.M{"role": "without_grants", "membersToAdd": members("@public")},
	),
	"Mutation.grantPrivileges":      inputs(harness.M{"role": "without_grants", "grants": grants("MODIFY_TABLE")}),
	"Mutation.revokePrivileges":     inputs(harness.M{"role": "secret_role", "grants": grants("SELECT_TABLE")}),
	"Mutation.setMetalakeUser":      inputs(harness.M{"name": insider, "groups": []string{"secret_group"}}),
	"Mutation.offboardMetalakeUser": inputs(harness.M{"name": "reader", "newOwner": harness.Principal(insider)}),
	"Mutation.setSecurableOwner": inputs(
		gift("METALAKE"), gift(table), gift("POLICY secret_policy"), gift("TAG secret_tag"), gift("ROLE secret_role"), gift("ROLE without_grants"),
	),
}

// entities select, as the owner, an entity of each type. The representations are made from its keys.
var entities = map[string]func(owner *harness.Caller, key string) string{
	"Metalake":       func(owner *harness.Caller, key string) string { return owner.Lake(key).Raw },
	"MetadataObject": func(owner *harness.Caller, key string) string { return owner.Object(table, key).Raw },
	"MetadataTag": func(owner *harness.Caller, key string) string {
		return owner.Lake(`tag(name: "secret_tag") {` + key + "}").Get("tag").Raw
	},
	"MetalakeRole": func(owner *harness.Caller, key string) string {
		return owner.Lake(`role(name: "secret_role") {` + key + "}").Get("role").Raw
	},
	"Policy": func(owner *harness.Caller, key string) string { return owner.Policy("secret_policy", key).Raw },
}

func inputs(each ...harness.M) []harness.M {
	arguments := make([]harness.M, len(each))
	for i, given := range each {
		input := harness.M{"metalake": lake}
		maps.Copy(input, given)
		arguments[i] = harness.M{"input": input}
	}
	return arguments
}

func grants(privilege string) []harness.M {
	return []harness.M{{"on": harness.Securable(table), "privileges": []string{privilege}}}
}

func members(member string) []harness.M { return []harness.M{harness.Principal(member)} }

func gift(target string) harness.M {
	return harness.M{"securable": harness.Securable(target), "owner": harness.Principal(insider)}
}
