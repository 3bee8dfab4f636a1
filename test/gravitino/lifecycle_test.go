package gravitino

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestPolicyLifecycle(t *testing.T) {
	t.Parallel()
	unknownType := M{"retention": M{"days": 30}}
	play(t, []scenario{
		// Gravitino: an error.
		{"01 a missing policy reads as null", func(t *testing.T, admin *Caller) {
			is(t, admin.Policy("archive", "name"), "null")
		}},
		{"02 a name is taken once", func(_ *testing.T, admin *Caller) {
			admin.CreatePolicy("archive")
			admin.Refused(exists, "archive").CreatePolicy("archive")
		}},
		{"03 a policy may start disabled and without a comment", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("archive", M{"enabled": false})
			is(t, admin.Policy("archive", "enabled comment"), `{"enabled": false, "comment": null}`)
			// Only a policy as it reaches an object can be inherited.
			admin.Refused(notInSchema, "inherited").Policy("archive", "inherited")
		}},
		{"04 a policy needs content and supported types", func(t *testing.T, admin *Caller) {
			admin.Refused(notInSchema).Mutate("createPolicy", M{"name": "archive"})
			admin.Refused(badInput, "content").CreatePolicy("archive", M{"content": M{}})
			admin.Refused(notInSchema).CreatePolicy("archive", M{"content": M{"custom": M{}}})
			admin.Refused(badInput, "supportedObjectTypes").CreatePolicy("archive", custom())
			are(t, policies(admin))
		}},
		{"05 a policy of an unknown type is refused", func(t *testing.T, admin *Caller) {
			admin.Refused(notInSchema).CreatePolicy("archive", M{"content": unknownType})
			are(t, policies(admin))
		}},
		{"06 a policy needs its metalake", func(t *testing.T, admin *Caller) {
			admin.Server.Caller(t, "nowhere", harness.Admin).Refused(notFound, `metalake "nowhere"`).CreatePolicy("archive")
		}},
		{"07 one update changes name, comment and content", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("archive")
			admin.Mutate("updatePolicy", M{
				"name": "archive", "newName": "vault", "comment": "cold storage",
				"content": M{"custom": M{"supportedObjectTypes": "TABLE", "customRules": M{"tier": "glacier"}}},
			})
			are(t, policies(admin), "vault")
			is(t, admin.Policy("vault", "version comment content { rules }"),
				`{"version": 2, "comment": "cold storage", "content": {"rules": {"tier": "glacier"}}}`)
		}},
		{"08 a custom policy may support more types later", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("archive", custom("TABLE"))
			admin.Mutate("updatePolicy", M{"name": "archive", "content": custom("TABLE", "MODEL")["content"]})
			are(t, texts(admin.Policy("archive", "content { supportedObjectTypes }").Get("content.supportedObjectTypes")), "TABLE", "MODEL")
		}},
		{"09 an update cannot bring another type", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("archive")
			admin.Refused(notInSchema).Mutate("updatePolicy", M{"name": "archive", "content": unknownType})
			admin.Refused(badInput, "never changes").Mutate("updatePolicy", M{"name": "archive", "content": M{"icebergCompaction": M{}}})
			is(t, admin.Policy("archive", "policyType version"), `{"policyType": "CUSTOM", "version": 1}`)
		}},
		{"10 a missing policy cannot be updated", func(_ *testing.T, admin *Caller) {
			admin.Refused(notFound, "archive").Mutate("updatePolicy", M{"name": "archive", "comment": "cold storage"})
		}},
		{"11 a policy is disabled and enabled again", func(t *testing.T, admin *Caller) {
			admin.CreatePolicy("archive")
			for _, enabled := range []bool{false, true} {
				admin.Mutate("setPoliciesEnabled", M{"names": "archive", "enabled": enabled})
				harness.Equal(t, admin.Policy("archive", "enabled").Get("enabled").Bool(), enabled)
			}
		}},
		// Gravitino: the second delete succeeds, and says false.
		{"12 a second delete finds nothing", func(t *testing.T, admin *Caller) {
			id := admin.CreatePolicy("archive").Get("policy.id")
			is(t, admin.Mutate("deletePolicy", M{"name": "archive"}, "deletedId").Get("deletedId"), id.Raw)
			admin.Refused(notFound, "archive").Mutate("deletePolicy", M{"name": "archive"})
		}},
	})
}
