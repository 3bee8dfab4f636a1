package gravitino

import "testing"

func TestPolicyPermissions(t *testing.T) {
	t.Parallel()
	// The admin owns archive and cleanup; ann gets to own backup.
	author := func(admin *Caller) *Caller {
		admin.Allow("ann", "METALAKE", "CREATE_POLICY")
		ann := admin.As("ann")
		ann.CreatePolicy("backup")
		return ann
	}
	// She may read the table, but not the policy on it.
	tableReader := func(admin *Caller) *Caller {
		admin.Allow("ann", sales, "USE_SCHEMA")
		admin.Allow("ann", orders, "SELECT_TABLE")
		admin.Attach(orders, "archive")
		return admin.As("ann")
	}
	play(t, []scenario{
		{"36 creating a policy takes CREATE_POLICY", func(t *testing.T, admin *Caller) {
			admin.As("ann").Refused(forbidden, "CREATE_POLICY").CreatePolicy("backup")
			is(t, author(admin).Policy("backup", "owner { name }"), `{"owner": {"name": "ann"}}`)
		}},
		{"37 an author lists only her own policies", func(t *testing.T, admin *Caller) {
			are(t, policies(author(admin)), "backup")
		}},
		// Gravitino: forbidden, where this is null.
		{"38 APPLY_POLICY reveals a policy", func(t *testing.T, admin *Caller) {
			ann := author(admin)
			is(t, ann.Policy("cleanup", "name"), "null")
			admin.Allow("ann", "POLICY cleanup", "APPLY_POLICY")
			is(t, ann.Policy("cleanup", "name"), `{"name": "cleanup"}`)
			are(t, policies(ann), "backup", "cleanup")
		}},
		{"39 updating a policy takes owning it", func(t *testing.T, admin *Caller) {
			ann := author(admin)
			admin.Allow("ann", "POLICY cleanup", "APPLY_POLICY")
			ann.Refused(forbidden, "cleanup").Mutate("updatePolicy", M{"name": "cleanup", "comment": "weekly"})
			ann.Mutate("updatePolicy", M{"name": "backup", "comment": "weekly"})
			is(t, admin.Policy("cleanup", "comment"), `{"comment": null}`)
			is(t, admin.Policy("backup", "comment"), `{"comment": "weekly"}`)
		}},
		// Gravitino: forbidden for the hidden policy too.
		{"40 deleting a policy takes owning it", func(t *testing.T, admin *Caller) {
			ann := author(admin)
			ann.Refused(notFound, "archive").Mutate("deletePolicy", M{"name": "archive"})
			admin.Allow("ann", "POLICY archive", "APPLY_POLICY")
			ann.Refused(forbidden, "archive").Mutate("deletePolicy", M{"name": "archive"})
			ann.Mutate("deletePolicy", M{"name": "backup"})
			are(t, policies(admin), "archive", "cleanup")
		}},
		// Gravitino: forbidden for the hidden policy too.
		{"41 attaching takes APPLY_POLICY even where it would change nothing", func(_ *testing.T, admin *Caller) {
			ann := tableReader(admin)
			ann.Refused(notFound, "archive").Attach(orders, "archive")
			admin.Allow("ann", "POLICY archive", "VIEW_POLICY")
			ann.Refused(forbidden, "APPLY_POLICY").Attach(orders, "archive")
		}},
		// Gravitino: only direct policies are left out.
		{"42 a table's list leaves out hidden policies, inherited ones too", func(t *testing.T, admin *Caller) {
			admin.Attach(lake, "cleanup")
			is(t, tableReader(admin).Object(orders, "effectivePolicies { name }"), `{"effectivePolicies": []}`)
			are(t, admin.Effective(orders), "archive", "cleanup*")
		}},
		// Gravitino: forbidden.
		{"43 a table's hidden policy reads as null", func(t *testing.T, admin *Caller) {
			is(t, tableReader(admin).Object(orders, `effectivePolicy(name: "archive") { name }`), `{"effectivePolicy": null}`)
		}},
		{"44 a policy lists only the objects that its reader still sees", func(t *testing.T, admin *Caller) {
			const leads, quotes = "TABLE lake.sales.leads", "TABLE lake.sales.quotes"
			ann := author(admin)
			admin.Allow("ann", sales, "USE_SCHEMA", "CREATE_TABLE", "SELECT_TABLE")
			ann.Register(leads, quotes)
			ann.Attach(leads, "backup")
			ann.Attach(quotes, "backup")
			ann.Give(leads, "bob")
			are(t, attachedObjects(ann, "backup"), "lake.sales.leads", "lake.sales.quotes")
			admin.Deny("ann", leads, "SELECT_TABLE")
			are(t, attachedObjects(ann, "backup"), "lake.sales.quotes")
		}},
	}, func(admin *Caller) {
		admin.CreatePolicy("archive")
		admin.CreatePolicy("cleanup")
		admin.Allow("ann", lake, "USE_CATALOG")
	})
}
