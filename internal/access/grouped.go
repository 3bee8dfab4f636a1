package access

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// Refused stands in a GroupedRead for a subject whom privileges keep from the table.
const Refused = -1

// A GroupedRead is how each of many subjects may read one table.
type GroupedRead struct {
	Object     *catalog.Node
	Registered []*catalog.ColumnDef

	Decisions []*Decision // one for each set of subjects who look alike to the policies, after LookBehindViews
	Of        []int       // for each subject, the index of their decision, or Refused
}

// ReadTogether decides each read for every subject, of whom there must be one, and gives visit one table at a time.
// What it was given for the last no longer counts as held.
func ReadTogether(ctx context.Context, view *loaders.View, subjects []*Subject, requests []Request, visit func(*GroupedRead) error) error {
	// This finds the tables, and reads their columns and policies in one batch.
	loaded, err := Decide(ctx, view, subjects[0], loaders.Each(requests, func(request Request) Request {
		request.PoliciesOnly = true
		return request
	}))
	if err != nil {
		return err
	}
	sorter := NewSorter(view, subjects, "")
	scratch, forget := memory.Scratch(ctx)
	for _, table := range loaded {
		if err := ctx.Err(); err != nil {
			return err
		}
		classes, err := sorter.Sort(ctx, table)
		if err != nil {
			return err
		}
		read := &GroupedRead{Object: table.Object, Registered: table.Registered}
		if err := read.decide(scratch, view, subjects, classes.Of, table); err != nil {
			return err
		}
		if err := visit(read); err != nil {
			return err
		}
		forget()
	}
	return view.Err()
}

// decide asks about the first subject of each class whom privileges let in.
func (r *GroupedRead) decide(ctx context.Context, view *loaders.View, subjects []*Subject, classOf []int32, loaded *Decision) error {
	r.Of = make([]int, len(subjects))
	decisionOf := slices.Repeat([]int{Refused}, len(subjects))
	for i, subject := range subjects {
		if !subject.OnObject(r.Object).May(authz.Read) {
			r.Of[i] = Refused
			continue
		}
		if decisionOf[classOf[i]] == Refused {
			decided := *loaded
			decided.Subject = subject
			decided.Behind = nil
			decided.Terms = decided.TermsFor(decided.Touched)
			if err := memory.Charge(ctx, decisionBytes+decided.Terms.Bytes()); err != nil {
				return err
			}
			decisionOf[classOf[i]] = len(r.Decisions)
			r.Decisions = append(r.Decisions, &decided)
		}
		r.Of[i] = decisionOf[classOf[i]]
	}
	return LookBehindViews(ctx, view, r.Decisions)
}
