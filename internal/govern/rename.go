package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// RenameMetadataObjectInput names an object or column, and gives its new name.
type RenameMetadataObjectInput struct {
	Request
	Object      catalog.Ref
	NewFullName string
}

// RenameObject renames or moves an object. It writes the same few rows whatever lies below.
func (s *Service) RenameObject(ctx context.Context, caller *catalog.Caller, in RenameMetadataObjectInput) (*Result, error) {
	from, err := in.Object.Path()
	if err != nil {
		return nil, err
	}
	to, err := catalog.Ref{Type: in.Object.Type, FullName: in.NewFullName}.Path()
	if err != nil {
		return nil, err
	}
	if err := checkMove(from, to); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "renameMetadataObject", in.Request, func(c *change) error {
		node, err := c.removable(ctx, from, authz.Rename)
		if err != nil {
			return err
		}
		there, err := one(c.view.Resolve(ctx, []catalog.Path{to}))
		if err != nil {
			return err
		}
		renamed := &catalog.Node{Parent: there.Parent, Type: node.Type, Name: to.Parts[len(to.Parts)-1]}
		// Whoever owns the schema of the procedures may call them, so taking that name is like creating it.
		claimsProcedures := renamed.InSystemSchema() && !node.InSystemSchema()
		if claimsProcedures || node.Parent != nil && node.Parent.ID() != there.Parent.ID() {
			if err := c.permitMove(ctx, node, renamed, to); err != nil {
				return err
			}
		}
		if there.Registered() && there.ID() != node.ID() {
			return alreadyExists(to.String())
		}
		if err := c.permitLifting(ctx, node, renamed); err != nil {
			return err
		}
		return c.rename(ctx, node, renamed)
	})
}

// checkMove refuses a move that no object can make.
func checkMove(from, to catalog.Path) error {
	old := loaders.Each(from.Parts, catalog.Fold)
	next := loaders.Each(to.Parts, catalog.Fold)
	switch {
	case from.Type != catalog.Catalog && old[0] != next[0]:
		return catalog.Errorf(catalog.BadInput, "%s cannot leave its catalog for %q; register it there instead", from, to.Parts[0])
	case from.Type == catalog.Column && !from.Beside(to):
		return catalog.Errorf(catalog.BadInput, "%s cannot leave its table; change only the last part of its name", from)
	case from.Type == catalog.Schema && len(next) > len(old) && slices.Equal(old, next[:len(old)]):
		return catalog.Errorf(catalog.BadInput, "%s cannot move into itself", from)
	}
	return nil
}

// permitMove checks the destination of a move. to is how the caller named it.
func (c *change) permitMove(ctx context.Context, node, moved *catalog.Node, to catalog.Path) error {
	refusal := c.permitInRegistry(moved, authz.Create)
	parentHidden := refusal != nil && !c.subject.OnObject(moved.Parent).Visible()
	if !moved.Parent.Registered() || parentHidden {
		return notFound(catalog.Path{Type: moved.Parent.Type, Parts: to.Parts[:len(to.Parts)-1]}.String())
	}
	if refusal != nil {
		return refusal
	}
	if !c.mayByOwnRight(node, authz.Rename) && c.gainsByMoving(node, moved.Parent) {
		return catalog.Errorf(catalog.Forbidden,
			"moving %s there would give you rights on it, which MANAGE_REGISTRY does not; ask one of its owners", node)
	}
	goesDeeper := node.Type == catalog.Schema && len(to.Parts) > len(node.Lineage())
	if !goesDeeper {
		return nil
	}
	return c.checkDepth(ctx, node.Object, len(to.Parts)-1)
}

// gainsByMoving reports whether the caller could do more to an object, or to what it holds, under another parent.
func (c *change) gainsByMoving(node, parent *catalog.Node) bool {
	here := c.subject.OnObject(node)
	moved := *node
	moved.Parent = parent
	there := c.subject.OnObject(&moved)
	return there.Exceeds(here) || node.Type.IsContainer() && there.PassesOnMoreThan(here)
}

// checkDepth refuses to put a schema at a level from which those nested in it would pass the limit.
func (c *change) checkDepth(ctx context.Context, schema *catalog.Object, level int) error {
	if !schema.MayHold(catalog.Schema) {
		return nil
	}
	span := loaders.Span[catalog.Object]{Prefix: record.Children(schema.ID)}
	for children, err := range loaders.Chunks(ctx, c.view, span, catalog.MaxBatch) {
		if err != nil {
			return err
		}
		for _, child := range children {
			if child.Value.Type != catalog.Schema {
				continue
			}
			if level == catalog.MaxSchemaLevels {
				return catalog.Errorf(catalog.LimitExceeded,
					"a nested schema would lie more than %d levels deep, which is the limit", catalog.MaxSchemaLevels)
			}
			if err := c.checkDepth(ctx, child.Value, level+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// rename gives a registered node the parent and name of another.
func (c *change) rename(ctx context.Context, node, renamed *catalog.Node) error {
	before, after := node.Path().FullName(), renamed.Path().FullName()
	if before == after {
		return nil
	}
	item := objectItem(node)
	item.Name = after
	c.log(item, fields{"fullName": before}, fields{"fullName": after})
	if node.Column != nil {
		column := *node.Column
		column.Name = renamed.Name
		return c.replaceColumn(ctx, node, &column)
	}
	object := *node.Object
	object.Name = renamed.Name
	if renamed.Parent != nil && renamed.Parent.ID() != object.Parent {
		parent := *renamed.Parent.Object
		parent.Hold(object.Type)
		c.batch.SaveObject(renamed.Parent.Object, &parent)
		object.Parent = parent.ID
	}
	c.modified(&object.Audit)
	c.batch.SaveObject(node.Object, &object)
	return nil
}
