package client

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
)

// ApplyInput is the input of applyPolicyBundle.
type ApplyInput struct {
	Metalake         string          `json:"metalake"`
	Bundle           catalog.JSON    `json:"bundle"`
	DryRun           bool            `json:"dryRun"`
	Prune            bool            `json:"prune"`
	Lists            bundle.ListMode `json:"lists,omitempty"`
	ExpectedRevision *int64          `json:"expectedRevision,omitempty"`
	Scope            *catalog.Ref    `json:"scope,omitempty"`
	Reason           string          `json:"reason,omitempty"`

	// WithoutWarnings spares the server the search for findings.
	WithoutWarnings bool `json:"-"`
}

// A Plan is what applying a bundle did, or would do.
type Plan struct {
	Items    []catalog.ChangedItem
	Warnings []string
	Revision string
}

// ExportInput says which bundle to export.
type ExportInput struct {
	Metalake string       `json:"name"`
	Scope    *catalog.Ref `json:"scope"`
	AsOf     *time.Time   `json:"asOf"`
}

const exportQuery = `query Export($name: String!, $scope: MetadataObjectRef, $asOf: DateTime) {
  metalake(name: $name) { policyBundle(scope: $scope, asOf: $asOf) }
}`

// Export returns a metalake's bundle.
func (c *Client) Export(ctx context.Context, input ExportInput) (catalog.JSON, error) {
	var data struct {
		Metalake *struct{ PolicyBundle catalog.JSON }
	}
	if err := c.Do(ctx, exportQuery, input, &data); err != nil {
		return "", err
	}
	if data.Metalake == nil {
		return "", c.noMetalake(input.Metalake)
	}
	return data.Metalake.PolicyBundle, nil
}

// Apply applies a bundle. The error for one that is refused has its Problems.
func (c *Client) Apply(ctx context.Context, input ApplyInput) (Plan, error) {
	var data struct{ ApplyPolicyBundle Plan }
	variables := struct {
		Input ApplyInput `json:"input"`
		Quiet bool       `json:"quiet"`
	}{input, input.WithoutWarnings}
	err := c.Do(ctx, `mutation Apply($input: ApplyPolicyBundleInput!, $quiet: Boolean!) {
  applyPolicyBundle(input: $input) { revision warnings @skip(if: $quiet) items { action kind objectType name before after } }
}`, variables, &data)
	return data.ApplyPolicyBundle, err
}

func (c *Client) noMetalake(name string) error {
	return c.errorf(catalog.NotFound, "there is no metalake %q that you may see; check --metalake", name)
}

// Show prints the plan, then the warnings, and then what became of it.
func (p Plan) Show(stdout, stderr io.Writer, metalake string, dryRun bool) error {
	if err := WritePlan(stdout, p.Items); err != nil {
		return err
	}
	Warn(stderr, p.Warnings...)
	outcome := "\nApplied; metalake %q is at revision %s\n"
	if len(p.Items) == 0 {
		outcome = "Nothing to change; metalake %q is at revision %s\n"
	} else if dryRun {
		outcome = "\nThis was a dry run; metalake %q is still at revision %s\n"
	}
	_, err := fmt.Fprintf(stdout, outcome, metalake, p.Revision)
	return err
}
