package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
)

// These checks come on top of the ordinary ones, so that nobody unmasks themselves: not a table's owner either.

// permitLifting checks a rename, or a drop if there is no destination.
func (c *change) permitLifting(ctx context.Context, node, destination *catalog.Node) error {
	// Once a view's record is out of the way, its name could be registered as a table, behind which nobody looks.
	isSynced := node.Object != nil && node.Object.Origin != nil
	if isSynced && (node.Type == catalog.View || node.Type.IsContainer()) {
		return c.permitRelinking(node)
	}
	lifts, err := protection.Stops(ctx, c.view, c.subject, node, destination)
	if err != nil {
		return err
	}
	if lifts {
		return c.subject.OnProtection(node).Refusal(protection.Lacked(c.subject, node), node.String())
	}
	return nil
}

// permitColumns checks a change to which columns a table has.
func (c *change) permitColumns(ctx context.Context, table *catalog.Node, before, after *catalog.Columns) error {
	reranks, err := protection.Reranks(ctx, c.view, before.All(), after.All())
	if err != nil {
		return err
	}
	if !reranks {
		return nil
	}
	permitted, err := protection.MayLift(ctx, c.view, c.subject, table, nil)
	if permitted || err != nil {
		return err
	}
	return c.permit(c.subject.OnProtection(table), protection.Lacked(c.subject, table), "the columns of "+table.String())
}

// permitRelinking checks a change that could open data which lies elsewhere.
func (c *change) permitRelinking(node *catalog.Node) error {
	onProtection := c.subject.OnProtection(node)
	if onProtection.May(authz.Relink) {
		return nil
	}
	return c.permit(onProtection, protection.Lacked(c.subject, node), node.String())
}

// permitGranting checks the further right that it takes to give MANAGE_REGISTRY, which lifts
// protection, or to have any say in who has ENFORCE_POLICY.
func (c *change) permitGranting(before, after catalog.Grant) error {
	gained := after.Allowed&^before.Allowed | before.Denied&^after.Denied
	changed := (before.Allowed ^ after.Allowed) | (before.Denied ^ after.Denied)
	if !slices.Contains(gained.List(), "MANAGE_REGISTRY") && !slices.Contains(changed.List(), "ENFORCE_POLICY") {
		return nil
	}
	return c.permit(c.subject.OnMetalake(), authz.GrantRegistry, named("metalake", c.subject.Metalake.Name))
}

// checkGlobal refuses a policy that would be one global policy too many.
func (c *change) checkGlobal(ctx context.Context, before *catalog.Policy, after *catalog.Definition) error {
	if !after.Global || before != nil && before.Global {
		return nil
	}
	global, err := c.view.Global(ctx)
	if err != nil {
		return err
	}
	c.newGlobal++
	if len(global)+c.newGlobal > catalog.MaxPoliciesPerObject {
		return catalog.Errorf(catalog.LimitExceeded,
			"there would be more than %d global policies, which is the limit", catalog.MaxPoliciesPerObject)
	}
	return nil
}
