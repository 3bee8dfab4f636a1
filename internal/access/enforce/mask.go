package enforce

import (
	"cmp"
	"slices"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A masking picks the COLUMN_MASK policy that wins for each column. Columns with the
// same tags share their candidates, and each policy's rules are gone through once.
type masking struct {
	*evaluation
	contenders map[*catalog.Policy]*contender
	fields     map[string]*field
}

// A field is the candidates for the columns with some tags.
type field struct {
	contest
	ranking []*contender
}

func (e *evaluation) maskColumns() {
	m := &masking{e, map[*catalog.Policy]*contender{}, map[string]*field{}}
	untagged := m.field(&catalog.ColumnDef{})
	e.Maskable = len(e.overlays) > 0 || slices.ContainsFunc(untagged.ranking, func(c *contender) bool {
		return c.match.doubt != nil || c.rule().MaskType != catalog.NoMask
	})
	if e.Maskable && e.Columns == nil && e.Denial == nil {
		e.Denial = &Denial{}
	}
	for _, column := range e.Columns {
		candidates := m.field(column)
		if len(candidates.ranking) == 0 && len(e.overlays) == 0 {
			continue
		}
		folded := catalog.Fold(column.Name)
		mask := m.mask(candidates.winner(folded), column)
		for _, over := range e.overlays {
			if over.columns.Match(folded) {
				mask = m.cover(mask, over, column)
			}
		}
		if mask.Type != catalog.NoMask {
			e.Masks = append(e.Masks, mask)
		}
	}
	e.columnSteps = m.steps
}

func (m *masking) field(column *catalog.ColumnDef) *field {
	reaching, key := m.reachingColumn(column)
	if known := m.fields[key]; known != nil {
		return known
	}
	var candidates contest
	for _, effective := range reaching {
		policy := effective.Policy
		if policy.PolicyType() != catalog.ColumnMask {
			continue
		}
		if m.contenders[policy] == nil {
			m.contenders[policy] = m.contender(policy, policy.Content.Audiences())
		}
		candidates = append(candidates, candidate{m.contenders[policy], placeOf(effective, func(node *catalog.Node) bool { return node.Type == catalog.Column })})
	}
	candidates.sort()
	m.fields[key] = &field{candidates, candidates.ranking()}
	return m.fields[key]
}

func (f *field) winner(foldedColumn string) *contender {
	for _, c := range f.ranking {
		if c.columns.Match(foldedColumn) {
			return c
		}
	}
	return nil
}

func (c *contender) rule() *catalog.ColumnMaskRule {
	return c.policy.Content.ColumnMask.Masks[c.match.rule]
}

// mask returns what a winner, which may be nil, does to a column.
func (m *masking) mask(winner *contender, column *catalog.ColumnDef) Mask {
	if winner == nil {
		return Mask{Column: column.Name, Type: catalog.NoMask}
	}
	mask := Mask{Column: column.Name, Type: winner.rule().MaskType, Policy: winner.policy}
	switch {
	case winner.match.doubt != nil:
		mask.Type = catalog.Nullify
	case mask.Type == catalog.NoMask:
		return mask
	case mask.Type == catalog.CustomMask:
		var ok bool
		if mask.Expression, ok = m.expand(*winner.rule().Expression, column.Name); ok {
			return mask
		}
		mask.Type = catalog.Nullify
	}
	mask.Expression, mask.Type = m.builtIn(mask.Type, column)
	return mask
}

func (m *masking) builtIn(wanted catalog.MaskType, column *catalog.ColumnDef) (string, catalog.MaskType) {
	dataType := ""
	if column.DataType != nil {
		dataType = *column.DataType
	}
	return sql.Mask(m.Dialect, wanted, column.Name, dataType)
}

// cover puts an overlay on top of a mask.
func (m *masking) cover(mask Mask, over overlay, column *catalog.ColumnDef) Mask {
	switch {
	case mask.Type == catalog.Nullify:
	case over.predicate == NoRows:
		mask.Policy = over.policy
		mask.Expression, mask.Type = m.builtIn(catalog.Nullify, column)
	default:
		mask.Policy, mask.Type = over.policy, catalog.CustomMask
		mask.Expression = "CASE WHEN (" + over.predicate + ") THEN " + cmp.Or(mask.Expression, sql.Quote(column.Name)) + " END"
	}
	return mask
}

// steps gives a step for each column and each policy whose patterns match it, and one for each policy that matches none.
func (m *masking) steps() []Step {
	var steps []Step
	var idle contest
	listed := map[*contender]bool{}
	for _, column := range m.Columns {
		candidates, folded := m.field(column), catalog.Fold(column.Name)
		winner := candidates.winner(folded)
		applied := "the mask " + string(m.mask(winner, column).Type)
		for _, one := range candidates.contest {
			if one.selects && one.columns.Match(folded) {
				step := one.step(winner, applied)
				step.Column = &column.Name
				steps, listed[one.contender] = append(steps, step), true
			}
		}
	}
	for _, candidates := range m.fields {
		idle = append(idle, candidates.contest...)
	}
	idle.sort()
	for _, one := range idle {
		if listed[one.contender] {
			continue
		}
		step := Step{Policy: one.policy, MatchType: matchTypes[one.place], Outcome: NoMatch, Detail: "its patterns match none of the columns"}
		if !one.policy.Enabled || !one.selects {
			step = one.step(nil, "")
		}
		steps, listed[one.contender] = append(steps, step), true
	}
	return steps
}
