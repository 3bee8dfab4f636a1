package scenario

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

func TestRollbackRestoresAllButTheNameAsANewVersion(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.CreatePolicy("first", control(M{"maxRows": 5}), M{"global": true, "comment": "one"})
		admin.Mutate("updatePolicy", M{"name": "first", "newName": "second", "global": false, "comment": nil, "reason": "trial"})
		admin.Refused(notFound, "1 to 2").Mutate("rollbackPolicy", M{"name": "second", "toVersion": -1})
		admin.Refused(conflict).Mutate("rollbackPolicy", M{"name": "second", "toVersion": 1, "expectedVersion": 1})
		admin.Give("POLICY second", "ann")
		admin.As("ann").Refused(forbidden, "ENFORCE_POLICY").Mutate("rollbackPolicy", M{"name": "second", "toVersion": 1})
		for range 2 {
			admin.Mutate("rollbackPolicy", M{"name": "second", "toVersion": 1})
		}
		is(t, admin.Policy("second", "versions { version name comment global reason }").Get("versions"), `[
			{"version": 3, "name": "second", "comment": "one", "global": true, "reason": null},
			{"version": 2, "name": "second", "comment": null, "global": false, "reason": "trial"},
			{"version": 1, "name": "first", "comment": "one", "global": true, "reason": null}]`)
		is(t, admin.Policy("second", "versions(first: 1, beforeVersion: 3) { version }"), `{"versions": [{"version": 2}]}`)
		are(t, admin.Effective(orders), "second*")
	})
}

func TestChangesTellBeforeAndAfterToAuditors(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, admin *Caller) {
		admin.Mutate("renameMetadataObject", M{"object": ref(orders), "newFullName": "lake.sales.sold", "reason": "tidying"})
		is(t, admin.Lake("changes(afterRevision: 2) { revision author mutation reason items { nodes { action kind objectType before after } } }").Get("changes"), `[
			{"revision": "3", "author": "admin", "mutation": "renameMetadataObject", "reason": "tidying", "items": {"nodes": [
				{"action": "UPDATE", "kind": "OBJECT", "objectType": "TABLE", "before": {"fullName": "lake.sales.orders"}, "after": {"fullName": "lake.sales.sold"}}]}}]`)

		page := admin.Lake("changes(afterRevision: 1, first: 1) { items(first: 1) { totalCount pageInfo { endCursor } } }").Get("changes.0.items")
		harness.Equal(t, page.Get("totalCount").Int(), 3)
		rest := admin.Lake("changes(afterRevision: 1, first: 1) { items(after: " + page.Get("pageInfo.endCursor").Raw + ") { nodes { name } } }")
		are(t, texts(rest.Get("changes.0.items.nodes.#.name")), "lake.sales", "lake.sales.orders")
		is(t, admin.Lake(`changes(afterRevision: "9223372036854775807") { revision }`), `{"changes": []}`)
		reader(admin, "ann").Refused(forbidden, "VIEW_AUDIT").Lake("changes { revision }")
	})
}
