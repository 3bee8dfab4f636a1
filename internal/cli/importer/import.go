// Package importer registers an inventory with a server, in batches, for `precept import`.
package importer

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/inventory"
)

const (
	attempts       = 6
	firstRetryWait = 600 * time.Millisecond // doubled each time, which outlasts a MongoDB election
)

// A Summary says what an import did. It counts objects, and a table's columns are part of it.
type Summary struct {
	CreatedMetalake bool
	Created         int
	Updated         int
	Unchanged       int
	Revision        string   // of the metalake, after the last batch
	Warnings        []string // those that took the server to find; the rest are in Inventory.Warnings
}

// Import registers the inventory's objects, and creates the metalake if need be. It adds and
// updates, never removes, and can be run again. Catalogs that it creates are mirrored. A table or
// view that is registered keeps its type.
//
// progress, unless nil, is given the number of objects before the first batch and after each.
// With an error, the summary covers the batches that were committed.
func Import(
	ctx context.Context, server *client.Client, metalake string, inv *inventory.Inventory, progress func(done, total int),
) (Summary, error) {
	if err := catalog.CheckName("metalake", metalake); err != nil {
		return Summary{}, err
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	im := importer{inventory: inv, client: server, metalake: metalake, typeWarnings: inventory.WarningList{FileName: inv.FileName}}
	err := im.run(ctx, progress)
	im.summary.Warnings = append(im.typeWarnings.Lines(), im.summary.Warnings...)
	return im.summary, err
}

// An importer is one run of Import.
type importer struct {
	inventory    *inventory.Inventory
	client       *client.Client
	metalake     string
	summary      Summary
	typeWarnings inventory.WarningList
}

func (im *importer) run(ctx context.Context, progress func(done, total int)) error {
	existing, err := im.prepare(ctx)
	if err != nil {
		return err
	}
	done := 0
	total := im.inventory.Len()
	progress(done, total)
	for batch := range batches(im.inventory, existing) {
		if err := im.register(ctx, batch); err != nil {
			return fmt.Errorf("%w; %d of %d objects were imported, and it is safe to run the import again", err, done, total)
		}
		done += len(batch)
		progress(done, total)
	}
	return nil
}

const (
	metalakeQuery    = `query ImportMetalake($name: String!) { metalake(name: $name) { name } }`
	createMutation   = `mutation ImportCreateMetalake($name: String!) { createMetalake(input: {name: $name}) { revision } }`
	registerMutation = `mutation ImportObjects($metalake: String!, $objects: [MetadataObjectInput!]!) {
  registerMetadataObjects(input: {metalake: $metalake, objects: $objects, reason: "precept import"}) {
    created updated unchanged warnings revision
  }
}`
)

// prepare sees to it that the metalake exists, and returns the catalogs that do.
func (im *importer) prepare(ctx context.Context) (map[string]bool, error) {
	variables := map[string]string{"name": im.metalake}
	var found struct{ Metalake *struct{ Name string } }
	// Not retried, so that a wrong --url is reported at once.
	if err := im.client.Do(ctx, metalakeQuery, variables, &found); err != nil {
		return nil, err
	}
	// The owner of a catalog need not be able to see its metalake.
	existing, err := im.existingCatalogs(ctx)
	if err != nil {
		return nil, err
	}
	if found.Metalake != nil || len(existing) > 0 {
		return existing, nil
	}
	err = im.do(ctx, createMutation, variables, nil)
	switch {
	case err == nil:
		im.summary.CreatedMetalake = true
		return nil, nil
	case catalog.CodeOf(err) == catalog.AlreadyExists: // a race, or a retry whose first answer was lost
		return im.existingCatalogs(ctx)
	}
	return nil, fmt.Errorf("you can see no metalake %q, and creating it failed: %w", im.metalake, err)
}

// register looks up types only once the server has refused one, so that most imports never pay for it.
func (im *importer) register(ctx context.Context, batch []objectInput) error {
	refusal := im.send(ctx, batch)
	if catalog.CodeOf(refusal) != catalog.AlreadyExists {
		return refusal
	}
	changed, err := im.keepRegisteredTypes(ctx, batch)
	if err != nil {
		return err
	}
	if !changed {
		return refusal
	}
	return im.send(ctx, batch)
}

func (im *importer) send(ctx context.Context, batch []objectInput) error {
	variables := struct {
		Metalake string        `json:"metalake"`
		Objects  []objectInput `json:"objects"`
	}{im.metalake, batch}
	var data struct {
		Payload struct {
			Created, Updated, Unchanged int
			Warnings                    []string
			Revision                    string
		} `json:"registerMetadataObjects"`
	}
	if err := im.do(ctx, registerMutation, variables, &data); err != nil {
		return err
	}
	im.summary.Created += data.Payload.Created
	im.summary.Updated += data.Payload.Updated
	im.summary.Unchanged += data.Payload.Unchanged
	im.summary.Revision = data.Payload.Revision
	im.summary.Warnings = append(im.summary.Warnings, data.Payload.Warnings...)
	return nil
}

// do retries while the server is unavailable. A batch that had in fact committed then counts as unchanged.
func (im *importer) do(ctx context.Context, document string, variables, result any) error {
	attempt := func() (struct{}, error) {
		err := im.client.Do(ctx, document, variables, result)
		if catalog.CodeOf(err) != catalog.Unavailable {
			return struct{}{}, backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = firstRetryWait
	waits.Multiplier = 2
	waits.RandomizationFactor = 0.125
	_, err := backoff.Retry(ctx, attempt, backoff.WithBackOff(waits), backoff.WithMaxTries(attempts))
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return backoff.AsRetryError(err).LastErr
}
