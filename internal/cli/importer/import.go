// Package importer registers an inventory with a server, in batches, for `precept import`.
package importer

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/formats/inventory"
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
// view that is registered keeps its type, unless the file states another and the catalog is mirrored.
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
	return im.warnOfUnlisted(ctx, existing)
}

const registerMutation = `mutation ImportObjects($metalake: String!, $objects: [MetadataObjectInput!]!) {
  registerMetadataObjects(input: {metalake: $metalake, objects: $objects, reason: "precept import"}) {
    created updated unchanged warnings revision
  }
}`

// prepare sees to it that the metalake exists, and returns the catalogs that do.
func (im *importer) prepare(ctx context.Context) (map[string]bool, error) {
	seen, err := im.client.SeesMetalake(ctx, im.metalake)
	if err != nil {
		return nil, err
	}
	// The owner of a catalog need not be able to see its metalake.
	existing, err := im.existingCatalogs(ctx)
	if err != nil {
		return nil, err
	}
	if seen || len(existing) > 0 {
		return existing, nil
	}
	im.summary.CreatedMetalake, err = im.client.CreateMetalake(ctx, im.metalake)
	if err != nil || im.summary.CreatedMetalake {
		return nil, err
	}
	return im.existingCatalogs(ctx)
}

// register looks up types only once the server has refused one, so that most imports never pay for it.
func (im *importer) register(ctx context.Context, batch []objectInput) error {
	refusal := im.send(ctx, batch)
	if catalog.CodeOf(refusal) != catalog.AlreadyExists {
		return refusal
	}
	changed, err := im.settleTypes(ctx, batch)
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
	if err := im.client.DoPatiently(ctx, registerMutation, variables, &data); err != nil {
		return err
	}
	im.summary.Created += data.Payload.Created
	im.summary.Updated += data.Payload.Updated
	im.summary.Unchanged += data.Payload.Unchanged
	im.summary.Revision = data.Payload.Revision
	im.summary.Warnings = append(im.summary.Warnings, data.Payload.Warnings...)
	return nil
}
