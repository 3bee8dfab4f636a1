package client

import (
	"context"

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
	Reason           string          `json:"reason,omitempty"`
}

// A Plan is what applying a bundle did, or would do.
type Plan struct {
	Items    []catalog.ChangedItem
	Revision string
}

const exportQuery = `query Export($name: String!) { metalake(name: $name) { policyBundle } }`

// Export returns a metalake's bundle.
func (c *Client) Export(ctx context.Context, metalake string) (catalog.JSON, error) {
	var data struct {
		Metalake *struct{ PolicyBundle catalog.JSON }
	}
	if err := c.Do(ctx, exportQuery, map[string]string{"name": metalake}, &data); err != nil {
		return "", err
	}
	if data.Metalake == nil {
		return "", c.errorf(catalog.NotFound, "there is no metalake %q that you may see; check --metalake", metalake)
	}
	return data.Metalake.PolicyBundle, nil
}

// Apply applies a bundle. The error for one that is refused has its Problems.
func (c *Client) Apply(ctx context.Context, input ApplyInput) (Plan, error) {
	var data struct{ ApplyPolicyBundle Plan }
	err := c.Do(ctx, `mutation Apply($input: ApplyPolicyBundleInput!) {
  applyPolicyBundle(input: $input) { revision items { action kind objectType name before after } }
}`, map[string]ApplyInput{"input": input}, &data)
	return data.ApplyPolicyBundle, err
}
