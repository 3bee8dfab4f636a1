package govern

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
)

// RegisterMetadataObjectsInput lists objects to create or update.
type RegisterMetadataObjectsInput struct {
	Request
	Objects []*MetadataObjectInput
}

// A Registration counts what became of the objects that were named.
type Registration struct {
	Created, Updated, Unchanged int
	Warnings                    []string
	Revision                    int64
}

// RegisterObjects creates or updates all the objects, with their missing ancestors, or none.
func (s *Service) RegisterObjects(
	ctx context.Context, caller *catalog.Caller, in RegisterMetadataObjectsInput,
) (*Registration, error) {
	paths, err := checkObjects(in.Objects)
	if err != nil {
		return nil, err
	}
	var r *registrar
	result, err := s.commit(ctx, caller, "registerMetadataObjects", in.Request, func(c *change) error {
		r = &registrar{change: c, drafts: map[catalog.Place]*draft{}, unchanged: map[*MetadataObjectInput]bool{}}
		r.Warnings = []string{}
		return r.run(ctx, in.Objects, paths)
	})
	if err != nil {
		return nil, err
	}
	r.Revision = result.Revision
	return &r.Registration, nil
}

// A registrar carries out one call of RegisterObjects. It edits drafts of the objects, parents first, so that
// each object sees what the same call did above it. At the end it saves the drafts that differ from the store.
type registrar struct {
	*change
	Registration
	drafts    map[catalog.Place]*draft
	columns   map[catalog.ID]*catalog.Columns
	unchanged map[*MetadataObjectInput]bool // so far
}

// A draft is an object as this call has it so far.
type draft struct {
	stored *catalog.Object // nil for a new one
	node   *catalog.Node   // its Object is a copy, which may be changed
}

func (r *registrar) run(ctx context.Context, objects []*MetadataObjectInput, paths []catalog.Path) error {
	nodes, err := r.view.Resolve(ctx, paths)
	if err != nil {
		return err
	}
	if err := r.loadColumns(ctx, objects, nodes); err != nil {
		return err
	}
	order := make([]int, len(objects))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(len(paths[i].Parts), len(paths[j].Parts)) })
	for _, i := range order {
		if err := r.register(ctx, nodes[i], paths[i], objects[i]); err != nil {
			return err
		}
	}
	for _, d := range r.drafts {
		if !reflect.DeepEqual(d.stored, d.node.Object) {
			r.batch.SaveObject(d.stored, d.node.Object)
		}
	}
	return r.link(ctx, objects, paths)
}

func (r *registrar) loadColumns(ctx context.Context, objects []*MetadataObjectInput, nodes []*catalog.Node) error {
	var ids []catalog.ID
	for i, node := range nodes {
		if node.Registered() && objects[i].Columns != nil {
			ids = append(ids, node.ID())
		}
	}
	lists, err := r.view.Columns(ctx, ids)
	if err != nil {
		return err
	}
	r.columns = make(map[catalog.ID]*catalog.Columns, len(lists))
	for i, list := range lists {
		r.columns[ids[i]] = list
	}
	return nil
}

// register handles one object of the input. resolved is what its path led to before the call.
func (r *registrar) register(ctx context.Context, resolved *catalog.Node, path catalog.Path, in *MetadataObjectInput) error {
	var node *catalog.Node
	for _, level := range resolved.Lineage() {
		next := &catalog.Node{Parent: node, Type: level.Type, Name: level.Name}
		place, _ := r.view.PlaceOf(next)
		if d := r.drafts[place]; d != nil {
			node = d.node
			continue
		}
		node = next
		r.drafts[place] = &draft{level.Object, next}
		given := &MetadataObjectInput{}
		if level == resolved {
			given = in
		}
		if level.Registered() {
			node.Object = new(*level.Object)
		} else if err := r.create(node, path, given); err != nil {
			return err
		}
	}
	if !resolved.Registered() {
		r.Created++
		return r.checkEncryption(ctx, node, in.Iceberg)
	}
	return r.update(ctx, node, path, in)
}

func (r *registrar) checkEncryption(ctx context.Context, table *catalog.Node, iceberg *IcebergTableInput) error {
	if iceberg == nil {
		return nil
	}
	scope, err := r.view.Scope(ctx, table)
	if err != nil {
		return err
	}
	verdict := scope.CheckEncryption(table, iceberg.EncryptionKey, r.subject.Reads)
	switch {
	case !verdict.Allowed:
		return catalog.Errorf(catalog.PolicyViolation, "%s", *verdict.Reason)
	case !verdict.Compliant:
		r.Warnings = append(r.Warnings, *verdict.Reason)
	}
	return nil
}

// create gives a node its record. path is what the caller named: the node, or something below it.
func (r *registrar) create(node *catalog.Node, path catalog.Path, in *MetadataObjectInput) error {
	if err := r.permitInRegistry(node, authz.Create); err != nil {
		if node.Parent != nil && !r.subject.OnObject(node.Parent).Visible() {
			return notFound(path.String())
		}
		r.seen = r.seen || node.Parent != nil
		return err
	}
	node.Object = r.newObject(node)
	in.apply(node.Object)
	if node.Parent != nil {
		node.Parent.Object.Hold(node.Type)
	}
	after := describeObject(node.Object)
	if len(in.Columns) > 0 {
		columns := mergeColumns(nil, in)
		r.batch.SaveColumns(node.ID(), nil, columns)
		after["columns"] = describeColumns(columns, nil)
	}
	r.log(objectItem(node), nil, after)
	return nil
}

func (r *registrar) update(ctx context.Context, node *catalog.Node, path catalog.Path, in *MetadataObjectInput) error {
	if err := r.requireOn(node, path, authz.Describe); err != nil {
		return err
	}
	if node.Type != path.Type && !in.CorrectType {
		return catalog.Errorf(catalog.AlreadyExists,
			"%s is registered as a %s, and tables and views share their names", path.FullName(), node.Type.Noun())
	}
	object, oldColumns := *node.Object, r.columns[node.ID()]
	in.apply(&object)
	if node.Type != path.Type {
		if err := r.permitRelinking(node); err != nil {
			return err
		}
		if err := r.retype(ctx, &object, path.Type); err != nil {
			return err
		}
	}
	newColumns := oldColumns
	if in.Columns != nil {
		newColumns = mergeColumns(oldColumns, in)
	}
	sameColumns := slices.Equal(oldColumns.All(), newColumns.All())
	if sameColumns && reflect.DeepEqual(&object, node.Object) {
		r.Unchanged++
		r.unchanged[in] = true
		return nil
	}
	if err := r.permitUpdate(node, &object); err != nil {
		return err
	}
	before, after := describeObject(node.Object), describeObject(&object)
	if !sameColumns {
		if err := checkColumnCount(len(newColumns.List)); err != nil {
			return catalog.At(err, "%s", node)
		}
		if err := r.checkRemovals(ctx, node, oldColumns, newColumns); err != nil {
			return err
		}
		if err := r.permitColumns(ctx, node, oldColumns, newColumns); err != nil {
			return err
		}
		r.batch.SaveColumns(node.ID(), oldColumns, newColumns)
		before["columns"] = describeColumns(oldColumns, newColumns)
		after["columns"] = describeColumns(newColumns, oldColumns)
	}
	if object.Type != node.Type {
		before["type"] = node.Type
		after["type"] = object.Type
	}
	r.modified(&object.Audit)
	object.Diverge()
	*node.Object = object
	node.Type = object.Type
	if node.Parent != nil {
		node.Parent.Object.Hold(node.Type)
	}
	r.log(objectItem(node), before, after)
	r.Updated++
	return nil
}

func (r *registrar) permitUpdate(node *catalog.Node, after *catalog.Object) error {
	changesMode := after.Type == node.Type && !reflect.DeepEqual(after.SecurityMode, node.Object.SecurityMode)
	if after.Mirrored != node.Object.Mirrored || changesMode {
		if err := r.permit(r.subject.OnObject(node), authz.Own, node.String()); err != nil {
			return err
		}
	}
	return r.permitInRegistry(node, authz.Alter)
}

// checkRemovals keeps a table from losing a protected column, and warns of the tags that go with others.
func (r *registrar) checkRemovals(ctx context.Context, table *catalog.Node, before, after *catalog.Columns) error {
	kept := after.ByName()
	for _, column := range before.All() {
		if kept[catalog.Fold(column.Name)] != nil {
			continue
		}
		node := table.ColumnChild(column)
		protected, err := protection.HangsOnName(ctx, r.view, node)
		if err != nil {
			return err
		}
		switch {
		case protected:
			return catalog.Errorf(catalog.Conflict,
				"replaceColumns would remove %s, whose protection hangs on its name; rename or drop it by name", node)
		case len(column.Tags) > 0:
			r.Warnings = append(r.Warnings, fmt.Sprintf("%s was removed, and its tags with it", node))
		}
	}
	return nil
}
