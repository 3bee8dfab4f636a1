package scenario

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestCompactionDerivesItsRulesAndRefusesBadNumbers(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	content := func(members M) M { return M{"content": M{"icebergCompaction": members}} }
	admin.CreatePolicy("c", content(M{"minDataFileMse": "9007199254740993", "rewriteOptions": M{"min-input-files": "5"}}))
	is(t, admin.Policy("c", "content { rules }").Get("content.rules"), `{
		"minDataFileMse": 9007199254740993, "minDeleteFileNumber": 1, "dataFileMseWeight": 1, "deleteFileNumberWeight": 100, "max-partition-num": 50,
		"trigger-expr": "custom-data-file-mse >= minDataFileMse || custom-delete-file-number >= minDeleteFileNumber",
		"score-expr": "custom-data-file-mse * dataFileMseWeight + custom-delete-file-number * deleteFileNumberWeight",
		"job.options.min-input-files": "5"}`)
	admin.Refused(badInput, "dataFileMseWeight is -1").CreatePolicy("d", content(M{"dataFileMseWeight": -1}))
	admin.Refused(badInput, "blank").CreatePolicy("d", content(M{"rewriteOptions": M{"a": " "}}))
	admin.Refused(badInput, "never changes").Mutate("updatePolicy", M{"name": "c", "content": M{"custom": M{"supportedObjectTypes": "TABLE"}}})
}

func TestEncryptionPolicyJudgesNewTablesWithoutShowingItself(t *testing.T) {
	t.Parallel()
	key, other := M{"provider": "aws-kms", "keyId": "k1"}, M{"provider": "aws-kms", "keyId": "k2"}
	admin := newLake(t)
	content := func(members M) M { return M{"content": M{"icebergEncryption": members}} }
	admin.Refused(badInput, "allowedKeys").CreatePolicy("secret", content(M{}))
	admin.Refused(badInput, "twice").CreatePolicy("secret", content(M{"allowedKeys": []M{key, key}}))
	admin.CreatePolicy("secret", content(M{"allowedKeys": key, "required": false, "enforcement": "DENY_CREATE"}))
	admin.Attach(lake, "secret")
	admin.Allow("ann", lake, "USE_CATALOG", "USE_SCHEMA", "CREATE_TABLE")
	const check = `query($m: String!, $k: KmsKeyInput) { icebergEncryptionCheck(metalake: $m, table: "lake.sales.t", key: $k) { allowed compliant reason policy { name } } }`
	ann := admin.As("ann")

	is(t, admin.Query(check, nil), `{"allowed": true, "compliant": true, "reason": null, "policy": {"name": "secret"}}`)
	is(t, ann.Query(check, M{"k": other}), `{"allowed": false, "compliant": false, "policy": null,
		"reason": "table lake.sales.t has the key \"k2\" of aws-kms, which an encryption policy does not allow"}`)
	is(t, admin.As("bob").Query(check, nil), "null")

	ann.Refused(catalog.PolicyViolation, "an encryption policy").RegisterObjects(ref("TABLE lake.sales.t", M{"iceberg": M{"encryptionKey": other}}))
	ann.RegisterObjects(ref("TABLE lake.sales.t", M{"iceberg": M{"encryptionKey": key}}))

	admin.Give("TABLE lake.sales.t", "bob")
	admin.Detach(lake, "secret")
	admin.Attach("TABLE lake.sales.t", "secret")
	is(t, ann.Query(check, M{"k": other}), `{"allowed": true, "compliant": true, "reason": null, "policy": null}`)
	admin.Attach(lake, "secret")
	admin.RegisterObjects(ref(orders, M{"iceberg": M{"encryptionKey": other}}))
}
