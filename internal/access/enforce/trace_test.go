package enforce_test

import (
	"fmt"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestTheTraceSaysWhatBecameOfEachPolicy(t *testing.T) {
	hash := sees(ana, catalog.Hash)
	for name, c := range map[string]struct {
		policies []policy
		want     []string
	}{
		"access control": {
			given(
				control("a"), control("b", restricts(nil, "p")), control("c", maxRows(5)),
				control("d", noFilterApplies), control("e", monitored, unmet), control("f").disabled(),
			),
			[]string{
				"a APPLIED: the user meets its requirements",
				"b APPLIED: rows must pass p",
				"c APPLIED: at most 5 rows may be read",
				"d VIOLATED: " + noFilter,
				"e MONITORED: " + notMet,
				"f DISABLED: the policy is disabled",
			},
		},
		"filters, in the order of their places": {
			given(
				filter("a", rows(ana, "a")).disabled(),
				filter("b", rows(ana, "b")).tables("hr", "*"),
				filter("c", rows(ana, "c")).via(tagOnEmail),
				filter("d", rows(bob, "x"), rows(ana, "d")).via(tagOnSchema),
				filter("e", rows(bob, "e")).via(tagOnEveryColumn),
				filter("f", rows(everyone, "f")).via(tagOnTable),
			),
			[]string{
				"f SELF OVERRIDDEN: rule 1 is for everyone, but another policy names the user",
				"e SELF_AND_ALL_DESCENDANTS NO_MATCH: none of its rules is for the user",
				"d ANCESTOR APPLIED: rule 2 is for the user, and gives the rows that pass d",
				"c DESCENDANT OVERRIDDEN: rule 1 is for the user, but another policy comes first",
				"a DISABLED: the policy is disabled",
				"b NO_MATCH: its patterns do not match the table",
			},
		},
		"two public filters": {
			given(filter("a", allRows(everyone)), filter("b", allRows(everyone))),
			[]string{
				"a APPLIED: rule 1 is for everyone, and gives all rows",
				"b OVERRIDDEN: rule 1 is for everyone, but another policy comes first",
			},
		},
		"a filter in doubt": {
			given(filter("a", allRows(when(ana, inDoubt)))),
			[]string{"a APPLIED: the condition of rule 1 cannot be evaluated (no such key: absent), so it counts, and gives no rows"},
		},
		"a filter that lacks an attribute": {
			given(filter("a", rows(ana, "${user.team} = t"))),
			[]string{"a APPLIED: rule 1 is for the user, and gives no rows, as it needs an attribute that the user lacks"},
		},
		"masks by column, and then those that match no column": {
			given(
				mask("a", hash).columns("phone"),
				mask("b", hash).tables("hr", "*"),
				mask("c", hash).columns("phone").disabled(),
				mask("d", hash).columns("email", "born").via(tagOnTable),
				mask("e", sees(ana, catalog.NoMask)).via(tagOnEmail),
				mask("f", hash).disabled(),
				mask("g", hash).columns("phone").via(tagOnEmail, attachedToTable),
			),
			[]string{
				"e on Email SELF APPLIED: rule 1 is for the user, and gives the mask NONE",
				"d on Email ANCESTOR OVERRIDDEN: rule 1 is for the user, but another policy comes first",
				"f on Email DISABLED: the policy is disabled",
				"d on born ANCESTOR APPLIED: rule 1 is for the user, and gives the mask NULLIFY, as HASH does not fit the type \"date\"",
				"g SELF NO_MATCH: its patterns match none of the columns",
				"a NO_MATCH: its patterns match none of the columns",
				"b NO_MATCH: its patterns do not match the table",
				"c DISABLED: the policy is disabled",
			},
		},
		"access control, then filters, then masks, even after a denial": {
			given(mask("a", hash), filter("b", allRows(ana)), control("c", unmet)),
			[]string{
				"c VIOLATED: " + notMet,
				"b APPLIED: rule 1 is for the user, and gives all rows",
				"a on Email APPLIED: rule 1 is for the user, and gives the mask HASH",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for step := range newWorld(t, c.policies...).evaluate().Trace() {
				line := step.Policy.Name
				if step.Column != nil {
					line += " on " + *step.Column
				}
				if step.MatchType != nil {
					line += " " + string(*step.MatchType)
				}
				got = append(got, fmt.Sprintf("%s %s: %s", line, step.Outcome, step.Detail))
			}
			equal(t, got, c.want)
		})
	}
}
