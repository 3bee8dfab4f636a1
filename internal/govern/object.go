package govern

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// object returns a registered object, if the caller may do the action to it.
func (c *change) object(ctx context.Context, path catalog.Path, action authz.Action) (*catalog.Node, error) {
	node, err := one(c.view.Resolve(ctx, []catalog.Path{path}))
	if err != nil {
		return nil, err
	}
	return node, c.requireOn(node, path, action)
}

// requireOn checks that what a path resolved to is registered, and that the caller may do the action to it.
func (c *change) requireOn(node *catalog.Node, path catalog.Path, action authz.Action) error {
	r := c.subject.OnObject(node)
	if node.Registered() {
		return c.require(r, action, path.String())
	}
	if !r.Visible() {
		return notFound(path.String())
	}
	c.seen = true
	return catalog.Errorf(catalog.NotFound, "%s is not registered; check the name, or register it first", path)
}

// mayByOwnRight reports whether the caller may do an operation to the registry for themselves, and not just as a sync job.
func (c *change) mayByOwnRight(node *catalog.Node, operation authz.Action) bool {
	return c.subject.OnRegistry(node, operation).May(authz.Own)
}

// permitInRegistry checks an operation on the registry's record of an object. A refusal names
// the likeliest way to be permitted: being the sync job of a mirrored catalog, and elsewhere a right on the object.
func (c *change) permitInRegistry(node *catalog.Node, operation authz.Action) error {
	if c.subject.OnRegistry(node, operation).May(operation) {
		c.seen = true
		return nil
	}
	onObject := c.subject.OnObject(node)
	if node.Mirrored() && node.Type != catalog.Catalog {
		return onObject.Refusal(authz.Sync, "mirrored "+node.Catalog().String())
	}
	return onObject.Refusal(operation, node.String())
}

func objectItem(node *catalog.Node) catalog.ChangedItem {
	return catalog.ChangedItem{Kind: catalog.ObjectChanged, ObjectType: &node.Type, ItemID: node.ID(), Name: node.Path().FullName()}
}

func describeObject(o *catalog.Object) fields {
	if o == nil {
		return nil
	}
	described := fields{"name": o.Name, "comment": o.Comment, "properties": o.Properties.OrEmpty(), "owner": o.Owner}
	if o.Missing {
		described["missing"] = true
	}
	if o.Type == catalog.Catalog {
		described["mirrored"] = o.Mirrored
	}
	if o.Type == catalog.View {
		described["securityMode"] = o.SecurityMode
	}
	return described
}

// newObject returns the record for a node. A sync job does not own what it registers: the owner of the parent does.
func (c *change) newObject(node *catalog.Node) *catalog.Object {
	parent := c.view.ID
	owner := c.subject.Metalake.Owner
	if node.Parent != nil {
		parent = node.Parent.ID()
		owner = node.Parent.Object.Owner
	}
	if c.mayByOwnRight(node, authz.Create) {
		owner = c.caller.Principal()
	}
	return &catalog.Object{ID: newID(), Parent: parent, Type: node.Type, Name: node.Name, Owner: owner, Audit: c.created()}
}
