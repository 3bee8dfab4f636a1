// Package follow makes the registry follow a source, for `precept sync`.
//
// A run reads all of the source, reads the registry (registry.go), matches the two (diff.go), and sends
// what differs in batches (batch.go). The server decides what that means for protection.
package follow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/source"
	"github.com/precept-gql/precept/internal/govern"
)

// A Sync says which metalake follows which source, and how.
type Sync struct {
	Server   *client.Client
	Metalake string
	Source   source.Source
	Timeout  time.Duration // for reading the source

	TagNew        string
	Renames       []Rename
	Prune, DryRun bool

	Plan     io.Writer // gets each batch's changes as soon as they are made
	Progress *client.ProgressBar
}

// An Outcome is what a run came to. After an error, it covers the batches that were committed.
type Outcome struct {
	Changes          int
	Revision         string
	Alarms, Warnings []string
}

// Run makes one pass.
func (s *Sync) Run(ctx context.Context) (*Outcome, error) {
	r := &run{Sync: s, shown: map[string]bool{}}
	err := r.all(ctx)
	s.Progress.Clear()
	return &r.Outcome, err
}

type run struct {
	*Sync
	Outcome
	shown map[string]bool // what a dry run has already said that it would create
}

func (r *run) all(ctx context.Context) error {
	if err := catalog.CheckName("metalake", r.Metalake); err != nil {
		return err
	}
	seen, err := r.Server.SeesMetalake(ctx, r.Metalake)
	if err != nil {
		return err
	}
	catalogs, err := source.ReadWithin(ctx, r.Source, r.Timeout)
	if err != nil {
		return err
	}
	diffs, err := r.compareAll(ctx, catalogs)
	if err != nil {
		return err
	}
	if !seen && !slices.ContainsFunc(diffs, func(d *diff) bool { return d.registry.exists }) {
		if r.DryRun {
			return fmt.Errorf("you can see no metalake %q to make a plan for; without --dry-run, it is created", r.Metalake)
		}
		if _, err := r.Server.CreateMetalake(ctx, r.Metalake); err != nil {
			return err
		}
	}
	return r.sendAll(ctx, diffs)
}

// compareAll comes before any change, so that a fault in one catalog leaves them all as they are.
func (r *run) compareAll(ctx context.Context, catalogs []*source.Catalog) ([]*diff, error) {
	renames := slices.Clone(r.Renames)
	var diffs []*diff
	for _, read := range catalogs {
		r.Warnings = append(r.Warnings, read.Warnings...)
		stored, err := readRegistry(ctx, r.Server, r.Metalake, read.Name)
		if err != nil {
			return nil, err
		}
		var own []Rename
		renames = slices.DeleteFunc(renames, func(rename Rename) bool {
			isOwn := catalog.Fold(rename.To.Parts[0]) == catalog.Fold(read.Name)
			if isOwn {
				own = append(own, rename)
			}
			return isOwn
		})
		d, err := compare(read, stored, own)
		if err != nil {
			return nil, err
		}
		diffs = append(diffs, d)
	}
	if len(renames) > 0 {
		return nil, fmt.Errorf("--rename: the source has no catalog %q", renames[0].To.Parts[0])
	}
	return diffs, nil
}

func (r *run) sendAll(ctx context.Context, diffs []*diff) error {
	done := 0
	total := 0
	for _, d := range diffs {
		total += len(d.changed) + len(d.gone) + len(d.superseded)
	}
	for _, d := range diffs {
		for _, next := range d.batches() {
			if err := r.send(ctx, d.source, next); err != nil {
				return err
			}
			done += next.size()
			if done < total {
				r.Progress.Show(done, total)
			}
		}
	}
	return nil
}

const syncMutation = `mutation Sync($input: SyncMetadataObjectsInput!) {
  syncMetadataObjects(input: $input) { revision alarms warnings items { action kind objectType name before after } }
}`

type syncInput struct {
	Metalake   string                      `json:"metalake"`
	Catalog    string                      `json:"catalog"`
	Objects    []*govern.SourceObjectInput `json:"objects,omitempty"`
	Gone       []catalog.ID                `json:"gone,omitempty"`
	Superseded []catalog.ID                `json:"superseded,omitempty"`
	Partial    bool                        `json:"partial"`
	Last       bool                        `json:"last"`
	TagNew     string                      `json:"tagNew,omitempty"`
	Prune      bool                        `json:"prune"`
	DryRun     bool                        `json:"dryRun"`
	Reason     string                      `json:"reason"`
}

// send does not try a call again. If the first had been committed, the second would raise none of its alarms.
func (r *run) send(ctx context.Context, from *source.Catalog, b batch) error {
	input := syncInput{
		Metalake: r.Metalake, Catalog: from.Name, Gone: b.gone, Superseded: b.superseded, Partial: from.Partial, Last: b.last,
		TagNew: r.TagNew, Prune: r.Prune, DryRun: r.DryRun, Reason: "precept sync",
	}
	for _, object := range b.objects() {
		input.Objects = append(input.Objects, &object.SourceObjectInput)
	}
	var data struct {
		Payload struct {
			client.Plan
			Alarms, Warnings []string
		} `json:"syncMetadataObjects"`
	}
	err := r.Server.Do(ctx, syncMutation, map[string]syncInput{"input": input}, &data)
	if catalog.CodeOf(err) == catalog.LimitExceeded && b.size() > 1 {
		first, second := b.halves()
		if err := r.send(ctx, from, first); err != nil {
			return err
		}
		return r.send(ctx, from, second)
	}
	if !r.DryRun && (catalog.CodeOf(err) == catalog.Unavailable || errors.Is(err, context.Canceled)) {
		return fmt.Errorf("%w; if that change was made all the same, its alarms are in the record of changes", err)
	}
	if err != nil {
		return err
	}
	r.Revision = data.Payload.Revision
	r.Alarms = append(r.Alarms, data.Payload.Alarms...)
	for _, warning := range data.Payload.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	return r.show(data.Payload.Items)
}

// show leaves out what a dry run would create for the second time, as it stored nothing the first.
func (r *run) show(items []catalog.ChangedItem) error {
	items = slices.DeleteFunc(items, func(item catalog.ChangedItem) bool {
		if !r.DryRun || item.Action != catalog.Created {
			return false
		}
		key := string(item.Kind) + " " + item.Name
		repeated := r.shown[key]
		r.shown[key] = true
		return repeated
	})
	r.Changes += len(items)
	r.Progress.Clear()
	return client.WritePlan(r.Plan, items)
}
