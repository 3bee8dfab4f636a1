package docs

import (
	"strconv"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// The policies, the users and their masks are all read from the page's two tables.
func TestTheExampleOfCompetingMasksHolds(t *testing.T) {
	const customers = "lake.sales.customers"
	page := readPage(t, "enforcement.md")
	admin := harness.Start(t).NewLake(t)
	admin.RegisterObjects(harness.Ref("TABLE "+customers, harness.Columns("email varchar")))
	admin.Allow("@public", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.CreateTag("pii")
	admin.Tag("COLUMN "+customers+".email", "pii")
	admin.CreateTag("sensitive")
	admin.Tag("SCHEMA lake.sales", "sensitive")

	var order []string
	for _, row := range tableRows(t, page, "| Policy | Attached to | Priority | For groups | Mask |") {
		policy, group, mask := row[0], row[3], row[4]
		priority, err := strconv.Atoi(row[2])
		if err != nil {
			t.Fatal(err)
		}
		kind, name, _ := strings.Cut(row[1], " ")
		admin.Enforce(policy, strings.ToUpper(kind)+" "+name, harness.Mask("@"+group, mask), harness.M{"priority": priority})
		order = append(order, policy)
	}

	for _, row := range tableRows(t, page, "| A user in | Gets | Because |") {
		groups, mask := row[0], row[1]
		t.Run(groups, func(t *testing.T) {
			subject := harness.M{"user": "ann", "groups": strings.Split(groups, ", ")}
			access := admin.In(t).Ask("dataAccess", harness.M{"table": customers, "subject": subject},
				"allowed masks { maskType } trace { policy { name } }")
			harness.Equal(t, access.Get("allowed").Bool(), true)
			harness.Are(t, harness.Strings(access.Get("trace.#.policy.name")), order...)

			masks := harness.Strings(access.Get("masks.#.maskType"))
			if mask == "NONE" {
				harness.Are(t, masks)
				return
			}
			harness.Are(t, masks, mask)
		})
	}
}

// tableRows returns the cells, without their backticks, of the Markdown table that has this header.
func tableRows(t *testing.T, page, header string) [][]string {
	t.Helper()
	_, below, _ := strings.Cut(page, header+"\n")
	table, _, _ := strings.Cut(below, "\n\n")
	var rows [][]string
	for line := range strings.Lines(table) {
		if strings.HasPrefix(line, "| ") {
			cells := strings.Trim(strings.ReplaceAll(line, "`", ""), "| \n")
			rows = append(rows, strings.Split(cells, " | "))
		}
	}
	if len(rows) == 0 {
		t.Fatalf("the page has no table with the header %s", header)
	}
	return rows
}
