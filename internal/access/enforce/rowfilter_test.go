package enforce_test

import (
	"testing"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

func TestRowFilters(t *testing.T) {
	againstAncestor := func(routes ...route) []policy {
		return given(filter("a", rows(ana, "a")).via(routes...), filter("b", rows(ana, "b")).via(tagOnSchema))
	}
	run(t, map[string]example{
		"no policy leaves the data open": {},
		"a rule without an expression wins and gives all rows": {
			policies: given(filter("a", allRows(ana)), filter("b", rows(ana, "b"))),
		},
		"a rule without an expression gives no rows if it is in doubt": {
			policies: given(filter("a", allRows(when(ana, inDoubt)))),
			want:     answer{Filter: "FALSE"},
		},
		"leaving a tagged column out does not escape its filter": {
			policies: given(filter("a", rows(ana, "a")).via(tagOnEmail)),
			change:   touching("id"),
			want:     answer{Filter: "(a)"},
		},
		"touching only the tagged column does not make it every column": {
			policies: againstAncestor(tagOnEmail),
			change:   touching("Email"),
			want:     answer{Filter: "(b)"},
		},
		"two tags that cover the columns between them are not a tag on every column": {
			policies: againstAncestor(tagOnEmail, tagOnColumns("id", "born")),
			want:     answer{Filter: "(b)"},
		},
		"a tag is on every column if each has the policy's value": {
			policies: againstAncestor(tagWithValues("secret", "secret", "secret")),
			want:     answer{Filter: "(a)"},
		},
		"a column with another value does not count": {
			policies: againstAncestor(tagWithValues("secret", "secret", "open")),
			want:     answer{Filter: "(b)"},
		},
		"a tag on a column does not worsen the place of a tag on the table": {
			policies: againstAncestor(tagOnTable, tagOnEmail),
			want:     answer{Filter: "(a)"},
		},
		"a deleted tag or policy on a column is passed over": {
			policies: given(filter("a", rows(ana, "a")).via(tagOnEmail), filter("b", rows(ana, "b")).via(tagOnEmail), filter("c", rows(ana, "c"))),
			change: func(w *world) {
				delete(w.scope.Tags, "tag0")
				delete(w.scope.Policies, "b")
			},
			want: answer{Filter: "(c)"},
		},
		"unknown columns do not matter to a filter": {
			policies: given(filter("a", rows(ana, "a"))),
			change:   unknownColumns,
			want:     answer{Filter: "(a)"},
		},
		"a view is filtered like a table": {
			policies: given(filter("a", rows(ana, "a"))),
			change:   func(w *world) { w.Object.Type = catalog.View },
			want:     answer{Filter: "(a)"},
		},
		"a fileset has no rows to filter": {
			policies: given(filter("a", rows(ana, "a"))),
			change:   func(w *world) { w.Object.Type = catalog.Fileset },
		},
		"a write is neither filtered nor masked": {
			policies: given(filter("a", rows(ana, "a")), mask("b", sees(ana, catalog.Hash))),
			change:   operation(authz.Write),
		},
	})
}

func TestPlaceholders(t *testing.T) {
	expands := func(expression, want string) example {
		return example{policies: given(filter("a", rows(ana, expression))), want: answer{Filter: want}}
	}
	inTrino := expands("n = ${user.nickname}", `(n = 'o''\')`)
	inTrino.change = func(w *world) { w.Dialect = sql.Trino }
	run(t, map[string]example{
		"the name":                 expands("owner = ${user.name}", "(owner = 'ana')"),
		"the groups, with public":  expands("g IN (${user.groups})", "(g IN ('analysts', 'public'))"),
		"the roles":                expands("r IN (${user.roles})", "(r IN ('Reader'))"),
		"an attribute":             expands("d = ${user.dept}", "(d = 'sales')"),
		"several values in a list": expands("r IN (${user.region})", "(r IN ('EU', 'US'))"),
		"several values where one fits give no rows": expands("r = ${user.region}", "FALSE"),
		"a missing attribute gives no rows":          expands("TRUE OR t = ${user.team}", "FALSE"),
		"a value is escaped for PostgreSQL":          expands("n = ${user.nickname}", `(n = E'o''\\')`),
		"a value is escaped for Trino":               inTrino,
		"an empty list is a missing attribute": {
			policies: given(filter("a", rows(ana, "d NOT IN (${user.dept})"))),
			change:   func(w *world) { w.Subject.Attributes["dept"] = []string{} },
			want:     answer{Filter: "FALSE"},
		},
		"an attribute cannot stand in for the name": {
			policies: given(filter("a", rows(ana, "owner = ${user.name}"))),
			change:   func(w *world) { w.Subject.Attributes["name"] = []string{"bob"} },
			want:     answer{Filter: "(owner = 'ana')"},
		},
	})
}

func TestAnUnknownDialectGivesNoRowsAndNullMasks(t *testing.T) {
	w := newWorld(t, filter("a", rows(ana, "TRUE")), mask("b", seesCustom(ana, "{col}")))
	w.Dialect = "ORACLE"
	equal(t, w.answer(t), answer{Filter: "FALSE", Masks: []string{"Email: NULLIFY by b"}})
}
