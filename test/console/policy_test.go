package console

import (
	"encoding/json"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const stored = "version content { supportedObjectTypes rules properties }"

func TestSavingAnUneditedPolicyChangesNothing(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	audience := M{"users": "ann", "groups": []string{"cn=a,ou=b", "public"}, "condition": `"x" in user.groups`}
	test := M{"attribute": "level", "operator": "REGEX", "value": "", "condition": "true"}
	contents := M{
		"custom": M{"supportedObjectTypes": []string{"TOPIC", "CATALOG"}, "properties": M{"a": "1", "b": "two\r\nlines"}, "customRules": json.RawMessage(
			`{"big": 12345678901234567890123, "exact": 1.10, "text": "30", "plain": "a b", "": "", "__proto__": {"n": [1e400, null]}}`)},
		"rowFilter":  M{"tables": []string{"a*", "b?"}, "filters": []M{{"audience": audience, "expression": "id > 1"}, {"audience": M{"groups": "all"}}}},
		"columnMask": M{"columns": "e*", "masks": []M{{"audience": audience, "maskType": "CUSTOM", "expression": "upper({col})"}, {"audience": audience, "maskType": "NONE"}}},
		"accessControl": M{
			"enforcementMode": "MONITOR", "maxRows": 5, "requirements": M{"name": "r", "enabled": false, "test": test},
			"rowFilters":         []M{{"name": "f", "expression": "id > 1"}, {"name": "g", "when": test, "expression": "id > 2"}},
			"enforcementActions": []M{{"actionType": "MASK", "columns": "email"}, {"actionType": "NOTIFY", "message": "m"}, {"actionType": "LOG"}},
		},
		"icebergCompaction": M{"minDataFileMse": "9007199254740993", "rewriteOptions": M{"min-input-files": "2"}},
		"icebergEncryption": M{"enforcement": "DENY_CREATE", "allowedKeys": M{"provider": "kms", "keyId": "k"}},
	}
	v := signIn(t, admin)
	for member, content := range contents {
		admin.CreatePolicy(member, M{"content": M{member: content}, "priority": -3, "comment": "one\r\ntwo"})
		before := admin.Policy(member, stored).Raw
		v.open("policies", member)
		v.Click("Save changes")
		v.See("Saved " + member)
		harness.Equal(t, admin.Policy(member, stored).Raw, before)
	}
}

func TestEveryTypeCanBeCreated(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	v := signIn(t, admin)
	for policyType, c := range map[string]struct {
		fields     []string
		path, want string
	}{
		"Row filter":         {[]string{"Groups", "eu, us", "Filter", "id > 1"}, "filters.0.audience.groups.1", "us"},
		"Column mask":        {[]string{"Columns", "e*", "Groups", "public"}, "masks.0.maskType", "REDACT"},
		"Access control":     {[]string{"Most rows in one read", "7"}, "maxRows", "7"},
		"Iceberg compaction": {[]string{"Most partitions in one job", "9"}, "max-partition-num", "9"},
		"Iceberg encryption": {[]string{"Provider", "kms", "Key ID", "k"}, "allowedKeys.0.keyId", "k"},
	} {
		v.open("policies", "?new=1")
		v.Fill("Policy name", policyType)
		v.Choose("Policy type", policyType)
		for i := 0; i < len(c.fields); i += 2 {
			v.Fill(c.fields[i], c.fields[i+1])
		}
		v.Click("Create policy")
		v.See("Created " + policyType)
		harness.Equal(t, admin.Policy(policyType, stored).Get("content.rules."+c.path).String(), c.want)
	}
}

func TestARefusedEditKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("p")
	v := signIn(t, admin)
	v.open("policies", "p")
	v.Fill("Comment", "mine")
	admin.Mutate("updatePolicy", M{"name": "p", "comment": "theirs"})
	v.Click("Save changes")
	harness.Holds(t, v.Text("[role=alert]"), "version")
	harness.Equal(t, v.Value("Comment"), "mine")
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "theirs"}`)
}

func TestVersionsShowDifferencesAndRollBack(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("p", harness.Filter("@public", "id > 1"))
	admin.Mutate("updatePolicy", M{"name": "p", "content": harness.Filter("@public", "id > 2")["content"], "reason": "tighter"})
	v := signIn(t, admin)
	v.open("policies", "p", "versions")
	v.See("tighter")
	v.hasRows("main section:first-child", `rules.filters[0].expression | "id > 1" | "id > 2"`)
	v.Click("Roll back to version 1")
	v.hasRows("dialog", `rules.filters[0].expression | "id > 2" | "id > 1"`)
	v.confirm("Roll back")
	v.See("Version 3")
	harness.Equal(t, admin.Policy("p", stored).Get("content.rules.filters.0.expression").String(), "id > 1")
}

func TestASearchIsKeptInTheURL(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("alpha")
	admin.CreatePolicy("beta")
	v := signIn(t, admin)
	v.open("policies")
	v.Fill("Search policies", "ET")
	v.Gone("alpha")
	v.Reload()
	v.See("beta")
	harness.Equal(t, len(v.Rows()), 1)
	v.Choose("Status", "Disabled")
	v.See("No policy matches.")
}
