package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/access/findings"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
)

const (
	// warningsTime is how long the search for a change's findings may take.
	warningsTime = 10 * time.Second
	maxWarnings  = 100
)

// Warnings returns the findings that a plan brings, as far as the caller may see them.
// It never fails, as the plan may have been committed.
func (s *Session) Warnings(ctx context.Context, plan *govern.Plan) []string {
	if len(plan.Items) == 0 {
		return []string{}
	}
	ctx, cancel := context.WithTimeout(ctx, warningsTime)
	defer cancel()
	l, err := s.lake(ctx, plan.Metalake)
	var warnings []string
	if l != nil {
		warnings, err = l.warnings(ctx, plan)
	}
	if l == nil || err != nil {
		return []string{"the findings of this change could not be worked out; run `precept check` once it is applied"}
	}
	if len(warnings) > maxWarnings {
		return append(warnings[:maxWarnings], fmt.Sprintf("there are %d more findings; `precept check` lists them all", len(warnings)-maxWarnings))
	}
	return warnings
}

func (l *lake) warnings(ctx context.Context, plan *govern.Plan) ([]string, error) {
	before, after, err := plan.Views(ctx, l.view)
	if err != nil {
		return nil, err
	}
	lakeBefore := &lake{service: l.service, view: before, subject: l.subject, now: l.now}
	lakeAfter := &lake{service: l.service, view: after, subject: l.subject, now: l.now}
	brought, err := findingsBrought(ctx, lakeBefore, lakeAfter, plan.Changed)
	warnings := []string{}
	for _, finding := range brought {
		warnings = append(warnings, finding.Message)
	}
	return warnings, err
}

// findingsBrought returns what one state has and an earlier one lacks. It looks only where some changed things can make a difference.
func findingsBrought(ctx context.Context, before, after *lake, changed govern.Changed) ([]*GovernanceFinding, error) {
	question := findings.Question{Under: append([]catalog.ID{}, changed.Objects...)}
	for _, l := range []*lake{before, after} {
		carriers, err := findings.CarriersOf(ctx, l.view, changed.Policies, changed.Tags...)
		if err != nil {
			return nil, err
		}
		global, err := l.view.Global(ctx)
		if err != nil {
			return nil, err
		}
		question.Under = append(question.Under, carriers...)
		if slices.ContainsFunc(global, func(id catalog.ID) bool { return slices.Contains(changed.Policies, id) }) {
			question.Under = nil
			break
		}
	}
	found, err := after.find(ctx, question)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	old, err := before.find(ctx, question)
	if err != nil {
		return nil, err
	}
	known := map[string]bool{}
	for _, finding := range old {
		known[finding.Message] = true
	}
	var brought []*GovernanceFinding
	for _, finding := range found {
		if !known[finding.Message] {
			brought = append(brought, after.finding(finding))
		}
	}
	return present(brought), nil
}
