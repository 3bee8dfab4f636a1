package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// links are what ties a table or view to others. Each of them can lift protection.
type links struct {
	partitionOf []*catalog.Node
	dependsOn   []*catalog.Node // nil if that is not known
	trusted     bool
}

// settle lets a draft see all that the change has written so far.
func (c *change) settle(draft *loaders.Draft) error {
	commit, err := c.batch.Housekeeping(draft.Head())
	if err != nil {
		return err
	}
	draft.Apply(&c.batch, commit)
	return nil
}

// linksOf returns the links that an object has. What was dropped is left out of partitionOf, and makes dependsOn unknown.
func linksOf(ctx context.Context, view *loaders.View, node *catalog.Node) (links, error) {
	stored := links{partitionOf: node.PartitionOf, trusted: node.Object.Trusted}
	if node.Object.DependsOn == nil {
		return stored, nil
	}
	read, err := view.Nodes(ctx, node.Object.DependsOn)
	if !slices.Contains(read, nil) {
		stored.dependsOn = read
	}
	return stored, err
}

func idsOf(nodes []*catalog.Node) []catalog.ID {
	if nodes == nil {
		return nil
	}
	return loaders.Each(nodes, (*catalog.Node).ID)
}

func sameNodes(a, b []*catalog.Node) bool { return slices.Equal(idsOf(a), idsOf(b)) }

func (l links) sameReads(other links) bool {
	return sameNodes(l.dependsOn, other.dependsOn) && (l.dependsOn == nil) == (other.dependsOn == nil)
}

// relink saves an object with other links, and reports whether they differ.
func (c *change) relink(node *catalog.Node, before, after links) bool {
	if sameNodes(before.partitionOf, after.partitionOf) && before.sameReads(after) && before.trusted == after.trusted {
		return false
	}
	object := *node.Object
	object.PartitionOf = idsOf(after.partitionOf)
	object.DependsOn = idsOf(after.dependsOn)
	object.Trusted = after.trusted
	c.batch.SaveObject(node.Object, &object)
	node.Object = &object
	c.log(objectItem(node), before.describe(node.Type), after.describe(node.Type))
	return true
}

func (l links) describe(of catalog.ObjectType) fields {
	fullName := func(node *catalog.Node) string { return node.Path().FullName() }
	switch {
	case of == catalog.Table:
		return fields{"partitionOf": loaders.Each(l.partitionOf, fullName)}
	case l.dependsOn == nil:
		return fields{"trusted": l.trusted}
	}
	return fields{"trusted": l.trusted, "dependsOn": loaders.Each(l.dependsOn, fullName)}
}

// resolveRelations returns the node of each full name of a table or view, each once. It never returns nil.
func resolveRelations(ctx context.Context, view *loaders.View, fullNames []string) ([]*catalog.Node, error) {
	var paths []catalog.Path
	for _, name := range distinct(fullNames, catalog.Fold) {
		path, err := catalog.Ref{Type: catalog.Table, FullName: name}.Path()
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return view.Resolve(ctx, paths)
}

// link sets the links that a registration gives, once all of its objects exist.
func (r *registrar) link(ctx context.Context, objects []*MetadataObjectInput, paths []catalog.Path) error {
	hasLinks := func(in *MetadataObjectInput) bool {
		return in.PartitionOf != nil || in.DependsOn != nil || in.Trusted != nil
	}
	if !slices.ContainsFunc(objects, hasLinks) {
		return nil
	}
	draft := r.view.Draft()
	if err := r.settle(draft); err != nil {
		return err
	}
	nodes, err := draft.Resolve(ctx, paths)
	if err != nil {
		return err
	}
	for i, in := range objects {
		if !hasLinks(in) {
			continue
		}
		if err := r.linkOne(ctx, draft.View, nodes[i], in); err != nil {
			return err
		}
	}
	// Resolving them again refuses a table that has become a partition of itself.
	if err := r.settle(draft); err != nil {
		return err
	}
	_, err = draft.Resolve(ctx, paths)
	return err
}

func (r *registrar) linkOne(ctx context.Context, view *loaders.View, node *catalog.Node, in *MetadataObjectInput) error {
	before, err := linksOf(ctx, view, node)
	if err != nil {
		return err
	}
	after := before
	assign(&after.trusted, in.Trusted)
	if in.PartitionOf != nil {
		after.partitionOf, err = r.visibleRelations(ctx, view, without([]string{*in.PartitionOf}, func(name string) bool { return name == "" }))
	} else if in.DependsOn != nil {
		after.dependsOn, err = r.visibleRelations(ctx, view, in.DependsOn)
	}
	if err != nil {
		return err
	}
	if err := r.permitLinks(ctx, view, node, before, after); err != nil {
		return err
	}
	node.Object = new(*node.Object)
	node.Object.Diverge()
	if r.relink(node, before, after) && r.unchanged[in] {
		r.Unchanged--
		r.Updated++
	}
	return nil
}

func (c *change) visibleRelations(ctx context.Context, view *loaders.View, fullNames []string) ([]*catalog.Node, error) {
	nodes, err := resolveRelations(ctx, view, fullNames)
	if err != nil {
		return nil, err
	}
	for i, name := range distinct(fullNames, catalog.Fold) {
		path, _ := catalog.Ref{Type: catalog.Table, FullName: name}.Path() // it was resolved
		if err := c.requireOn(nodes[i], path, authz.Describe); err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

// permitLinks keeps an owner from opening data by what they say of their table or view.
func (c *change) permitLinks(ctx context.Context, view *loaders.View, node *catalog.Node, before, after links) error {
	onProtection := c.subject.OnProtection(node)
	if before.trusted != after.trusted {
		if err := c.permit(onProtection, authz.Trust, node.String()); err != nil {
			return err
		}
	}
	repartitions := !sameNodes(before.partitionOf, after.partitionOf)
	if !repartitions && before.sameReads(after) {
		return nil
	}
	if slices.ContainsFunc(after.partitionOf, func(table *catalog.Node) bool { return table.Type != catalog.Table }) {
		return catalog.Errorf(catalog.BadInput, "%s can only be a partition of a table", node)
	}
	if err := c.permitInRegistry(node, authz.Alter); err != nil {
		return err
	}
	// A table that gains a parent is governed by the parent's policies, which may exempt more people than its own.
	if repartitions {
		protected, err := protection.Reaches(ctx, view, node)
		if err != nil || !protected {
			return err
		}
	}
	return c.permitRelinking(node)
}

// retype makes a table a view, or a view a table. Its grants become those of the other type.
func (c *change) retype(ctx context.Context, object *catalog.Object, other catalog.ObjectType) error {
	object.Type = other
	object.PartitionOf = nil
	object.DependsOn = nil
	object.Trusted = false
	if other != catalog.View {
		object.SecurityMode = nil
	}
	grants, err := loaders.ScanAll(ctx, c.view, 0, record.Granted(object.ID))
	for _, grant := range grants {
		grant.Type = catalog.SecurableType(other)
		grant.Allowed = grant.Allowed.On(grant.Type)
		grant.Denied = grant.Denied.On(grant.Type)
		c.batch.SaveGrant(grant)
	}
	return err
}
