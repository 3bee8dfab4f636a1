package foreign_test

import "testing"

func TestGravitinoBodiesKeepTheirContentAndLeaveAttachmentsAlone(t *testing.T) {
	policies := converted(t, `[
{"name": "keep", "comment": "A week", "policyType": "custom", "content": {"customRules": {"bytes": 9007199254740993}, "supportedObjectTypes": ["table", "VIEW"]}},
{"name": "tidy", "policyType": "system_iceberg_compaction", "enabled": false, "content": {"minDataFileMse": 405323966463345, "maxPartitionNum": null, "rewriteOptions": {"a": "b"}}},
{"name": "lock", "policyType": "SYSTEM_ICEBERG_ENCRYPTION", "audit": {"creator": "ann"}, "inherited": null,
 "content": {"schemaVersion": 1, "enforcement": "deny-create", "allowedKeys": [{"provider": "kms", "keyId": "k1"}]}}]`, `4: policy "lock": audit has no use`)
	is(t, policies.Get("0"), `{Line: 2, name: keep, comment: A week, enabled: true, priority: 0, global: false,
 content: {custom: {customRules: {bytes: 9007199254740993}, properties: {}, supportedObjectTypes: [TABLE, VIEW]}}}`)
	is(t, policies.Get("1.[enabled,content.icebergCompaction.[minDataFileMse,maxPartitionNum,rewriteOptions]]"), `[false, [405323966463345, null, {a: b}]]`)
	is(t, policies.Get("2.content"), `{icebergEncryption: {required: true, enforcement: DENY_CREATE, allowedKeys: [{provider: kms, keyId: k1}]}}`)
}

func TestWhatGravitinoWouldRefuseIsRefusedByName(t *testing.T) {
	for body, want := range map[string]string{
		`policyType: system_other, content: {}`:                                                `policyType "system_other" has no counterpart`,
		`policyType: custom`:                                                                   "content is missing",
		`policyType: custom, content: {}`:                                                      "supportedObjectTypes is missing",
		`policyType: system_iceberg_compaction, content: {}, priority: 1`:                      `"priority" is unknown`,
		`policyType: system_iceberg_compaction, content: {maxPartitionNum: 1.5}`:               "maxPartitionNum must be a whole number",
		`policyType: system_iceberg_encryption, content: {}`:                                   "schemaVersion is missing",
		`policyType: system_iceberg_encryption, content: {schemaVersion: 2}`:                   "schemaVersion is 2",
		`policyType: system_iceberg_encryption, content: {schemaVersion: 1, enforcement: no}`:  "enforcement",
		`policyType: system_iceberg_encryption, content: {schemaVersion: 1, allowedKeyIds: a}`: `"allowedKeyIds" is unknown`,
	} {
		t.Run(want, func(t *testing.T) { remarked(t, convert(t, "{name: p, "+body+"}").Problems, want) })
	}
}
