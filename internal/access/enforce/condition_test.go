package enforce_test

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
)

func withContext(t *testing.T, text catalog.JSON) func(*world) {
	t.Helper()
	context, err := enforce.NewContext(text)
	if err != nil {
		t.Fatal(err)
	}
	return func(w *world) { w.Context = context }
}

func withoutNamedColumns(action authz.Action) func(*world) {
	return func(w *world) {
		w.Operation = action
		w.Columns = nil
	}
}

func TestWhatAConditionReads(t *testing.T) {
	holds := func(text string, change func(*world)) example {
		return example{policies: given(control("c", requires(condition(text)))), change: change}
	}
	run(t, map[string]example{
		"the subject":                        holds("user.name == 'ana' && user.groups == ['analysts', 'public'] && user.roles == ['Reader']", nil),
		"each attribute as a list":           holds("user.attributes.dept == ['sales'] && !('team' in user.attributes)", nil),
		"the object, in lower case":          holds("object.type == 'TABLE' && object.fullName == 'lake.sales.orders'", nil),
		"the operation":                      holds("operation == 'EXPIRE_SNAPSHOTS'", operation(authz.ExpireSnapshots)),
		"the touched columns, in lower case": holds("columns == ['email']", touching("Email")),
		"no column for a bare DROP":          holds("columns == []", withoutNamedColumns(authz.Drop)),
		"the request's clock, in any zone":   holds("now.getHours('Europe/Paris') == 13", nil),
		"the string extensions":              holds("user.name.upperAscii() == 'ANA'", nil),
		"whole numbers in the context as int": holds(
			"context.n % 2 == 1 && context.deep.list[0] % 2 == 0 && context.share < 1",
			withContext(t, `{"n": 3, "deep": {"list": [4]}, "share": 0.5}`),
		),
		"no column of an object that has none": holds("columns == []", func(w *world) {
			unknownColumns(w)
			w.Object.Type = catalog.Fileset
		}),
	})
}

func TestAConditionThatCannotBeEvaluatedDenies(t *testing.T) {
	for name, c := range map[string]struct {
		condition string
		change    func(*world)
		words     string
	}{
		"a missing attribute":       {"user.attributes.team != ['x']", touching(), "no such key: team"},
		"a result that is not bool": {"context.n", withContext(t, `{"n": 1}`), "neither true nor false"},
		"unknown columns of a READ": {"!('ssn' in columns)", unknownColumns, "columns"},
		"unknown columns of a WRITE": {"!('ssn' in columns)", func(w *world) {
			unknownColumns(w)
			w.Operation = authz.Write
		}, "columns"},
		"too high a cost": {
			"context.l.all(a, context.l.all(b, context.l.all(c, a == c)))",
			withContext(t, catalog.JSON(`{"l": [1`+strings.Repeat(", 1", 99)+`]}`)), "cost limit",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, control("c", requires(condition(c.condition))))
			c.change(w)
			denial := w.answer(t).Denial
			if !strings.Contains(denial, "cannot be evaluated") || !strings.Contains(denial, c.words) {
				t.Errorf("the denial is %q; want doubt about %q", denial, c.words)
			}
		})
	}
}

func TestADecisionSaysWhetherAConditionReadTheColumns(t *testing.T) {
	other := requires(condition("user.name != 'columns'"))
	equal(t, newWorld(t, control("c", requires(condition("size(columns) > 0")), other)).evaluate().OnColumnNames, true)
	equal(t, newWorld(t, control("c", other)).evaluate().OnColumnNames, false)
}

func TestCheckSaysWhichRuleIsUnsound(t *testing.T) {
	for words, p := range map[string]policy{
		"filters is empty":                      filter("a"),
		"filters[1]: line 1, column 1 of the":   filter("a", allRows(ana), allRows(when(ana, "tags == []"))),
		"masks[0]: line 1, column 1 of the":     mask("a", sees(when(ana, "user.name"), catalog.Hash)),
		"requirements[0]: the value is not a":   control("c", requires(attribute("dept", catalog.Regex, "("))),
		"filters[0]: line 1, column 1: {col}":   filter("a", rows(ana, "{col} = 1")),
		"masks[0]: line 1, column 6: write":     mask("a", seesCustom(ana, "{col}; 1")),
		"rowFilters[0]: line 1, column 2: this": control("c", restricts(nil, "a) OR (b")),
	} {
		if err := enforce.Check(&p.Content); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("Check gives %v; want %q", err, words)
		}
	}
	sound := control("c", requires(attribute("dept", catalog.Regex, "s.*")), requires(condition(inDoubt)))
	equal(t, enforce.Check(&sound.Content), nil)
}

func TestMentionsAreTheNamesThatAPolicyDependsOn(t *testing.T) {
	of := func(p policy) enforce.Mentions { return enforce.MentionsOf(&catalog.Policy{Definition: p.Definition}) }
	expression := of(filter("a", rows(ana, `sub_region = Region AND "a""b" = id2`)))
	for column, want := range map[string]bool{"REGION": true, `a"b`: true, "sub": false, "id": false, "gion": false} {
		if got := expression.Column(column); got != want {
			t.Errorf("the expression mentions %q: %v", column, got)
		}
	}
	summary := func(m enforce.Mentions) [3]bool { return [3]bool{m.FullName, m.SomeColumn(), m.Column("any")} }
	equal(t, summary(expression), [3]bool{false, true, false})
	equal(t, summary(of(filter("a", allRows(when(ana, "user.name == 'x'"))))), [3]bool{false, false, false})
	equal(t, summary(of(filter("a", allRows(when(ana, "object.fullName == 'x'"))))), [3]bool{true, false, false})
	equal(t, summary(of(control("c", requires(condition("'x' in columns"))))), [3]bool{false, true, true})
	equal(t, summary(of(control("c", requires(condition("1 +"))))), [3]bool{true, true, true})
}

func TestAContextIsAnObjectOrAbsent(t *testing.T) {
	absent, err := enforce.NewContext("")
	equal(t, err, nil)
	equal(t, absent, enforce.Context{})
	_, err = enforce.NewContext("[1]")
	equal(t, catalog.CodeOf(err), catalog.BadInput)
}
