package enforce

import (
	"slices"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A maskEvaluation chooses the mask of each column. A table can have thousands of columns, so it
// goes through each policy's rules only once, and ranks the candidates once for each set of tags.
type maskEvaluation struct {
	*evaluation
	byPolicy map[*catalog.Policy]candidate // a candidate's place differs between columns, and the rest of it does not
	byTags   map[tagsKey]*maskCandidates
}

// maskCandidates are the COLUMN_MASK policies that reach the columns with one set of tags.
type maskCandidates struct {
	sorted []candidate  // all of them, for the trace
	ranked []*candidate // those that can win, best first
}

func (e *evaluation) newMaskEvaluation() *maskEvaluation {
	return &maskEvaluation{evaluation: e, byPolicy: map[*catalog.Policy]candidate{}, byTags: map[tagsKey]*maskCandidates{}}
}

// maskColumns ranks the candidates for each touched column. After that the evaluation
// changes no more, so its masks and its trace can be asked for at the same time.
func (e *evaluation) maskColumns() {
	m := e.newMaskEvaluation()
	e.decision.Maskable = m.couldMaskUnknownColumn() || e.decision.Maskable
	if e.decision.Maskable && e.Columns == nil {
		e.deny(&Denial{})
	}
	for _, column := range e.withFields(e.Columns) {
		if len(column.Tags) > 0 || e.tables != nil {
			m.prepare(column)
		}
	}
	e.decision.masks = m
	for range m.all {
		e.decision.masked = true
		break
	}
}

// prepare ranks a column's candidates, here and in the object's tables.
func (m *maskEvaluation) prepare(column *catalog.ColumnDef) {
	for _, table := range m.tables {
		table.decision.masks.prepare(m.scope.ColumnOf(table.Object, column))
		m.decision.OnColumnNames = m.decision.OnColumnNames || table.decision.OnColumnNames
	}
	m.candidatesFor(column)
}

// all yields, for each touched column, the mask that wins for it under any overlays.
func (m *maskEvaluation) all(yield func(Mask) bool) {
	for _, column := range m.Columns {
		mask := m.maskOf(column)
		if mask.Type != catalog.NoMask && !yield(mask) {
			return
		}
	}
}

func (m *maskEvaluation) couldMaskUnknownColumn() bool {
	ranked := m.candidatesFor(&catalog.ColumnDef{}).ranked
	masks := func(c *candidate) bool { return c.rule.doubt != nil || c.maskRule().MaskType != catalog.NoMask }
	return len(m.overlays) > 0 || slices.ContainsFunc(ranked, masks)
}

// maskOf leaves nothing of a column with a masked field, as a field cannot be masked by itself.
func (m *maskEvaluation) maskOf(column *catalog.ColumnDef) Mask {
	for _, field := range m.fields.Of(column) {
		ofField := m.maskOfWhole(field)
		if ofField.Type != catalog.NoMask {
			return m.builtInMask(catalog.Nullify, column, ofField.Policy)
		}
	}
	return m.maskOfWhole(column)
}

func (m *maskEvaluation) maskOfWhole(column *catalog.ColumnDef) Mask {
	ranked := m.candidatesFor(column).ranked
	if len(ranked) == 0 && len(m.overlays) == 0 && m.tables == nil {
		return Mask{Column: column.Name, Type: catalog.NoMask}
	}
	foldedName := catalog.Fold(column.Name)
	mask := m.withMasksOfTables(m.winnersMask(winningMask(ranked, foldedName), column), column)
	for _, over := range m.overlays {
		if over.columns.Match(foldedName) {
			mask = m.withOverlay(mask, over, column)
		}
	}
	return mask
}

// winningMask returns the best ranked candidate whose patterns match a column, or nil if there is none.
func winningMask(ranked []*candidate, foldedName string) *candidate {
	for _, c := range ranked {
		if c.columns.Match(foldedName) {
			return c
		}
	}
	return nil
}

func (m *maskEvaluation) candidatesFor(column *catalog.ColumnDef) *maskCandidates {
	key := m.keyOf(column)
	if known, ok := m.byTags[key]; ok {
		return known
	}
	isColumn := func(node *catalog.Node) bool { return node.Type == catalog.Column }
	policies := m.policiesOfColumn(column, tagsKeyOf(column))
	sorted := make([]candidate, 0, len(policies))
	for _, effective := range policies {
		if effective.Policy.PolicyType() == catalog.ColumnMask && !m.rankedForTable(effective.Policy, column) {
			sorted = append(sorted, m.candidateAt(effective.Policy, placeOf(effective, isColumn)))
		}
	}
	sortCandidates(sorted)
	candidates := &maskCandidates{sorted: sorted, ranked: rank(sorted)}
	m.byTags[key] = candidates
	return candidates
}

func (m *maskEvaluation) candidateAt(policy *catalog.Policy, at place) candidate {
	c, known := m.byPolicy[policy]
	if !known {
		c = m.newCandidate(policy, at)
		m.byPolicy[policy] = c
	}
	c.place = at
	return c
}

func (c *candidate) maskRule() *catalog.ColumnMaskRule {
	return c.policy.Content.ColumnMask.Masks[c.rule.index]
}

// winnersMask returns what a winner, which may be nil, does to a column.
func (e *evaluation) winnersMask(winner *candidate, column *catalog.ColumnDef) Mask {
	if winner == nil {
		return Mask{Column: column.Name, Type: catalog.NoMask}
	}
	if winner.rule.doubt != nil {
		return e.builtInMask(catalog.Nullify, column, winner.policy)
	}
	rule := winner.maskRule()
	switch rule.MaskType {
	case catalog.NoMask:
		return Mask{Column: column.Name, Type: catalog.NoMask, Policy: winner.policy}
	case catalog.CustomMask:
		return e.customMask(*rule.Expression, column, winner.policy)
	}
	return e.builtInMask(rule.MaskType, column, winner.policy)
}

// customMask falls back to NULLIFY if the subject lacks an attribute that the expression needs.
func (e *evaluation) customMask(expression string, column *catalog.ColumnDef, policy *catalog.Policy) Mask {
	expanded, ok := e.expand(expression, column.Name)
	if !ok {
		return e.builtInMask(catalog.Nullify, column, policy)
	}
	return Mask{Column: column.Name, Type: catalog.CustomMask, Expression: expanded, Policy: policy}
}

// builtInMask falls back to NULLIFY if the mask does not fit the column's data type.
func (e *evaluation) builtInMask(wanted catalog.MaskType, column *catalog.ColumnDef, policy *catalog.Policy) Mask {
	dataType := ""
	if column.DataType != nil {
		dataType = *column.DataType
	}
	expression, applied := sql.Mask(e.Dialect, wanted, column.Name, dataType)
	return Mask{Column: column.Name, Type: applied, Expression: expression, Policy: policy}
}

// An overlay is what a MASK action makes of its policy's row filters. The rows that fail the
// predicate stay, and the columns are null in them. It goes on top of a column's winning mask.
type overlay struct {
	policy    *catalog.Policy
	predicate string
	columns   catalog.Patterns
}

func (e *evaluation) withOverlay(mask Mask, over overlay, column *catalog.ColumnDef) Mask {
	if mask.Type == catalog.Nullify {
		return mask
	}
	if over.predicate == NoRows {
		return e.builtInMask(catalog.Nullify, column, over.policy)
	}
	expression := sql.NullUnless(e.Dialect, over.predicate, column.Name, mask.Expression)
	return Mask{Column: column.Name, Type: catalog.CustomMask, Expression: expression, Policy: over.policy}
}
