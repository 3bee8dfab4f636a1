package client

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
)

// OffboardInput is the input of offboardMetalakeUser.
type OffboardInput struct {
	Metalake string            `json:"metalake"`
	Name     string            `json:"name"`
	NewOwner catalog.Principal `json:"newOwner"`
	DryRun   bool              `json:"dryRun"`
	Reason   string            `json:"reason,omitempty"`
}

const offboardMutation = `mutation Offboard($input: OffboardMetalakeUserInput!) {
  offboardMetalakeUser(input: $input) { revision complete warnings items { action kind objectType name before after } }
}`

// Offboard calls again for as long as the user owns more than one revision gives away.
func (c *Client) Offboard(ctx context.Context, input OffboardInput) (Plan, error) {
	var whole Plan
	for {
		var data struct {
			OffboardMetalakeUser struct {
				Plan
				Complete bool
			}
		}
		if err := c.Do(ctx, offboardMutation, map[string]OffboardInput{"input": input}, &data); err != nil {
			return Plan{}, err
		}
		part := data.OffboardMetalakeUser
		whole.Items = append(whole.Items, part.Items...)
		whole.Revision = part.Revision
		// Only the first call knows the user's groups.
		if whole.Warnings == nil {
			whole.Warnings = part.Warnings
		}
		if part.Complete || input.DryRun {
			return whole, nil
		}
	}
}
