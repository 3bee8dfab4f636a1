package guard

import (
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

func authorizer(t *testing.T, rules string) *authz.Authorizer {
	t.Helper()
	built, err := authz.New(rules)
	if err != nil {
		t.Fatal(err)
	}
	return built
}

// A row is a line of the rule table, with the table that is left without it.
type row struct {
	text, others               string
	kinds, actions, privileges []string
}

func rowsOf(rules string) []row {
	var rows []row
	lines := strings.Split(rules, "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) == "" || strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(line, ",")
		rows = append(rows, row{
			text: line, others: strings.Join(slices.Concat(lines[:i], lines[i+1:]), "\n"),
			kinds: strings.Fields(cells[0]), actions: strings.Fields(cells[1]), privileges: strings.Fields(strings.Trim(cells[3], " -")),
		})
	}
	return rows
}

var standings = []authz.Standing{
	authz.OwnsMetalake, authz.OwnsCatalog, authz.OwnsSchema, authz.OwnsTarget, authz.Member, authz.Admin, authz.Self,
	authz.Permitted, authz.Registrar, authz.Grantee, authz.Enforcer, authz.Delegated, authz.Enforcing, authz.Plain, authz.Unmirrored, authz.InCatalog,
}

// matters reports whether the whole table permits something that it would not without the row. More rights never
// permit less, so it is enough to ask for callers who hold just the row's privileges and at most two standings.
func (r row) matters(t *testing.T, whole *authz.Authorizer) bool {
	t.Helper()
	var privileges []catalog.Privilege
	for _, name := range r.privileges {
		privileges = append(privileges, catalog.Privilege(name))
	}
	allowed, err := catalog.NewPrivilegeSet(privileges...)
	if err != nil {
		t.Fatal(err)
	}
	callers := []authz.Facts{{Allowed: allowed}}
	for _, one := range standings {
		for _, other := range standings {
			callers = append(callers, authz.Facts{Allowed: allowed, Standing: one | other})
		}
	}
	without := authorizer(t, r.others)
	for _, name := range r.kinds {
		for _, kind := range authz.Kinds(name) {
			for _, action := range r.actions {
				if slices.ContainsFunc(callers, func(facts authz.Facts) bool {
					return whole.Permits(kind, authz.Action(action), facts) && !without.Permits(kind, authz.Action(action), facts)
				}) {
					return true
				}
			}
		}
	}
	return false
}

func TestEveryRowOfTheRuleTableMatters(t *testing.T) {
	t.Parallel()
	whole, rows := authorizer(t, authz.Rules), rowsOf(authz.Rules)
	if len(rows) == 0 {
		t.Fatal("the rule table has no rows")
	}
	for _, r := range rows {
		if !r.matters(t, whole) {
			t.Errorf("other rows already permit all that this one does: %s", r.text)
		}
	}
}

func TestRowThatAnotherImpliesDoesNotMatter(t *testing.T) {
	t.Parallel()
	const rules = "table, READ, -, SELECT_TABLE\ntable, READ, X, SELECT_TABLE USE_SCHEMA"
	whole, rows := authorizer(t, rules), rowsOf(rules)
	harness.Equal(t, []bool{rows[0].matters(t, whole), rows[1].matters(t, whole)}, []bool{true, false})
}

func TestServerWithoutARowRefusesWhatThatRowPermits(t *testing.T) {
	t.Parallel()
	readerSees := func(rules string) bool {
		owner := harness.Start(t, func(settings *harness.Settings) { settings.Rules = rules }).NewLake(t)
		owner.Register("TABLE lake.sales.orders")
		owner.Allow("reader", "CATALOG lake", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
		return owner.As("reader").Sees("TABLE lake.sales.orders")
	}
	rows := slices.DeleteFunc(rowsOf(authz.Rules), func(r row) bool { return !slices.Contains(r.privileges, "SELECT_TABLE") })
	harness.Equal(t, len(rows), 1)
	harness.Equal(t, readerSees(authz.Rules), true)
	harness.Equal(t, readerSees(rows[0].others), false)
}
