package enforce_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

func TestAMaskThatDoesNotFitTheDataTypeNullifies(t *testing.T) {
	text := []string{"", "text", "varchar(64)"}
	shortText := append(slices.Clone(text), "varchar(10)")
	fitting := map[catalog.MaskType][]string{
		catalog.Redact:       shortText,
		catalog.ShowFirst4:   shortText,
		catalog.ShowLast4:    shortText,
		catalog.Hash:         text,
		catalog.DateShowYear: {"date", "timestamptz"},
		catalog.Nullify:      nil,
	}
	examples := map[string]example{}
	for maskType, fits := range fitting {
		for _, dataType := range []string{"", "text", "varchar(64)", "varchar(10)", "date", "timestamptz", "bigint"} {
			for _, dialect := range []sql.Dialect{sql.PostgreSQL, sql.Trino} {
				applied := catalog.Nullify
				if slices.Contains(fits, dataType) {
					applied = maskType
				}
				examples[fmt.Sprintf("%s of %q in %s is %s", maskType, dataType, dialect, applied)] = example{
					policies: given(mask("a", sees(ana, maskType))),
					change: func(w *world) {
						w.Dialect = dialect
						w.Columns[1].DataType = &dataType
					},
					want: answer{Masks: []string{"Email: " + string(applied) + " by a"}},
				}
			}
		}
	}
	run(t, examples)
}

func TestMasks(t *testing.T) {
	run(t, map[string]example{
		"NONE wins like any other and leaves the column open": {
			policies: given(mask("a", sees(ana, catalog.NoMask)), mask("b", sees(ana, catalog.Hash))),
		},
		"NONE in doubt nullifies": {
			policies: given(mask("a", sees(when(ana, inDoubt), catalog.NoMask))),
			want:     answer{Masks: []string{"Email: NULLIFY by a"}},
		},
		"a custom mask has the column and the subject filled in": {
			policies: given(mask("a", seesCustom(ana, "{col} || ${user.dept}"))),
			want:     answer{Masks: []string{`Email: CUSTOM by a: "Email" || 'sales'`}},
		},
		"a custom mask that lacks an attribute nullifies": {
			policies: given(mask("a", seesCustom(ana, "{col} || ${user.team}"))),
			want:     answer{Masks: []string{"Email: NULLIFY by a"}},
		},
		"each column has its own winner": {
			policies: given(mask("a", sees(ana, catalog.Hash)).columns("EM?IL"), mask("b", sees(ana, catalog.DateShowYear)).columns("*")),
			want:     answer{Masks: []string{"id: NULLIFY by b", "Email: HASH by a", "born: DATE_SHOW_YEAR by b"}},
		},
		"a tag on one column masks no other": {
			policies: given(mask("a", sees(ana, catalog.Hash)).columns("*").via(tagOnEmail)),
			want:     answer{Masks: []string{"Email: HASH by a"}},
		},
		"columns with different tags keep their own candidates": {
			policies: given(
				mask("a", sees(ana, catalog.Hash)).columns("*").via(tagOnEmail),
				mask("b", sees(ana, catalog.Nullify)).columns("*").via(tagOnColumns("id", "born")),
			),
			want: answer{Masks: []string{"id: NULLIFY by b", "Email: HASH by a", "born: NULLIFY by b"}},
		},
		"columns with different values of a tag keep their own candidates": {
			policies: given(mask("a", sees(ana, catalog.Hash)).columns("*").via(tagWithValues("open", "secret", ""))),
			want:     answer{Masks: []string{"Email: HASH by a"}},
		},
		"columns that share only their first tag keep their own candidates": {
			policies: given(
				mask("a", sees(ana, catalog.Nullify)).columns("born").via(tagOnEveryColumn),
				mask("b", sees(ana, catalog.Hash)).columns("*").via(tagOnEmail),
			),
			want: answer{Masks: []string{"Email: HASH by b", "born: NULLIFY by a"}},
		},
		"a tagged column must match the patterns too": {
			policies: given(mask("a", sees(ana, catalog.Hash)).columns("born").via(tagOnEmail)),
		},
		"a column that is not touched gets no mask": {
			policies: given(mask("a", sees(ana, catalog.Hash))),
			change:   touching("id"),
		},
		"a named column need not be registered, and counts as text": {
			policies: given(mask("a", sees(ana, catalog.Hash)).columns("*")),
			change:   touching("phone"),
			want:     answer{Masks: []string{"phone: HASH by a"}},
		},
	})
}

func TestUnknownColumnsAreDeniedWhereAMaskCouldCoverThem(t *testing.T) {
	denied := answer{
		Denial: "it has no registered columns, and a mask may cover some; name the columns, or register them",
		Filter: "FALSE",
	}
	under := func(p policy, want answer) example { return example{given(p), unknownColumns, want} }
	run(t, map[string]example{
		"a mask for the user denies":             under(mask("a", sees(ana, catalog.Hash)), denied),
		"a mask for everyone denies":             under(mask("a", sees(everyone, catalog.Hash)), denied),
		"NONE in doubt denies":                   under(mask("a", sees(when(ana, inDoubt), catalog.NoMask)), denied),
		"a MASK action denies":                   under(control("a", restricts(nil, "p"), does(catalog.MaskAction)), denied),
		"NONE does not deny":                     under(mask("a", sees(ana, catalog.NoMask)), answer{}),
		"a mask for someone else does not deny":  under(mask("a", sees(bob, catalog.Hash)), answer{}),
		"a disabled mask does not deny":          under(mask("a", sees(ana, catalog.Hash)).disabled(), answer{}),
		"a mask for another table does not deny": under(mask("a", sees(ana, catalog.Hash)).tables("*", "x"), answer{}),
		"an empty list of columns asks about rows alone": {
			policies: given(mask("a", sees(ana, catalog.Hash)), filter("b", rows(ana, "b"))),
			change:   touching(),
			want:     answer{Filter: "(b)"},
		},
		"a policy's denial is the one that is reported": {
			policies: given(mask("a", sees(ana, catalog.Hash)), control("c", unmet)),
			change:   unknownColumns,
			want:     deniedAs(notMet),
		},
	})
}

func TestMaskableTellsOfColumnsThatWereNotNamed(t *testing.T) {
	equal(t, newWorld(t, mask("a", sees(ana, catalog.Hash)).columns("phone")).evaluate().Maskable, true)
	equal(t, newWorld(t, mask("a", sees(ana, catalog.Hash)).via(tagOnEmail)).evaluate().Maskable, false)
}

func TestTheMaskActionNullsColumnsInsteadOfHidingRows(t *testing.T) {
	overlay := func(name, predicate string) policy {
		return control(name, restricts(nil, predicate), does(catalog.MaskAction, "EMAIL"))
	}
	run(t, map[string]example{
		"it covers every column by default": {
			policies: given(control("c", restricts(nil, "p"), does(catalog.MaskAction))),
			change:   touching("id", "born"),
			want: answer{Masks: []string{
				`id: CUSTOM by c: CASE WHEN (p) THEN "id" END`,
				`born: CUSTOM by c: CASE WHEN (p) THEN "born" END`,
			}},
		},
		"it covers only the columns that it names, in any case": {
			policies: given(overlay("c", "p")),
			want:     answer{Masks: []string{`Email: CUSTOM by c: CASE WHEN (p) THEN "Email" END`}},
		},
		"it goes on top of the winning mask": {
			policies: given(overlay("c", "p"), mask("a", seesCustom(ana, "lower({col})"))),
			want:     answer{Masks: []string{`Email: CUSTOM by c: CASE WHEN (p) THEN lower("Email") END`}},
		},
		"NONE does not lift it": {
			policies: given(overlay("c", "p"), mask("a", sees(ana, catalog.NoMask))),
			want:     answer{Masks: []string{`Email: CUSTOM by c: CASE WHEN (p) THEN "Email" END`}},
		},
		"it leaves NULLIFY as it is": {
			policies: given(overlay("c", "p"), mask("a", sees(ana, catalog.Nullify))),
			want:     answer{Masks: []string{"Email: NULLIFY by a"}},
		},
		"two of them nest": {
			policies: given(overlay("c", "p"), overlay("d", "q")),
			want:     answer{Masks: []string{`Email: CUSTOM by d: CASE WHEN (q) THEN CASE WHEN (p) THEN "Email" END END`}},
		},
		"a violation nullifies the columns in every row": {
			policies: given(control("c", noFilterApplies, does(catalog.MaskAction, "email")), mask("a", sees(ana, catalog.Hash))),
			want:     answer{Masks: []string{"Email: NULLIFY by c"}, Violations: violation(noFilter)},
		},
		"it does nothing without a filter": {
			policies: given(control("c", does(catalog.MaskAction))),
		},
		"other policies still hide rows": {
			policies: given(overlay("c", "p"), control("d", restricts(nil, "q"))),
			change:   touching("id"),
			want:     answer{Filter: "(q)"},
		},
	})
}

func BenchmarkEvaluate1269ColumnsUnder50Masks(b *testing.B) {
	var policies []policy
	for i := range 50 {
		p := mask(fmt.Sprint("m", i), sees(when(everyone, "user.name != ''"), catalog.Hash)).columns(fmt.Sprintf("c*%02d", i))
		policies = append(policies, p.via(tagOnColumns("id"), attachedToTable))
	}
	w := newWorld(b, policies...)
	tags := w.Registered[0].Tags
	w.Registered = nil
	for i := range 1269 {
		column := &catalog.ColumnDef{Name: fmt.Sprint("c", i), DataType: new("text"), Tags: tags[:i%3]}
		w.Registered = append(w.Registered, column)
	}
	w.Columns = w.Registered
	for b.Loop() {
		w.evaluate()
	}
}
