package console

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

var screenshots = flag.String("screenshots", "", "a `folder` for pictures of every view")

const seriousViolations = `axe.run({preload: false}).then(({violations}) => violations
	.filter(({impact}) => impact === "serious" || impact === "critical").map(({id, nodes}) => [id, nodes[0].html, nodes[0].failureSummary]))`

func axeSource(t *testing.T) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join(harness.Root(t), "internal", "server", "console", "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		t.Skip("this test needs axe-core: run `npm ci` in internal/server/console")
	}
	return string(source)
}

func TestEveryViewIsAccessibleAndFitsANarrowWindow(t *testing.T) {
	t.Parallel()
	axe := axeSource(t)
	const customers = "lake.sales.customers"
	admin := demoAdmin(t)
	admin.Enforce("own_region", "SCHEMA lake.sales", harness.Filter("@analysts", "region = 'EU'"), M{"comment": "Analysts see their region"})
	admin.Enforce("log_reads", "TABLE "+customers, harness.Control(M{"requirements": M{"name": "staff", "test": M{"condition": `user.name != "guest"`}}}, "LOG"),
		M{"comment": "Record who reads customers"})
	admin.Enforce("long", "TABLE lake.hr.salaries", harness.Filter("@public", "year <> "+strings.Repeat("1", 400)))
	admin.CreateTag("tier")
	admin.Tag("TABLE "+customers, "tier=gold")
	admin.Mutate("updatePolicy", M{"name": "mask_pii", "priority": 10, "reason": "It should win over older masks"})
	admin.As("ann", "analysts").Ask("dataAccess", M{"table": customers}, "allowed")
	v := signIn(t, admin)
	for i, path := range []string{
		"overview", "findings", "users", "users contractor", "review", "review ?by=TABLE&name=" + customers, "explore ?tagged=1&type=COLUMN",
		"explore", "explore schema lake.sales", "explore table " + customers, "explore column " + customers + ".email",
		"access ?table=lake.hr.salaries", "policies long versions", "access", "access ?table=" + customers + "&user=ann&groups=analysts",
		"policies", "policies ?new=1", "policies retention_30d", "policies mask_pii", "policies log_reads", "policies mask_pii attachments", "policies mask_pii versions",
		"tags", "tags pii", "roles", "roles analyst", "changes", "access-log",
	} {
		v.open(strings.Fields(path)...)
		v.Eval(axe + "; null")
		for _, width := range []int{380, 1400} {
			v.Resize(width, 860)
			const state = `[document.querySelectorAll("h1").length, document.querySelectorAll("[role=alert]").length, document.documentElement.scrollWidth > innerWidth]`
			if got := v.Eval(state); got != "[1,0,false]" {
				t.Errorf("%s at a width of %d: [headings, errors, overflows] is %s", path, width, got)
			}
			for _, theme := range []string{"light", "dark"} {
				v.Dark(theme == "dark")
				if violations := v.Eval(seriousViolations); violations != "[]" {
					t.Errorf("%s, %s, at a width of %d: axe-core finds %s", path, theme, width, violations)
				}
				v.keepPicture(fmt.Sprintf("%02d-%d-%s.png", i, width, theme))
			}
		}
	}
}

// keepPicture saves what the page shows, if pictures were asked for.
func (v visit) keepPicture(name string) {
	v.t.Helper()
	if *screenshots == "" {
		return
	}
	if err := os.MkdirAll(*screenshots, 0o755); err != nil {
		v.t.Fatal(err)
	}
	v.Screenshot(filepath.Join(*screenshots, name))
}

func TestWhatIsMissingOrRefusedIsSaid(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sam", lake, "USE_CATALOG")
	v := signIn(t, admin.As("sam"))
	for path, want := range map[string]string{
		"policies gone": "does not exist, or you may not see it", "explore table catalog1.sales.orders": "does not exist, or you may not see it",
		"nowhere": "has no page", "changes": "VIEW_AUDIT", "policies ?new=1": "CREATE_POLICY",
	} {
		v.open(strings.Fields(path)...)
		harness.Holds(t, v.Text("[role=alert]"), want)
	}
	v.Eval(`window.working = fetch; window.fetch = () => Promise.reject(new TypeError())`)
	v.Click("Tags")
	v.See("The server cannot be reached.")
	v.Eval(`window.fetch = working`)
	v.Click("Try again")
	v.See("There is no tag")
}

func TestAPastedTokenSignsInAndKeepsTheURL(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	page := browser.Open(t, admin.Server.URL+"/#/"+admin.Metalake+"/roles")
	for _, wrong := range []string{"not.a.token", "né"} {
		page.Fill("Token", wrong)
		page.Press("Enter")
		harness.Holds(t, page.Text("[role=alert]"), "token")
		page.Settle()
		harness.Equal(t, page.Eval("document.title"), "Sign in · Precept")
	}
	page.Fill("Token", admin.Token)
	page.Press("Enter")
	page.See("There is no role")
	page.Click("Sign out")
	page.See("Token")
	harness.Equal(t, page.Eval("sessionStorage.length"), "0")
}
