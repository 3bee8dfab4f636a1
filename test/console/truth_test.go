package console

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/server/identity/issuertest"
	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

// onNextMutation puts a script in the place of the network for one mutation. It may call send, and has the request's signal.
func (v visit) onNextMutation(script string) {
	v.t.Helper()
	v.Eval(fmt.Sprintf(`{
		const working = fetch;
		window.fetch = async (url, options) => {
			if (!options.body?.includes('"mutation')) return working(url, options);
			window.fetch = working;
			const send = () => working(url, options);
			const { signal } = options;
			%s
		};
	}; null`, script))
}

const hang = `return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));`

func editingPolicy(t *testing.T) (*Caller, visit) {
	t.Helper()
	admin := newLake(t)
	admin.CreatePolicy("p")
	v := signIn(t, admin)
	v.open("policies", "p")
	v.Fill("Comment", "mine")
	return admin, v
}

func TestOnlyDataMeansSuccess(t *testing.T) {
	t.Parallel()
	_, v := editingPolicy(t)
	for _, status := range []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusGatewayTimeout, http.StatusOK} {
		v.onNextMutation(fmt.Sprintf(`return Response.json({message: "no"}, {status: %d});`, status))
		v.Click("Save changes")
		v.See(fmt.Sprint("HTTP ", status))
		v.Gone("Saved")
		harness.Equal(t, v.Value("Comment"), "mine")
	}
}

func TestAnEditOutlastsItsToken(t *testing.T) {
	t.Parallel()
	admin, v := editingPolicy(t)
	v.Eval(`sessionStorage.setItem("precept.token", "has.run.out")`)
	v.Click("Save changes")
	v.See("Sign in again")
	v.Fill("Token", admin.Token)
	v.Click("Sign in")
	v.See("Saved p")
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "mine"}`)
}

func TestTheOrganizationRenewsATokenOrSignsInBesideThePage(t *testing.T) {
	t.Parallel()
	for _, renews := range []bool{true, false} {
		issuer := issuertest.Start(t)
		server, client := startWithIssuer(t, issuer, "console")
		client.Renews = renews
		issuer.Register(client)
		admin := server.NewLake(t)
		admin.Allow("olga", "METALAKE", "CREATE_TAG")
		page := browser.Open(t, server.URL+"/#/"+admin.Metalake+"/tags", issuer.URL)
		page.Click(withOrganization)
		page.Click("+ Tag")
		page.Fill("Tag name", "pii")
		page.Eval(`sessionStorage.setItem("precept.token", "has.run.out")`)
		page.Click("Create tag")
		if !renews {
			page.Click(withOrganization)
		}
		page.See("Tag created")
	}
}

func TestLeavingAChangedFormWarnsFirst(t *testing.T) {
	t.Parallel()
	_, v := editingPolicy(t)
	v.Click("Versions")
	v.Click("Stay")
	harness.Equal(t, v.Value("Comment"), "mine")
	v.Reload()
	harness.Equal(t, v.LeaveWarnings(), 1)

	v.Fill("Comment", "again")
	v.onNextMutation(`await new Promise((resolve) => (window.fail = resolve)); return Response.json({errors: [{message: "refused late"}]});`)
	v.Click("Save changes")
	v.Click("Tags")
	v.Click("Leave and lose it")
	v.See("There is no tag")
	v.Eval("fail()")
	v.See("That was not saved: refused late")
	v.Click("Back to the edit")
	harness.Equal(t, v.Value("Comment"), "again")
	v.Click("Save changes")
	v.See("Saved p")
}

func TestAStalePolicyIsAConflictThatKeepsTheEdit(t *testing.T) {
	t.Parallel()
	admin, v := editingPolicy(t)
	admin.Mutate("deletePolicy", M{"name": "p"})
	admin.CreatePolicy("p", M{"comment": "theirs"})
	v.Click("Save changes")
	v.Click("Show what changed")
	v.See("replaced by another", `"theirs"`)
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "theirs"}`)
	v.Click("Save changes")
	v.See("Saved p")
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "mine"}`)
}

func TestAStalePageOverwritesNoCommentAndLiftsNoDenial(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	role := admin.Allow("sam", orders, "SELECT_TABLE")
	v := signIn(t, admin)
	v.open("tags", "pii")
	v.Click("Edit")
	v.Fill("Tag name", "personal")
	admin.Mutate("updateMetadataTag", M{"name": "pii", "comment": "theirs"})
	v.Click("Save changes")
	v.Click("Show what changed")
	v.See("Someone changed it")
	harness.Equal(t, v.Value("Tag name"), "personal")

	v.open("roles", role)
	v.Click("Revoke SELECT_TABLE on catalog1.sales.orders from " + role)
	admin.Mutate("grantPrivileges", M{"role": role, "grants": M{"on": harness.Securable(orders), "privileges": "SELECT_TABLE", "effect": "DENY"}})
	v.Click("Revoke")
	v.See("as DENY, not ALLOW", "Denied")
	v.Click("Cancel")
	v.Click("+ Grant")
	v.Choose("Grant on", "Table")
	v.Fill("Table", "catalog1.sales.orders")
	v.Click("SELECT_TABLE")
	v.Click("Grant")
	v.Click("Show what changed")
	v.See("lifts that denial")
	harness.Equal(t, admin.As("sam").Sees(orders), false)
	v.confirm("Grant")
	harness.Equal(t, admin.As("sam").Ask("dataAccess", M{"table": "catalog1.sales.orders"}, "allowed").Get("allowed").Bool(), true)

	v.open("changes")
	v.See("Allowed SELECT_TABLE on catalog1.sales.orders", "(was denied)")
}

func TestAMistypedTableIsNotSaidToBeReadable(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("access", "?table=catalog1.sales.ordres")
	v.See("catalog1.sales.ordres is not registered")
	v.Gone("may read catalog1")
}

func TestLogsAreFilteredByThingAuthorAndDate(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("ann", "METALAKE", "CREATE_POLICY")
	admin.Enforce("keep", orders)
	admin.As("ann").CreatePolicy("other")
	v := signIn(t, admin)
	for filter, want := range map[string]string{"?type=POLICY&name=keep": "2", "?author=ann": "1", "?until=2001-01-01T00:00:00Z": "0"} {
		v.open("changes", filter)
		harness.Equal(t, v.Eval(`document.querySelectorAll("main details").length`), want)
	}
	v.open("access-log", "?since=2001-01-01T00:00:00Z")
	v.See("No entry matches.")
}

func TestAKeptPageChecksTheSession(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	v := signIn(t, admin)
	v.open("access-log")
	v.Eval(`window.kept = true`)
	v.Go(admin.Server.URL + "/?another")
	v.See("Overview")
	v.Click("Sign out")
	v.See("Token")
	v.Eval("history.back()")
	harness.Eventually(t, "the first page is back", func() bool { return !strings.Contains(v.URL(), "another") })
	v.See("Token")
	v.Gone("Access log")
	harness.Equal(t, v.Eval("window.kept"), "true")
}

func TestEachNameIsAChip(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	role := admin.Allow("Carol", lake, "USE_CATALOG")
	v := signIn(t, admin)
	v.open("roles", role)
	v.Click("+ Members")
	v.Fill("Users", "bob, carol")
	v.offers("Remove bob", "Remove carol")
	v.See(`"carol" differs only in case from "Carol"`)
	v.Fill("Groups", "cn=a,ou=b")
	v.confirm("Add members")
	members := admin.Lake(`role(name: "` + role + `") { members { nodes { name } } }`).Get("role.members.nodes.#.name")
	harness.Are(t, slices.Sorted(slices.Values(harness.Strings(members))), "Carol", "bob", "carol", "cn=a,ou=b")
}

func TestASlipInAFilterIsRefusedAtItsField(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("policies", "?new=1")
	v.Fill("Policy name", "rows")
	v.Choose("Policy type", "Row filter")
	v.Fill("Groups", "public")
	for filter, hint := range map[string]string{"amount == 5": "a single =", "'EU'": "must be true or false"} {
		v.Fill("Filter", filter)
		v.Click("Create policy")
		v.See(hint)
		harness.Holds(t, v.Text("[role=alert]"), "rule 1")
		harness.Holds(t, v.Text(".invalid"), "Filter")
	}
}

func TestThePreviewFollowsTheValueAndMovesNothing(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.CreatePolicy("keep")
	admin.Tag(orders, "pii=high")
	v := signIn(t, admin)
	v.open("tags", "pii")
	v.Click("+ Policies")
	v.Settle()
	const place = `document.querySelector("dialog [type=submit]").offsetTop`
	before := v.Eval(place)
	v.Click("keep")
	v.See("newly reach 1 object")
	v.Fill("Only where the tag has this value", "low")
	v.See("newly reach 0 objects")
	harness.Equal(t, v.Eval(place), before)
}

func TestDialogsSayWhatWillHappen(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreateTag("pii")
	admin.Tag(orders, "pii")
	admin.Tag("COLUMN catalog1.sales.orders.email", "pii")
	admin.CreatePolicy("hide", harness.Mask("@public", "NULLIFY"))
	admin.Mutate("updatePolicy", M{"name": "hide", "priority": 1})
	admin.Mutate("updatePolicy", M{"name": "hide", "priority": 0})
	role := admin.Allow("sam", lake, "USE_CATALOG")
	v := signIn(t, admin)
	v.open("explore", "column", "catalog1.sales.orders.email")
	v.Click("Remove the tag pii from catalog1.sales.orders.email")
	v.See("It still inherits pii")
	v.open("policies", "hide", "versions")
	v.Click("Roll back to version 1")
	v.See("this changes nothing")
	v.Click("Cancel")
	admin.AttachToTag("pii", "hide")
	v.Click("Delete")
	v.See("the tag pii", "leaves 3 columns without a mask")
	v.open("roles", role)
	admin.Mutate("assignMetalakeRole", M{"role": role, "membersToAdd": harness.Principal("bob")})
	v.Click("Delete")
	v.See("from 2 members")
}

func TestALostAnswerIsNotTakenForARefusal(t *testing.T) {
	t.Parallel()
	v := signIn(t, newLake(t))
	v.open("tags")
	v.Click("+ Tag")
	v.Fill("Tag name", "pii")
	v.onNextMutation(`await send(); throw new TypeError();`)
	v.Click("Create tag")
	v.See("may have been made", "0 attachments")

	v.onNextMutation(hang)
	v.Click("Create tag")
	v.Press("Escape")
	v.See("has not answered")
	v.Click("Cancel")
	v.Gone("Reason")
}
