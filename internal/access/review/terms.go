package review

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// Terms are what policies leave someone of a table. Many rows share them.
type Terms struct {
	RowFilter   string
	Masked      []string
	Policies    []*catalog.Policy
	Conditional bool

	allowed bool
	masks   []string // the SQL of each of Masked
	maxRows int
}

// A tableReview asks the evaluator about one table.
type tableReview struct {
	*Review
	loaded  *access.Decision
	classes access.Classes
	byClass map[int32]*Terms
}

// termsOf returns the terms for a person whom privileges let in, or nil if they get no row.
func (t *tableReview) termsOf(ctx context.Context, person int) (*Terms, error) {
	class := t.classes.Of[person]
	terms, known := t.byClass[class]
	if known {
		return terms, nil
	}
	terms = t.bestTerms(t.roster.subjects[person])
	t.byClass[class] = terms
	if terms == nil {
		return nil, ctx.Err()
	}
	return terms, memory.Charge(ctx, terms.Bytes())
}

// Bytes returns about how much memory the terms hold.
func (t *Terms) Bytes() int { return 256 + 128*len(t.Masked) + len(t.RowFilter) }

// bestTerms returns what a request that brings nothing gets. If that is no answer to the question, it returns what another could get.
func (t *tableReview) bestTerms(subject *access.Subject) *Terms {
	plain := t.evaluate(subject, t.loaded.Touched, enforce.NoGuess)
	open := plain
	if t.classes.CanGuess {
		open = t.evaluate(subject, t.loaded.Touched, enforce.GuessOpen)
	}
	switch {
	case t.answers(plain):
		plain.Conditional = t.classes.CanGuess && (!plain.equal(open) || !plain.equal(t.evaluate(subject, t.loaded.Touched, enforce.GuessClosed)))
		return plain
	case t.answers(open):
		open.Conditional = true
		return open
	case t.Columns == nil && !t.Unmasked:
		return t.someColumns(subject)
	}
	return nil
}

func (t *tableReview) answers(terms *Terms) bool {
	return terms.allowed && (!t.Unmasked || len(terms.Masked) == 0)
}

// someColumns is for a subject who is denied the table as a whole, and may still read a part. What they are denied counts as masked.
func (t *tableReview) someColumns(subject *access.Subject) *Terms {
	terms := t.evaluate(subject, []*catalog.ColumnDef{}, enforce.GuessOpen)
	if !terms.allowed {
		return nil
	}
	terms.Conditional = true
	for _, column := range t.loaded.Registered {
		alone := t.evaluate(subject, []*catalog.ColumnDef{column}, enforce.GuessOpen)
		if !alone.allowed || len(alone.Masked) > 0 {
			terms.Masked = append(terms.Masked, column.Name)
			terms.Policies = append(terms.Policies, alone.Policies...)
		}
	}
	terms.Policies = distinct(terms.Policies)
	return terms
}

func (t *tableReview) evaluate(subject *access.Subject, columns []*catalog.ColumnDef, guess enforce.Guess) *Terms {
	decision := t.loaded.TermsOf(subject, columns, guess)
	terms := &Terms{allowed: decision.Denial == nil, RowFilter: decision.RowFilter, Masked: []string{}, Policies: distinct(decision.Applied())}
	if decision.MaxRows != nil {
		terms.maxRows = *decision.MaxRows
	}
	for mask := range decision.Masks() {
		terms.Masked = append(terms.Masked, mask.Column)
		terms.masks = append(terms.masks, mask.Expression)
	}
	return terms
}

func (t *Terms) equal(other *Terms) bool {
	return t.allowed == other.allowed && t.RowFilter == other.RowFilter && t.maxRows == other.maxRows && slices.Equal(t.masks, other.masks)
}

func distinct(policies []*catalog.Policy) []*catalog.Policy {
	var kept []*catalog.Policy
	for _, policy := range policies {
		if !slices.Contains(kept, policy) {
			kept = append(kept, policy)
		}
	}
	return kept
}
