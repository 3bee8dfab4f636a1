package govern

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// DropMetadataObjectInput names an object or column to drop.
type DropMetadataObjectInput struct {
	Request
	Object  catalog.Ref
	Cascade bool
}

// DropObject drops an object. It writes the same few rows whatever lies below, and leaves the rest to the sweeper.
func (s *Service) DropObject(ctx context.Context, caller *catalog.Caller, in DropMetadataObjectInput) (*Deletion, error) {
	path, err := in.Object.Path()
	if err != nil {
		return nil, err
	}
	return deletion(s.commit(ctx, caller, "dropMetadataObject", in.Request, func(c *change) error {
		node, err := c.removable(ctx, path, authz.Drop)
		if err != nil {
			return err
		}
		if err := c.permitLifting(ctx, node, nil); err != nil {
			return err
		}
		if node.Column != nil {
			c.log(objectItem(node), fields{"name": node.Name, "dataType": node.Column.DataType, "comment": node.Column.Comment}, nil)
			return c.replaceColumn(ctx, node, nil)
		}
		if !in.Cascade {
			child, err := c.firstChild(ctx, node.ID())
			if err != nil {
				return err
			}
			if child != nil {
				return catalog.Errorf(catalog.Conflict, "%s is not empty; drop what it holds first, or pass cascade", node)
			}
		}
		c.batch.SaveObject(node.Object, nil)
		c.batch.Bury(catalog.ObjectChanged, node.ID())
		c.log(objectItem(node), describeObject(node.Object), nil)
		return nil
	}))
}

// removable returns a registered object, if the caller may take its name from it by the operation.
func (c *change) removable(ctx context.Context, path catalog.Path, operation authz.Action) (*catalog.Node, error) {
	node, err := c.object(ctx, path, authz.Describe)
	if err != nil {
		return nil, err
	}
	c.ids = append(c.ids, node.ID())
	return node, c.permitInRegistry(node, operation)
}
