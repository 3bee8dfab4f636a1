package enforce_test

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

type namedRoute struct {
	name  string
	route route
}

// In each pair of places, the policy in the worse one has the higher priority and the earlier name.
func TestABetterPlaceWinsWhateverThePriority(t *testing.T) {
	filterPlaces := [][]namedRoute{
		{{"a tag on the table", tagOnTable}},
		{{"a tag on every column", tagOnEveryColumn}},
		{{"a tag on the schema", tagOnSchema}, {"a tag on the catalog", tagOnCatalog}},
		{{"a tag on one column", tagOnEmail}},
		{{"an attachment to the table", attachedToTable}, {"an attachment above", attachedToCatalog}, {"being global", global}},
	}
	maskPlaces := [][]namedRoute{
		{{"a tag on the column", tagOnEmail}},
		{{"a tag on the table", tagOnTable}, {"a tag on the schema", tagOnSchema}, {"a tag on the catalog", tagOnCatalog}},
		filterPlaces[4],
	}
	examples := map[string]example{}
	eachPair(filterPlaces, func(better, worse namedRoute) {
		examples["filter: "+better.name+" beats "+worse.name] = example{
			policies: given(filter("a", rows(ana, "a")).via(worse.route).priority(9), filter("b", rows(ana, "b")).via(better.route)),
			want:     answer{Filter: "(b)"},
		}
	})
	eachPair(maskPlaces, func(better, worse namedRoute) {
		examples["mask: "+better.name+" beats "+worse.name] = example{
			policies: given(
				mask("a", sees(ana, catalog.Redact)).via(worse.route).priority(9),
				mask("b", sees(ana, catalog.Hash)).via(better.route),
			),
			want: answer{Masks: []string{"Email: HASH by b"}},
		}
	})
	run(t, examples)
}

func eachPair(places [][]namedRoute, visit func(better, worse namedRoute)) {
	for i, place := range places {
		for _, later := range places[i+1:] {
			for _, better := range place {
				for _, worse := range later {
					visit(better, worse)
				}
			}
		}
	}
}

// An entry is a policy that can be written as a filter and as a mask, since both are chosen by the same rules.
type entry struct {
	name     string
	rules    []catalog.Audience
	routes   []route
	priority int
	disabled bool
	schema   string
	table    string
}

// policies returns the entry in both forms. The expression of each rule is the policy's name and the rule's number.
func (e entry) policies() []policy {
	var filters []*catalog.RowFilterRule
	var masks []*catalog.ColumnMaskRule
	for i, audience := range e.rules {
		expression := e.name + string(rune('1'+i))
		filters = append(filters, rows(audience, expression))
		masks = append(masks, seesCustom(audience, expression))
	}
	both := given(filter(e.name+" filter", filters...), mask(e.name+" mask", masks...))
	for i := range both {
		both[i].Priority = e.priority
		both[i].Enabled = !e.disabled
		if e.routes != nil {
			both[i].routes = e.routes
		}
		if e.schema != "" {
			both[i] = both[i].tables(e.schema, e.table)
		}
	}
	return both
}

func TestFiltersAndMasksAreChosenByTheSameRules(t *testing.T) {
	to := func(audiences ...catalog.Audience) []catalog.Audience { return audiences }
	via := func(routes ...route) []route { return routes }
	groups := func(names ...string) catalog.Audience { return catalog.Audience{Groups: names} }
	roles := func(names ...string) catalog.Audience { return catalog.Audience{Roles: names} }
	const open = ""
	cases := map[string]struct {
		entries []entry
		winner  string // a policy and its rule; "?" in place of the rule's number if it is in doubt
	}{
		"a higher priority wins within a place": {[]entry{{name: "a", rules: to(ana)}, {name: "b", rules: to(ana), priority: 1}}, "b1"},
		"the name breaks a tie, in any case":    {[]entry{{name: "B", rules: to(ana)}, {name: "a", rules: to(ana)}}, "a1"},
		"a nearer tag above is no better": {
			[]entry{{name: "b", rules: to(ana), routes: via(tagOnSchema)}, {name: "a", rules: to(ana), routes: via(tagOnCatalog)}}, "a1",
		},
		"an attachment is no better than being global": {
			[]entry{{name: "b", rules: to(ana)}, {name: "a", rules: to(ana), routes: via(global)}}, "a1",
		},
		"a policy that arrives twice takes its better place": {
			[]entry{{name: "a", rules: to(ana)}, {name: "b", rules: to(ana), routes: via(attachedToTable, tagOnCatalog, global)}}, "b1",
		},
		"a policy that does not reach the table is no candidate": {[]entry{{name: "a", rules: to(ana), routes: via(nowhere)}}, open},
		"a disabled policy is no candidate":                      {[]entry{{name: "a", rules: to(ana), disabled: true}, {name: "b", rules: to(ana)}}, "b1"},

		"a rule for a group of the user":       {[]entry{{name: "a", rules: to(groups("hr", "analysts"))}}, "a1"},
		"a rule for a role, in any case":       {[]entry{{name: "a", rules: to(roles("READER"))}}, "a1"},
		"rules for others leave the data open": {[]entry{{name: "a", rules: to(bob, groups("hr"), roles("writer"))}}, open},
		"users and groups are case-sensitive": {
			[]entry{{name: "a", rules: to(catalog.Audience{Users: []string{"Ana"}}, groups("Analysts"))}}, open,
		},
		"a policy for others gives way":           {[]entry{{name: "a", rules: to(bob)}, {name: "b", rules: to(ana)}}, "b1"},
		"the first rule that names the user wins": {[]entry{{name: "a", rules: to(bob, roles("reader"), ana)}}, "a2"},

		"public applies if no rule names the user": {[]entry{{name: "a", rules: to(bob, everyone)}}, "a2"},
		"the first public rule wins":               {[]entry{{name: "a", rules: to(everyone, everyone)}}, "a1"},
		"the first public policy wins": {
			[]entry{{name: "a", rules: to(everyone)}, {name: "b", rules: to(everyone), priority: 1}}, "b1",
		},
		"a later rule that names the user beats public": {[]entry{{name: "a", rules: to(everyone, ana)}}, "a2"},
		"a worse place that names the user beats public": {
			[]entry{{name: "a", rules: to(everyone), routes: via(tagOnTable)}, {name: "b", rules: to(ana), routes: via(global)}}, "b1",
		},
		"an audience of public and a group of the user names the user": {
			[]entry{{name: "a", rules: to(groups("public", "analysts"), ana)}}, "a1",
		},

		"a rule whose condition holds wins":         {[]entry{{name: "a", rules: to(when(ana, "true"), ana)}}, "a1"},
		"a rule whose condition fails is passed":    {[]entry{{name: "a", rules: to(when(ana, "false"), ana)}}, "a2"},
		"a failed condition falls back to public":   {[]entry{{name: "a", rules: to(everyone, when(ana, "false"))}}, "a1"},
		"a public rule has to meet its condition":   {[]entry{{name: "a", rules: to(when(everyone, "false"), everyone)}}, "a2"},
		"a rule in doubt wins and closes":           {[]entry{{name: "a", rules: to(when(ana, inDoubt), ana)}}, "a?"},
		"a public rule in doubt closes":             {[]entry{{name: "a", rules: to(when(everyone, inDoubt))}}, "a?"},
		"a condition that does not compile closes":  {[]entry{{name: "a", rules: to(when(ana, "1 +"))}}, "a?"},
		"a named rule beats a public rule in doubt": {[]entry{{name: "a", rules: to(when(everyone, inDoubt), ana)}}, "a2"},
		"doubt about someone else is no matter":     {[]entry{{name: "a", rules: to(when(bob, inDoubt), ana)}}, "a2"},
		"doubt in a policy that loses is no matter": {[]entry{{name: "a", rules: to(ana)}, {name: "b", rules: to(when(ana, inDoubt))}}, "a1"},

		"patterns take * and ?, in any case": {[]entry{{name: "a", rules: to(ana), schema: "SA*", table: "o?DERS"}}, "a1"},
		"a pattern for another schema":       {[]entry{{name: "a", rules: to(ana), schema: "hr", table: "*"}}, open},
		"a pattern must match a whole name":  {[]entry{{name: "a", rules: to(ana), schema: "*", table: "order"}}, open},
	}
	examples := map[string]example{}
	for name, c := range cases {
		var e example
		for _, one := range c.entries {
			e.policies = append(e.policies, one.policies()...)
		}
		if c.winner != open {
			by := " by " + c.winner[:1] + " mask"
			e.want = answer{Filter: "(" + c.winner + ")", Masks: []string{"Email: CUSTOM" + by + ": " + c.winner}}
			if c.winner[1] == '?' {
				e.want = answer{Filter: "FALSE", Masks: []string{"Email: NULLIFY" + by}}
			}
		}
		examples[name] = e
	}
	run(t, examples)
}
