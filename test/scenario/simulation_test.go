package scenario

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const terms = "table allowed rowFilter maxRows masks { column expression }"

var simulated = []M{sam(), {"user": "eve", "groups": "red"}}

// simulate reads a list of a simulation an item at a time, and describes each by some paths.
func simulate(c *Caller, change M, list, selection, paths string) (items []string) {
	for cursor := "null"; ; {
		page := c.Ask("simulatePolicyChange", change, list+"(first: 1, after: "+cursor+") { nodes { "+selection+" } pageInfo { hasNextPage endCursor } }").Get(list)
		items = append(items, texts(page.Get("nodes.#."+paths))...)
		if cursor = page.Get("pageInfo.endCursor").Raw; !page.Get("pageInfo.hasNextPage").Bool() {
			return items
		}
	}
}

// A state is how the policy p reaches each object, and what each subject gets of each table, in the order of a list.
type state struct{ names, reach, access []string }

func observe(admin *Caller) (s state) {
	nodes := admin.Query(`query($m: String!) { metadataObjects(metalake: $m) { nodes { type fullName effectivePolicy(name: "p") { policy { enabled priority content { rules } } } } } }`, nil)
	for _, node := range nodes.Get("nodes").Array() {
		name, reach := node.Get("fullName").String(), ""
		if policy := node.Get("effectivePolicy.policy"); policy.Get("enabled").Bool() {
			reach = policy.Raw
		}
		s.names, s.reach = append(s.names, name), append(s.reach, reach)
		for i := 0; i < len(simulated) && node.Get("type").String() == "TABLE"; i++ {
			s.access = append(s.access, admin.Ask("dataAccess", M{"table": name, "subject": simulated[i]}, terms).Raw)
		}
	}
	return s
}

func TestSimulationEqualsMakingTheChangeAndComparing(t *testing.T) {
	t.Parallel()
	const pay = "TABLE lake.hr.pay"
	dice, seen := rand.New(rand.NewPCG(1, 1)), map[string]bool{}
	pick := func(options ...string) string { return options[dice.IntN(len(options))] }
	admin := openLake(t)
	admin.RegisterObjects(ref(pay, columns("id", "email")), ref("TABLE other.s.t", columns("id")))
	admin.CreateTag("area")
	admin.Tag(lake, "area=a")
	admin.Tag(pay, "area=b")
	admin.Enforce("rival", sales, mask("@red", "REDACT"))
	exists := false
	for range 60 {
		update, change := M{"name": "p"}, M{"name": "p", "subjects": simulated}
		for member, value := range (M{"enabled": dice.IntN(5) > 0, "priority": dice.IntN(2), "global": dice.IntN(6) == 0}) {
			update[member], change[member] = value, value
		}
		if !exists || dice.IntN(3) == 0 {
			content := mask(pick("@public", "@red", "sam"), pick("HASH", "NULLIFY", "NONE"))["content"]
			update["content"], change["content"] = content, content
		}
		target, tag, attaches, deletes := pick(lake, sales, orders, pay), pick("pii", "area", "area=a", "area=b"), dice.IntN(2) == 0, exists && dice.IntN(6) == 0
		name, value, valued := strings.Cut(tag, "=")
		tagTarget := M{"tag": name}
		if valued {
			tagTarget["value"] = value
		}
		if change["delete"] = deletes; attaches {
			change["attachTo"], change["detachFromTags"] = ref(target), tagTarget
		} else {
			change["attachToTags"] = tagTarget
		}
		before, at := observe(admin), revision(admin)
		affected := simulate(admin, change, "affected", "effect object { fullName }", "[object.fullName,effect]")
		access := simulate(admin, change, "accessChanges", "before { "+terms+" } after { "+terms+" }", "[before,after]")
		harness.Equal(t, observe(admin).reach, before.reach)
		harness.Equal(t, revision(admin), at)

		admin.Mutate(map[bool]string{true: "updatePolicy", false: "createPolicy"}[exists], update)
		switch exists = !deletes; {
		case deletes:
			admin.Mutate("deletePolicy", M{"name": "p"})
		case attaches:
			admin.Attach(target, "p")
			admin.DetachFromTag(tag, "p")
		default:
			admin.AttachToTag(tag, "p")
		}
		after := observe(admin)
		var wantAffected, wantAccess []string
		for i, name := range before.names {
			if was, is := before.reach[i], after.reach[i]; was != is {
				effect := map[[2]bool]string{{false, true}: "GAINS", {true, false}: "LOSES", {true, true}: "CHANGES"}[[2]bool{was != "", is != ""}]
				wantAffected, seen[effect] = append(wantAffected, fmt.Sprintf("[%q,%q]", name, effect)), true
			}
		}
		for i := range before.access {
			if before.access[i] != after.access[i] {
				wantAccess, seen["access"] = append(wantAccess, "["+before.access[i]+","+after.access[i]+"]"), true
			}
		}
		harness.Equal(t, affected, wantAffected)
		harness.Equal(t, access, wantAccess)
	}
	harness.Equal(t, len(seen), 4)
}

func TestSimulationShowsOnlyWhatTheCallerMaySeeAndLogsNothing(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Register("VIEW lake.sales.hidden")
	admin.Enforce("p", sales, control(ownRegion, "LOG"))
	ann, change := admin.As("ann"), M{"name": "p", "detachFrom": ref(sales)}
	is(t, ann.Ask("simulatePolicyChange", change, "affected { totalCount }"), "null")
	admin.Allow("ann", "POLICY p", "VIEW_POLICY")
	are(t, simulate(ann, change, "affected", "object { name }", "object.name"), "sales", "orders")
	ann.Refused(notFound).Ask("simulatePolicyChange", M{"name": "p", "attachTo": ref("VIEW lake.sales.hidden")}, "affected { totalCount }")

	change["subjects"] = sam()
	ann.Refused(forbidden, "EVALUATE_ACCESS").Ask("simulatePolicyChange", change, "affected { totalCount }")
	are(t, simulate(admin, change, "accessChanges", "before { rowFilter } after { rowFilter }", "[before.rowFilter,after.rowFilter]"), `["FALSE",null]`)
	fresh := M{"name": "fresh", "content": mask("sam", "HASH")["content"], "attachTo": ref(orders), "subjects": sam()}
	harness.Holds(t, admin.Ask("simulatePolicyChange", fresh, "accessChanges { nodes { after { trace { policy { name versions { version } } } } } }").Raw, `"fresh","versions":[{"version":1}]`)
	is(t, admin.Lake("accessLog { nodes { user } }"), `{"accessLog": {"nodes": []}}`)
}

func TestSimulationRefusesWhatTheMutationWould(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.CreatePolicy("p")
	admin.Attach(lake, "p")
	admin.Refused(conflict, "detach it there").Ask("simulatePolicyChange", M{"name": "p", "detachFrom": ref(orders)}, "affected { totalCount }")

	admin.Allow("ann", "METALAKE", "CREATE_POLICY")
	taken := M{"name": "p", "content": harness.Custom}
	admin.As("ann").Refused(catalog.AlreadyExists).Ask("simulatePolicyChange", taken, "affected { totalCount }")
}

func TestSimulationsLeaveTheCachedPolicyAlone(t *testing.T) {
	t.Parallel()
	admin := openLake(t)
	admin.Enforce("p", sales, mask("@public", "HASH"))
	// The aliases are resolved side by side, so the race detector sees a write to what they share.
	const simulation = `simulatePolicyChange(input: {metalake: $m, name: "p", priority: 1, subjects: {user: "sam"}}) { accessChanges { totalCount } }`
	admin.Query(`query($m: String!) { a: `+simulation+` b: `+simulation+` c: `+simulation+` }`, nil)
	is(t, admin.Policy("p", "priority version"), `{"priority": 0, "version": 1}`)
}
