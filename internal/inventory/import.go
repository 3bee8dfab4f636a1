package inventory

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/client"
)

const (
	lookUpsPerQuery = 100
	attempts        = 6
	firstRetryWait  = 500 * time.Millisecond // doubled each time, which outlasts a MongoDB election
)

// A Summary says what an import did. It counts objects, and a table's columns are part of it.
type Summary struct {
	CreatedMetalake bool
	Created         int
	Updated         int
	Unchanged       int
	Revision        string   // of the metalake, after the last batch
	Warnings        []string // the server's, safe to print; the file's are in Inventory.Warnings
}

// Import registers the inventory's objects, and creates the metalake if need be. It adds and
// updates, never removes, and can be run again. Catalogs that it creates are mirrored.
//
// progress, unless nil, is given the number of objects before the first batch and after each.
// With an error, the summary covers the batches that were committed.
func Import(ctx context.Context, c *client.Client, metalake string, inv *Inventory, progress func(done, total int)) (Summary, error) {
	if err := catalog.CheckName("metalake", metalake); err != nil {
		return Summary{}, err
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	run := importer{client: c, metalake: metalake}
	existing, err := run.prepare(ctx, inv)
	if err != nil {
		return run.summary, err
	}
	done, total := 0, len(inv.objects)
	progress(done, total)
	for batch := range inv.batches(existing) {
		if err := run.register(ctx, batch); err != nil {
			return run.summary, fmt.Errorf("%w; %d of %d objects were imported, and it is safe to run the import again", err, done, total)
		}
		done += len(batch)
		progress(done, total)
	}
	return run.summary, nil
}

type importer struct {
	client   *client.Client
	metalake string
	summary  Summary
}

const (
	metalakeQuery    = `query ImportMetalake($name: String!) { metalake(name: $name) { name } }`
	createMutation   = `mutation ImportCreateMetalake($name: String!) { createMetalake(input: {name: $name}) { revision } }`
	registerMutation = `mutation ImportObjects($metalake: String!, $objects: [MetadataObjectInput!]!) {
  registerMetadataObjects(input: {metalake: $metalake, objects: $objects, reason: "precept import"}) { created updated unchanged warnings revision }
}`
)

// prepare sees to it that the metalake exists, and returns the catalogs that do.
func (im *importer) prepare(ctx context.Context, inv *Inventory) (map[string]bool, error) {
	variables := map[string]string{"name": im.metalake}
	var found struct{ Metalake *struct{ Name string } }
	// Not retried, so that a wrong --url is reported at once.
	if err := im.client.Do(ctx, metalakeQuery, variables, &found); err != nil {
		return nil, err
	}
	// The owner of a catalog need not be able to see its metalake.
	existing, err := im.existingCatalogs(ctx, inv)
	if err != nil || found.Metalake != nil || len(existing) > 0 {
		return existing, err
	}
	err = im.do(ctx, createMutation, variables, nil)
	switch {
	case err == nil:
		im.summary.CreatedMetalake = true
		return nil, nil
	case catalog.CodeOf(err) == catalog.AlreadyExists: // a race, or a retry whose first answer was lost
		return im.existingCatalogs(ctx, inv)
	}
	return nil, fmt.Errorf("you can see no metalake %q, and creating it failed: %w", im.metalake, err)
}

// existingCatalogs returns the full names, as the file spells them, of its catalogs that the caller can see.
func (im *importer) existingCatalogs(ctx context.Context, inv *Inventory) (map[string]bool, error) {
	var names []string
	for i := range inv.objects {
		if o := &inv.objects[i]; o.objectType == catalog.Catalog {
			names = append(names, inv.path(o).FullName())
		}
	}
	existing := map[string]bool{}
	for chunk := range slices.Chunk(names, lookUpsPerQuery) {
		variables := map[string]string{"metalake": im.metalake}
		for i, name := range chunk {
			variables[alias(i)] = name
		}
		var found map[string]*struct{ Registered bool }
		if err := im.do(ctx, catalogsQuery(len(chunk)), variables, &found); err != nil {
			return nil, err
		}
		for i, name := range chunk {
			if object := found[alias(i)]; object != nil && object.Registered {
				existing[name] = true
			}
		}
	}
	return existing, nil
}

func alias(i int) string { return fmt.Sprintf("c%d", i) }

// catalogsQuery takes each name as a variable, named like its field.
func catalogsQuery(count int) string {
	var parameters, fields strings.Builder
	for i := range count {
		fmt.Fprintf(&parameters, ", $%s: String!", alias(i))
		fmt.Fprintf(&fields, "  %s: metadataObject(metalake: $metalake, type: CATALOG, fullName: $%[1]s) { registered }\n", alias(i))
	}
	return "query ImportCatalogs($metalake: String!" + parameters.String() + ") {\n" + fields.String() + "}"
}

func (im *importer) register(ctx context.Context, batch []objectInput) error {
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
	for _, warning := range data.Payload.Warnings {
		im.summary.Warnings = append(im.summary.Warnings, client.Printable(warning))
	}
	return nil
}

// do retries while the server is unavailable. A batch that had in fact committed then counts as unchanged.
func (im *importer) do(ctx context.Context, document string, variables, result any) error {
	for attempt, wait := 1, firstRetryWait; ; attempt, wait = attempt+1, 2*wait {
		err := im.client.Do(ctx, document, variables, result)
		if catalog.CodeOf(err) != catalog.Unavailable || attempt == attempts {
			return err
		}
		select {
		case <-time.After(wait + rand.N(wait/4)):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
