package scenario

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func exported(c *Caller) string { return c.Lake("policyBundle").Get("policyBundle").Raw }

func apply(c *Caller, bundle string, more M) gjson.Result {
	input := M{"bundle": json.RawMessage(bundle)}
	for member, value := range more {
		input[member] = value
	}
	return c.Mutate("applyPolicyBundle", input, "items { action kind name before after }")
}

var bundled = []string{lake, sales, orders, email, "COLUMN lake.sales.orders.region", `VIEW lake.eu:retail."top.ten"`, "TOPIC lake.sales.orders"}

// shuffle makes some changes of every kind that a bundle records. Those that are refused do no harm.
func shuffle(admin *Caller, dice *rand.Rand, steps int) {
	pick := func(options ...string) string { return options[dice.IntN(len(options))] }
	contents := []any{
		M{"custom": M{"supportedObjectTypes": "TABLE", "customRules": json.RawMessage(fmt.Sprintf(`{"n": %d.50, "none": null, "list": []}`, dice.IntN(9)))}},
		M{"icebergCompaction": M{"maxPartitionNum": "9007199254740993"}},
		M{"icebergEncryption": M{"required": false}},
		mask(pick("@red", "sam"), pick("HASH", "NULLIFY"))["content"],
		harness.Filter("@public", pick("", "id > 1"))["content"],
		control(ownRegion, "LOG", "MASK")["content"],
	}
	for range steps {
		kind := dice.IntN(len(contents))
		policy, tag, role := fmt.Sprint(pick("p", "P"), kind), pick("pii", "PII", "area"), pick("r", "R", "s")
		object, member, value := ref(pick(bundled...)), harness.Principal(pick("ann", "Ann", "@red")), []any{nil, "a", "b"}[dice.IntN(3)]
		on := harness.Securable(pick("METALAKE", sales, orders, "POLICY "+policy, "TAG "+tag, "ROLE "+role))
		definition := M{"name": policy, "content": contents[kind], "comment": value, "enabled": dice.IntN(4) > 0, "priority": dice.IntN(2), "global": kind > 2 && dice.IntN(4) == 0}
		grant := M{"on": on, "privileges": pick("SELECT_TABLE", "MANAGE_GRANTS", "APPLY_POLICY", "VIEW_TAG"), "effect": pick("ALLOW", "DENY")}
		changes := []struct {
			mutation string
			input    M
		}{
			{"createPolicy", definition},
			{pick("createPolicy", "updatePolicy"), definition},
			{"createMetadataTag", M{"name": tag, "comment": value}},
			{"createMetalakeRole", M{"name": role, "comment": value}},
			{"associatePolicies", M{"object": object, "policiesToAdd": policy}},
			{"associateTagPolicies", M{"tag": tag, "value": value, "policiesToAdd": policy}},
			{"associateMetadataTags", M{"object": object, "tagsToAdd": M{"name": tag, "value": value}}},
			{"assignMetalakeRole", M{"role": role, "membersToAdd": member}},
			{"grantPrivileges", M{"role": role, "grants": grant}},
			{"setSecurableOwner", M{"securable": harness.Securable(pick("POLICY "+policy, "TAG "+tag, "ROLE "+role)), "owner": member}},
			{pick("deletePolicy", "deleteMetadataTag", "deleteMetalakeRole"), M{"name": pick(policy, tag, role)}},
		}
		change := changes[dice.IntN(len(changes))]
		admin.Raw(admin.Operation("mutation", change.mutation, change.input, "revision"))
	}
}

// answers are what ordinary reads say of all that a bundle records.
func answers(admin *Caller) (all []string) {
	for _, target := range bundled {
		all = append(all, admin.Object(target, "effectivePolicies { name inherited policy { enabled priority global comment owner { name } content { rules } } } effectiveTags { name value }").Raw)
	}
	return append(all, admin.Lake("roles { nodes { name comment owner { name } members { nodes { type name } } grants { totalCount } } }").Raw)
}

func TestAnExportAppliedElsewhereExportsTheSame(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		dice, server := rand.New(rand.NewPCG(2, 2)), harness.Start(t, harness.On(s))
		lakes := [2]*Caller{server.NewLake(t), server.NewLake(t)}
		for _, admin := range lakes {
			admin.RegisterObjects(ref(orders, columns("id", "email", "region")), ref(bundled[5]), ref(bundled[6]))
		}
		for round := range 8 {
			from, to := lakes[round%2], lakes[1-round%2]
			shuffle(from, dice, 40)
			shuffle(to, dice, 15)
			bundle, at := exported(from), revision(to)
			plan := apply(to, bundle, M{"prune": true, "dryRun": true})
			harness.Equal(t, revision(to), at)
			harness.Equal(t, apply(to, bundle, M{"prune": true}).Get("items").Raw, plan.Get("items").Raw)
			harness.Equal(t, exported(to), bundle)
			harness.Equal(t, answers(to), answers(from))
			is(t, apply(to, bundle, M{"prune": true}), fmt.Sprintf(`{"items": [], "revision": "%d"}`, at+1))
		}
	})
}

const keep = `"content": {"custom": {"supportedObjectTypes": ["TABLE"], "customRules": {"retentionDays": 30}}}`

func TestWhatABundleLeavesOutStaysUnlessItPrunes(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.Tag(email, "pii")
	admin.Enforce("named", orders)
	admin.Enforce("other", orders)
	admin.Give("POLICY named", "ann")
	bundle := `{"version": 1, "tags": [{"name": "PII"}], "policies": [{"name": "named", ` + keep + `}]}`
	is(t, apply(admin, bundle, nil).Get("items"), `[]`)

	apply(admin, bundle, M{"prune": true})
	are(t, admin.Effective(orders))
	is(t, admin.Policy("other", "name"), `null`)
	is(t, admin.Policy("named", "version owner { name }"), `{"version": 1, "owner": {"name": "ann"}}`)
	is(t, admin.Object(email, "effectiveTags { name }"), `{"effectiveTags": [{"name": "pii"}]}`)
}

func TestANullListIsAnEmptyOne(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	role := admin.Allow("ann", "METALAKE", "USE_CATALOG")
	apply(admin, `{"version": 1, "roles": [{"name": "`+role+`", "members": null}]}`, nil)
	harness.Equal(t, admin.As("ann").Sees(lake), false)
}

func TestABundleWithProblemsListsThemAllAndChangesNothing(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("doomed")
	admin.Enforce("typed", orders, mask("sam", "HASH"))
	before := revision(admin)
	problems := apply(admin.Refused(badInput, "bundle/extra", "extensions.problems"), `{"version": 1, "extra": 1,
		"tags": [null, {"name": "a", "attachedObjects": [{"type": "TABLE", "fullName": "lake.sales.ordres"}]}, {"name": "A"}],
		"policies": [
			{"name": "fine", `+keep+`, "attachedObjects": [{"type": "COLUMN", "fullName": "lake.sales.orders.id"}], "attachedTags": [{"tag": "doomed"}, {"tag": "none"}]},
			{"name": "typed", "enabled": "no", `+keep+`},
			{"name": "sql", "content": {"rowFilter": {"filters": [{"audience": {"users": ["sam"]}, "expression": "1; DROP"}]}}},
			{"content": {"columnMask": {"masks": [null]}}}],
		"roles": [{"name": "r", "members": "ann", "grants": [
			{"on": {"type": "TABLE", "name": "lake.eu"}, "privileges": ["SELECT_TABLE"]},
			{"on": {"type": "POLICY", "name": "sql"}, "privileges": ["SELECT"]},
			{"on": {"type": "POLICY", "name": "sql"}, "privileges": ["VIEW_POLICY"]}]}]}`, M{"prune": true})
	are(t, texts(problems.Get("extensions.problems.#.pointer")),
		"/extra", "/tags/0", "/policies/1/enabled", "/policies/3/name", "/policies/3/content/columnMask/masks/0", "/roles/0/members", "/roles/0/grants/1/privileges/0",
		"/tags/2/name", "/policies/2/content/rowFilter/filters/0", "/roles/0/grants/0",
		"/policies/0/attachedTags/0", "/policies/0/attachedTags/1", "/policies/1/content", "/tags/1/attachedObjects/0", "/policies/0/attachedObjects/0")
	harness.Equal(t, revision(admin), before)
}

func TestBundleNeedsTheRightsOfItsChangesAndThePlannedRevision(t *testing.T) {
	t.Parallel()
	owner := newLake(t)
	owner.Allow("ann", "METALAKE", "MANAGE_GRANTS", "VIEW_AUDIT", "ENFORCE_POLICY", "CREATE_POLICY")
	apply(owner.Refused(conflict, "revision"), `{"version": 1}`, M{"expectedRevision": 1})
	apply(owner.Refused(badInput, "version 1, not 2"), `{"version": 2}`, nil)
	apply(owner.As("eve").Refused(notFound), `{"version": 1}`, M{"dryRun": true})
	owner.Give("METALAKE", "olga")
	owner.As("olga").Mutate("offboardMetalakeUser", M{"name": harness.Admin, "newOwner": harness.Principal("olga")})
	for _, other := range []*Caller{owner.As("ann"), owner} {
		apply(other.Refused(forbidden), `{"version": 1, "tags": [{"name": "new"}]}`, M{"dryRun": true})
	}
	is(t, gjson.Parse(exported(owner)), `{"version": 1, "tags": [], "policies": [], "roles": []}`)
}

func TestABundleCannotPruneARoleThatARuleIsFor(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Mutate("createMetalakeRole", M{"name": "eu"})
	bundle := `{"version": 1, "policies": [{"name": "p", "content": {"columnMask": {"masks": [{"audience": {"roles": ["EU", "later"]}, "maskType": "HASH"}]}}}]}`
	apply(admin, bundle, nil)
	apply(admin.Refused(badInput, `role "EU" is not in the bundle`), bundle, M{"prune": true})
}

func TestALimitThatABundlePassesHasItsPlace(t *testing.T) {
	t.Parallel()
	policies := make([]string, 1001)
	for i := range policies {
		policies[i] = fmt.Sprintf(`{"name": "p%d", %s, "attachedObjects": [{"type": "CATALOG", "fullName": "lake"}], "attachedTags": [{"tag": "t"}]}`, i, keep)
	}
	refusal := apply(newLake(t).Refused(overLimit), `{"version": 1, "tags": [{"name": "t"}], "policies": [`+strings.Join(policies, ",")+`]}`, nil)
	are(t, texts(refusal.Get("extensions.problems.#.pointer")), "/policies/1000/attachedTags/0", "/policies/1000/attachedObjects/0")
}
