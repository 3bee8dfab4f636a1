package findings

import (
	"context"
	"errors"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A patternUse has the patterns of one policy that have matched nothing so far.
type patternUse struct {
	policy                   *catalog.Policy
	selector                 catalog.Selector
	schemas, tables, columns patternList
}

type patternList struct {
	texts    []string
	patterns catalog.Patterns
	tried    bool // on at least one name
}

func newPatternList(texts []string) patternList {
	texts = slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "*" })
	return patternList{texts: texts, patterns: catalog.NewPatterns(texts)}
}

// try drops the patterns that match a name.
func (l *patternList) try(name string) {
	l.tried = true
	for i := len(l.patterns) - 1; i >= 0; i-- {
		if l.patterns[i : i+1].Match(catalog.Fold(name)) {
			l.patterns = slices.Delete(l.patterns, i, i+1)
			l.texts = slices.Delete(l.texts, i, i+1)
		}
	}
}

func (l *patternList) failed() bool { return l.tried && len(l.texts) > 0 }

func (u *patternUse) failed() bool {
	return u.schemas.failed() || u.tables.failed() || u.columns.failed()
}

func (f *finder) useOf(policy *catalog.Policy) *patternUse {
	use := f.patterns[policy.ID]
	if use != nil {
		return use
	}
	use = &patternUse{policy: policy, selector: policy.Content.Body().(catalog.EnforcingContent).Selector()}
	switch content := policy.Content.Body().(type) {
	case *catalog.RowFilterContent:
		use.schemas = newPatternList(content.Schemas)
		use.tables = newPatternList(content.Tables)
	case *catalog.ColumnMaskContent:
		use.schemas = newPatternList(content.Schemas)
		use.tables = newPatternList(content.Tables)
		use.columns = newPatternList(content.Columns)
	case *catalog.AccessControlContent:
		for _, action := range content.EnforcementActions {
			use.columns = newPatternList(append(use.columns.texts, action.Columns...))
		}
	}
	f.patterns[policy.ID] = use
	return use
}

// notePatterns tries the table's names on the patterns of all that reaches it or one of its columns.
func (t *tableCheck) notePatterns() {
	if !t.wants(MatchesNothing) {
		return
	}
	untagged := slices.DeleteFunc(slices.Clone(t.Columns), func(column *catalog.ColumnDef) bool { return len(column.Tags) > 0 })
	t.tryNames(t.Node, untagged)
	for _, column := range t.Columns {
		if len(column.Tags) > 0 {
			t.tryNames(t.ColumnChild(column), []*catalog.ColumnDef{column})
		}
	}
}

func (t *tableCheck) tryNames(reached *catalog.Node, columns []*catalog.ColumnDef) {
	for _, effective := range t.scope.Own(reached) {
		if !effective.Policy.Enabled || !effective.Policy.Enforcing() {
			continue
		}
		use := t.useOf(effective.Policy)
		use.schemas.try(t.Parent.SchemaName())
		if use.selector.Schemas.Match(t.Parent.SchemaName()) {
			use.tables.try(t.Name)
		}
		if len(use.columns.texts) == 0 || !use.selector.SelectsTable(t.Node) {
			continue
		}
		for _, column := range columns {
			use.columns.try(column.Name)
		}
	}
}

func (f *finder) checkPatterns(ctx context.Context) error {
	if f.Under != nil {
		if err := f.tryElsewhere(ctx); err != nil {
			return err
		}
	}
	for _, use := range f.patterns {
		for noun, list := range map[string]patternList{"schema": use.schemas, "table": use.tables, "column": use.columns} {
			if list.failed() {
				f.add(about(MatchesNothing, nil, use.policy), "policy %q reaches no %s that matches %s; correct the pattern, or remove it",
					use.policy.Name, noun, some(list.texts))
			}
		}
	}
	return nil
}

var errAllMatched = errors.New("every pattern has matched")

// tryElsewhere goes through all that a policy reaches, if its patterns matched nothing in the part that was walked.
func (f *finder) tryElsewhere(ctx context.Context) error {
	var failed []*patternUse
	var ids []catalog.ID
	isGlobal := false
	for id, use := range f.patterns {
		if use.failed() {
			failed = append(failed, use)
			ids = append(ids, id)
			isGlobal = isGlobal || use.policy.Global
		}
	}
	roots, err := CarriersOf(ctx, f.view, ids)
	if err != nil {
		return err
	}
	if isGlobal {
		roots = nil
	}
	err = f.view.Descend(ctx, roots, loaders.Descent{Visit: func(ctx context.Context, nodes []*catalog.Node) error {
		tables, scope, err := f.view.Tables(ctx, nodes)
		if err != nil {
			return err
		}
		for _, table := range tables {
			f.newTableCheck(scope, table).notePatterns()
		}
		if !slices.ContainsFunc(failed, (*patternUse).failed) {
			return errAllMatched
		}
		return nil
	}})
	// The others that were met on the way have not been tried everywhere.
	clear(f.patterns)
	for _, use := range failed {
		f.patterns[use.policy.ID] = use
	}
	if errors.Is(err, errAllMatched) {
		return nil
	}
	return err
}

// CarriersOf returns the ids of the objects and columns at which some policies enter. It is never nil.
func CarriersOf(ctx context.Context, view *loaders.View, policies []catalog.ID, tags ...catalog.ID) ([]catalog.ID, error) {
	indexes, err := view.Carriers(ctx, policies...)
	if err != nil {
		return nil, err
	}
	ids, err := loaders.ScanAll(ctx, view, 0, append(indexes, loaders.Each(tags, record.Tagged)...)...)
	return append([]catalog.ID{}, ids...), err
}
