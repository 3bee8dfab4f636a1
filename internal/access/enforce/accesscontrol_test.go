package enforce_test

import (
	"testing"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// These clauses violate a policy, and the constants are what the evaluator says of them.
var (
	unmet           = requires(condition("false"))
	noFilterApplies = restricts(condition("false"), "never")
)

const (
	notMet   = `requirement "r1" is not met`
	noFilter = "none of its row filters is for the user"
)

// violation and deniedAs speak of the policy named c.
func violation(detail string) []string { return []string{`policy "c": ` + detail} }

func deniedAs(detail string) answer {
	return answer{Denial: `policy "c" denies it, as ` + detail, Filter: "FALSE", Violations: violation(detail)}
}

func TestATestComparesAnAttribute(t *testing.T) {
	passes := func(test *catalog.SubjectTest) example { return example{policies: given(control("c", requires(test)))} }
	fails := func(test *catalog.SubjectTest) example {
		return example{policies: given(control("c", requires(test))), want: deniedAs(notMet)}
	}
	and := func(test *catalog.SubjectTest, condition string) *catalog.SubjectTest {
		test.Condition = &condition
		return test
	}
	run(t, map[string]example{
		"EQUALS takes the same value":          passes(attribute("dept", catalog.Equals, "sales")),
		"EQUALS refuses a part":                fails(attribute("dept", catalog.Equals, "sale")),
		"EQUALS refuses another case":          fails(attribute("dept", catalog.Equals, "Sales")),
		"one of several values is enough":      passes(attribute("region", catalog.Equals, "US")),
		"CONTAINS takes a part":                passes(attribute("dept", catalog.Contains, "ale")),
		"CONTAINS refuses more than the value": fails(attribute("dept", catalog.Contains, "presales")),
		"REGEX takes the whole value":          passes(attribute("dept", catalog.Regex, "hr|s.*s")),
		"REGEX refuses either end alone":       fails(attribute("dept", catalog.Regex, "sal|les")),
		"a missing attribute matches nothing":  fails(attribute("team", catalog.Regex, ".*")),
		"an attribute and a condition pass":    passes(and(attribute("dept", catalog.Equals, "sales"), "true")),
		"the attribute alone is not enough":    fails(and(attribute("dept", catalog.Equals, "sales"), "false")),
		"the condition alone is not enough":    fails(and(attribute("dept", catalog.Equals, "hr"), "true")),
		"a REGEX that would escape its anchors denies": {
			policies: given(control("c", requires(attribute("dept", catalog.Regex, "s)|(x")))),
			want: deniedAs(`requirement "r1" cannot be evaluated (the value is not a regular expression: ` +
				"error parsing regexp: unexpected ): `s)|(x`)"),
		},
	})
}

func TestRequirements(t *testing.T) {
	examples := map[string]example{
		"every one must pass": {
			policies: given(control("c", requires(condition("true")), unmet)),
			want:     deniedAs(`requirement "r2" is not met`),
		},
		"one in doubt denies": {
			policies: given(control("c", requires(condition(inDoubt)))),
			want:     deniedAs(`requirement "r1" cannot be evaluated (no such key: absent)`),
		},
		"a disabled one is passed over": {
			policies: given(control("c", unmet, func(c *catalog.AccessControlContent) { c.Requirements[0].Enabled = false })),
		},
		"a disabled policy does nothing": {policies: given(control("c", unmet, does(catalog.LogAction)).disabled())},
		"they do not concern DESCRIBE": {
			policies: given(control("c", unmet, does(catalog.LogAction))),
			change:   operation(authz.Describe),
		},
		"they do not concern GOVERN, which is still logged": {
			policies: given(control("c", unmet, does(catalog.LogAction))),
			change:   operation(authz.Govern),
			want:     answer{Logged: []string{"c"}},
		},
		"they concern an object without columns": {
			policies: given(control("c", unmet)),
			change:   func(w *world) { w.Object.Type = catalog.Fileset },
			want:     deniedAs(notMet),
		},
		"a denial gives no rows, and drops masks and limits": {
			policies: given(control("c", unmet), control("d", maxRows(5)), filter("a", rows(ana, "a")), mask("b", sees(ana, catalog.Hash))),
			want:     deniedAs(notMet),
		},
		"the policy of the highest priority is the one that denies": {
			policies: given(control("b", unmet), control("c", unmet).priority(1).via(global)),
			want: answer{
				Denial: deniedAs(notMet).Denial, Filter: "FALSE",
				Violations: []string{`policy "c": ` + notMet, `policy "b": ` + notMet},
			},
		},
		"a tag on a touched column brings the policy": {policies: given(control("c", unmet).via(tagOnEmail)), want: deniedAs(notMet)},
		"a tag on another column does not":            {policies: given(control("c", unmet).via(tagOnEmail)), change: touching("id")},
		"each touched column brings its own policies": {
			policies: given(control("b").via(tagOnColumns("id")), control("c", unmet).via(tagOnEmail)),
			want:     deniedAs(notMet),
		},
		"a policy that arrives several times applies once": {
			policies: given(control("c", unmet).via(tagOnEmail, tagOnColumns("id"), tagOnSchema, global)),
			want:     deniedAs(notMet),
		},
	}
	for _, action := range []authz.Action{
		authz.Read, authz.Write, authz.Create, authz.Alter, authz.Rename, authz.Drop,
		authz.Compact, authz.ExpireSnapshots, authz.RemoveOrphanFiles, authz.RewriteManifests,
	} {
		examples["they concern "+string(action)] = example{given(control("c", unmet)), operation(action), deniedAs(notMet)}
	}
	run(t, examples)
}

func TestAccessControlFiltersAndLimits(t *testing.T) {
	noRows := func(detail string) answer { return answer{Filter: "FALSE", Violations: violation(detail)} }
	run(t, map[string]example{
		"every filter whose test passes applies": {
			policies: given(control("c", restricts(nil, "p"), noFilterApplies, restricts(condition("true"), "d = ${user.dept}"))),
			want:     answer{Filter: "((p) AND (d = 'sales'))"},
		},
		"every policy applies, and then the winning ROW_FILTER": {
			policies: given(filter("a", rows(ana, "a")), control("c", restricts(nil, "p OR q")), control("d", restricts(nil, "r"))),
			want:     answer{Filter: "(p OR q) AND (r) AND (a)"},
		},
		"a ROW_FILTER that gives all rows does not lift them": {
			policies: given(filter("a", allRows(ana)), control("c", restricts(nil, "p"))),
			want:     answer{Filter: "(p)"},
		},
		"if none applies there are no rows": {
			policies: given(control("c", noFilterApplies), filter("a", rows(ana, "a"))),
			want:     noRows(noFilter),
		},
		"if one lacks an attribute there are no rows": {
			policies: given(control("c", restricts(nil, "p"), restricts(nil, "t = ${user.team}"))),
			want:     noRows(`row filter "f2" needs an attribute that the user lacks`),
		},
		"if one is in doubt there are no rows": {
			policies: given(control("c", restricts(nil, "p"), restricts(condition(inDoubt), "q"))),
			want:     noRows(`the test of row filter "f2" cannot be evaluated (no such key: absent)`),
		},
		"a disabled filter does not count as one": {
			policies: given(control("c", restricts(nil, "p"), func(c *catalog.AccessControlContent) { c.RowFilters[0].Enabled = false })),
		},
		"they concern only reads": {
			policies: given(control("c", noFilterApplies, maxRows(5))),
			change:   operation(authz.Write),
		},
		"the smallest maxRows applies": {
			policies: given(control("c", maxRows(50)), control("d", maxRows(5)), control("e", maxRows(500)), control("f")),
			want:     answer{MaxRows: new(5)},
		},
		"a maxRows of zero is a limit": {
			policies: given(control("c", maxRows(0)), control("d", maxRows(5))),
			want:     answer{MaxRows: new(0)},
		},
	})
}

func TestActionsAndModes(t *testing.T) {
	c := func(clauses ...clause) []policy { return given(control("c", clauses...)) }
	logged := []string{"c"}
	notice := []string{"ask hr"}
	block := does(catalog.BlockAction)
	alert := does(catalog.AlertAction)
	notify := says(catalog.NotifyAction, "ask hr")
	run(t, map[string]example{
		"BLOCK denies where there would only be no rows": {policies: c(noFilterApplies, block), want: deniedAs(noFilter)},
		"BLOCK does nothing without a violation":         {policies: c(restricts(nil, "p"), block), want: answer{Filter: "(p)"}},
		"the first BLOCK gives the message": {
			policies: c(unmet, says(catalog.BlockAction, "first"), says(catalog.BlockAction, "second")),
			want:     answer{Denial: deniedAs(notMet).Denial + ": first", Filter: "FALSE", Violations: violation(notMet)},
		},
		"LOG logs without a violation":           {policies: c(does(catalog.LogAction)), want: answer{Logged: logged}},
		"ALERT does nothing without a violation": {policies: c(alert)},
		"ALERT logs a violation and marks it, whatever follows": {
			policies: given(control("c", noFilterApplies, alert), control("d", does(catalog.LogAction))),
			want:     answer{Filter: "FALSE", Violations: violation(noFilter), Logged: []string{"c", "d"}, Alert: true},
		},
		"NOTIFY is silent if nothing is restricted": {policies: c(notify)},
		"NOTIFY tells of a filter":                  {policies: c(restricts(nil, "p"), notify), want: answer{Filter: "(p)", Notices: notice}},
		"NOTIFY tells of a limit":                   {policies: c(maxRows(5), notify), want: answer{MaxRows: new(5), Notices: notice}},
		"NOTIFY tells of a denial": {
			policies: c(unmet, notify),
			want:     answer{Denial: deniedAs(notMet).Denial, Filter: "FALSE", Violations: violation(notMet), Notices: notice},
		},
		"NOTIFY has a default message": {
			policies: c(maxRows(5), does(catalog.NotifyAction)),
			want:     answer{MaxRows: new(5), Notices: []string{"A policy restricts this access."}},
		},
		"MONITOR neither filters nor limits": {policies: c(monitored, restricts(nil, "p"), maxRows(5))},
		"MONITOR does not mask":              {policies: c(monitored, restricts(nil, "p"), does(catalog.MaskAction))},
		"MONITOR logs a violation instead of denying": {
			policies: c(monitored, unmet, block),
			want:     answer{Violations: violation(notMet), Logged: logged},
		},
		"MONITOR still runs LOG": {policies: c(monitored, does(catalog.LogAction)), want: answer{Logged: logged}},
		"MONITOR still runs ALERT and NOTIFY": {
			policies: c(monitored, noFilterApplies, alert, notify),
			want:     answer{Violations: violation(noFilter), Logged: logged, Alert: true, Notices: notice},
		},
	})
}

func TestADenialTellsOnlyTheMessageOfAPolicyThatIsNotReadable(t *testing.T) {
	denial := newWorld(t, control("c", unmet, says(catalog.BlockAction, "ask hr"))).evaluate().Denial
	equal(t, denial.Explain(func(*catalog.Policy) bool { return false }), "a policy denies it: ask hr")
}

func TestAFilterAMaskOrALimitRestricts(t *testing.T) {
	for _, p := range given(filter("filter", rows(ana, "a")), mask("mask", sees(ana, catalog.Hash)), control("limit", maxRows(5))) {
		if !newWorld(t, p).evaluate().Restricted() {
			t.Errorf("a %s does not restrict", p.Name)
		}
	}
	equal(t, newWorld(t, control("c", does(catalog.LogAction))).evaluate().Restricted(), false)
}
