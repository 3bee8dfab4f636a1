package harness

import (
	"encoding/json"
	"strings"
)

// The table that FillSample governs.
const sampleTable = "lake.sales:eu.customers"

// FillSample gives an empty metalake every kind of record. It ends with deletions, which leave tombstones.
func (c *Caller) FillSample() {
	c.t.Helper()
	const table = "TABLE " + sampleTable
	c.RegisterObjects(
		Ref(table, Columns("id bigint", "email varchar", "region varchar", "größe integer"), M{"comment": "<Kunden> \"EU\"\n\u2028🙂", "properties": M{"tier": "gold"}}),
		Ref("TABLE lake.sales:eu.secrets", Columns("key varchar")), Ref("TABLE lake.old.junk", Columns("a varchar")),
		Ref("VIEW lake.sales.totals", Columns("sum bigint"), M{"securityMode": "INVOKER"}), Ref(`TOPIC kafka.main."orders.v1"`),
		Ref("FILESET lake.sales.scans"), Ref("MODEL lake.sales.churn"), Ref("FUNCTION lake.sales.tax"))
	c.Rename("FILESET lake.sales.scans", "lake.sales.receipts")
	c.CreateTag("pii")
	c.CreateTag("stale")
	c.Tag("COLUMN "+sampleTable+".email", "pii=contact")
	c.Tag("SCHEMA lake.sales", "stale")

	c.Enforce("retention", "CATALOG lake")
	c.Mutate("updatePolicy", M{"name": "retention", "reason": "longer", "content": M{"custom": M{
		"supportedObjectTypes": "TABLE", "customRules": json.RawMessage(`{"days":9007199254740993,"ratio":1.10}`),
	}}})
	c.Enforce("compact", table, M{"content": M{"icebergCompaction": M{"minDeleteFileNumber": 3}}})
	c.Enforce("encrypt", "SCHEMA lake.sales", M{"content": M{"icebergEncryption": M{"allowedKeys": M{"provider": "vault", "keyId": "k1"}}}})
	c.Enforce("own_region", table, Filter("@analysts", "region = 'EU'"))
	c.Enforce("mask_contact", "TAG pii=contact", Mask("@analysts", "REDACT"))
	c.Enforce("watch", table, Control(M{"enforcementMode": "MONITOR", "requirements": M{"name": "cleared", "test": M{"attribute": "level", "value": "high"}}}, "LOG"))
	c.CreatePolicy("everywhere", Mask("@interns", "HASH"), M{"global": true, "enabled": false, "priority": 7})
	c.Enforce("withdrawn", table)

	c.Mutate("setMetalakeUser", M{"name": "ann", "groups": "analysts", "attributes": M{"level": "low"}})
	c.Mutate("createMetalakeRole", M{"name": "analyst"})
	c.Mutate("grantPrivileges", M{"role": "analyst", "grants": []M{
		{"on": Securable("CATALOG lake"), "privileges": []string{"USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE"}},
		{"on": Securable("TABLE lake.sales:eu.secrets"), "privileges": "SELECT_TABLE", "effect": "DENY"},
		{"on": Securable("POLICY retention"), "privileges": "VIEW_POLICY"},
	}})
	c.Mutate("assignMetalakeRole", M{"role": "analyst", "membersToAdd": []M{Principal("@analysts"), Principal("bob")}})
	c.Give("CATALOG kafka", "bob")
	dismissed := c.Allow("ann", "CATALOG kafka", "USE_CATALOG")
	for range 2 {
		c.As("ann").Ask("dataAccess", M{"table": sampleTable}, "allowed")
	}

	c.Mutate("deleteMetalakeRole", M{"name": dismissed})
	c.Mutate("deletePolicy", M{"name": "withdrawn"})
	c.Mutate("deleteMetadataTag", M{"name": "stale"})
	c.Drop("SCHEMA lake.old")
}

// An Answer is what a user was told.
type Answer struct {
	User  string          `json:"user"`
	Query string          `json:"query"`
	Data  json.RawMessage `json:"data"`
}

// SampleAnswers asks about all that FillSample made, and changes nothing.
func (c *Caller) SampleAnswers() []Answer {
	c.t.Helper()
	const (
		stamps  = "owner { type name } audit { creator createTime lastModifier lastModifiedTime }"
		content = "content { __typename supportedObjectTypes rules properties }"
	)
	access := func(table string) string {
		return `dataAccess(input: {metalake: $m, table: "` + table + `", subject: {user: "ann"}, probe: true}) { allowed rowFilter masks { column maskType expression } }`
	}
	objects := `metadataObjects(metalake: $m) { nodes { id type fullName callerOperations effectivePolicies { name inherited } } }`
	questions := [][2]string{
		{Admin, `metalake(name: $m) { id name revision ` + stamps + ` policyBundle user(name: "ann") { groups attributes } }`},
		{Admin, `metalake(name: $m) { accessLog { nodes { time user askedBy operation object allowed violated policies detail revision } } }`},
		{Admin, `metalake(name: $m) { changes(afterRevision: 0) { revision time author mutation reason items(first: 20) { nodes { action kind itemId name before after } } } }`},
		{Admin, `metalake(name: $m) { roles { nodes { id name grants { nodes { on { type name } privilege effect } } members { nodes { type name } } } } }`},
		{Admin, `metalake(name: $m) { tags { nodes { id name attachedObjects { nodes { fullName } } attachedPolicies { nodes { value policy { name } } } } } }`},
		{Admin, `policies(metalake: $m) { nodes { id name policyType enabled global priority ` + stamps + content +
			` versions { version author time reason ` + content + ` } attachedObjects { nodes { fullName } } attachedTags { nodes { value tag { name } } } } }`},
		{Admin, `metadataObjects(metalake: $m) { nodes { fullName comment properties securityMode ` + stamps +
			` children(types: COLUMN) { nodes { id name dataType effectiveTags { name value } } } } }`},
		{Admin, `metadataObjects(metalake: $m, filter: {search: "customers"}) { nodes { fullName } }`},
		{Admin, access(sampleTable)}, {Admin, access("lake.sales:eu.secrets")},
		{Admin, objects}, {"ann", objects}, {"bob", objects},
	}
	answers := make([]Answer, len(questions))
	for i, question := range questions {
		user, query := question[0], "query($m: String!) { "+question[1]+" }"
		answers[i] = Answer{user, query, json.RawMessage(c.As(user).Query(query, nil).Raw)}
	}
	// Without these, answers that agree would show little.
	Equal(c.t, strings.Count(string(answers[1].Data), `"user":"ann"`), 2)
	Holds(c.t, string(answers[8].Data), `"allowed":true`, "'EU'", "REDACT")
	Holds(c.t, string(answers[9].Data), `"allowed":false`)
	return answers
}

// Gives fails the test unless the caller's server and metalake give these answers.
func (c *Caller) Gives(answers []Answer) {
	c.t.Helper()
	for _, answer := range answers {
		Is(c.t, c.As(answer.User).Query(answer.Query, nil), string(answer.Data))
	}
}
