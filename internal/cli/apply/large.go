package apply

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// A largeRun applies a bundle that is too large for one call, by sending what differs from the metalake's own.
type largeRun struct {
	server     *client.Client
	input      client.ApplyInput
	difference *difference

	plan      client.Plan
	revisions int
	problems  []catalog.Problem
}

// applyInSteps first tries every step, so that a bundle with a problem changes nothing.
func applyInSteps(ctx context.Context, server *client.Client, input client.ApplyInput, stderr io.Writer) (client.Plan, error) {
	wanted, err := decode(input.Bundle)
	if err != nil {
		return client.Plan{}, err
	}
	exported, err := server.Export(ctx, client.ExportInput{Metalake: input.Metalake, Scope: input.Scope})
	if err != nil {
		return client.Plan{}, err
	}
	stored, err := decode(exported)
	if err != nil {
		return client.Plan{}, fmt.Errorf("reading the metalake's own bundle: %v", err.Error())
	}

	trial := &largeRun{server: server, input: input, difference: compare(wanted, stored, input.Prune, input.Scope != nil)}
	trial.input.DryRun = true
	if err := trial.takeAll(ctx); err != nil {
		return client.Plan{}, err
	}
	if trial.revisions > 1 {
		fmt.Fprintf(stderr, "This is too much for one revision, and takes about %d. Protection is applied before grants are. "+
			"If it is interrupted, run it again.\n", trial.revisions)
	}
	if input.DryRun {
		return trial.plan, nil
	}

	run := &largeRun{server: server, input: input, difference: trial.difference}
	if err := run.takeAll(ctx); err != nil {
		// Only its words are kept, as a list of problems would be taken to mean that nothing was changed.
		return client.Plan{}, fmt.Errorf("stopped after %d revisions, which stand; run it again to go on: %v", run.revisions, err.Error())
	}
	return run.plan, nil
}

func decode(text catalog.JSON) (*bundle.Bundle, error) {
	parsed, faults := document.ParseJSON([]byte(text))
	if len(parsed) != 1 {
		return nil, fmt.Errorf("reading the bundle: %s", faults[0].Message)
	}
	problems := &bundle.Problems{}
	decoded, err := bundle.Decode(parsed[0], problems)
	if err != nil {
		return nil, err
	}
	return decoded, problems.Err()
}

func (r *largeRun) takeAll(ctx context.Context) error {
	for _, next := range r.difference.steps() {
		if err := r.take(ctx, next); err != nil {
			return err
		}
	}
	if r.problems != nil {
		return &catalog.Error{Code: catalog.BadInput, Message: "the bundle has problems", Problems: r.problems}
	}
	r.plan.Items = withoutRepeats(r.plan.Items)
	r.plan.Warnings = []string{"a bundle of this size is not searched for findings; run `precept check` once it is applied"}
	return nil
}

// take halves a step that is still too large, as one on wide tables can be.
func (r *largeRun) take(ctx context.Context, s step) error {
	p := r.difference.partFor(s)
	input := r.input
	input.Lists = s.lists
	input.WithoutWarnings = true
	input.Prune = s.prune
	var err error
	input.Bundle, err = p.JSON()
	if err != nil {
		return err
	}
	plan, err := r.server.Apply(ctx, input)
	refusal, refused := errors.AsType[*catalog.Error](err)
	switch {
	case tooLarge(err) && len(s.edits) > 1:
		return r.takeHalves(ctx, s)
	case refused && refusal.Problems != nil && input.DryRun:
		r.noteProblems(p, refusal.Problems)
		return nil
	case err != nil:
		return err
	}
	return r.notePlan(plan)
}

func (r *largeRun) takeHalves(ctx context.Context, s step) error {
	first := s
	second := s
	first.edits = s.edits[:len(s.edits)/2]
	second.edits = s.edits[len(s.edits)/2:]
	if err := r.take(ctx, first); err != nil {
		return err
	}
	return r.take(ctx, second)
}

func (r *largeRun) noteProblems(p *part, problems []catalog.Problem) {
	for _, problem := range problems {
		problem.Pointer = p.pointerInWhole(problem.Pointer)
		r.problems = append(r.problems, problem)
	}
	r.problems = withoutRepeats(r.problems)
}

func (r *largeRun) notePlan(plan client.Plan) error {
	r.plan.Items = append(r.plan.Items, plan.Items...)
	r.plan.Revision = plan.Revision
	if len(plan.Items) > 0 {
		r.revisions++
	}
	if r.input.ExpectedRevision == nil {
		return nil
	}
	reached, err := strconv.ParseInt(plan.Revision, 10, 64)
	r.input.ExpectedRevision = &reached
	return err
}

// tooLarge reports whether the server refused a bundle for its size alone.
func tooLarge(err error) bool {
	refusal, refused := errors.AsType[*catalog.Error](err)
	return refused && refusal.Code == catalog.LimitExceeded && refusal.Problems == nil
}

// withoutRepeats is needed because each step of a trial finds again what the earlier ones would have made.
func withoutRepeats[T any](items []T) []T {
	seen := map[catalog.JSON]bool{}
	var kept []T
	for _, item := range items {
		text, err := catalog.NewJSON(item)
		if err != nil || !seen[text] {
			kept = append(kept, item)
		}
		seen[text] = true
	}
	return kept
}
