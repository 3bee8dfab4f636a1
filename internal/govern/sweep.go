package govern

import (
	"context"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// One round keeps writers waiting for little. It starts from sweepChunk rows at most, reads
// the columns of sweepTables at a time, and stops once it has handled about sweepBytes.
const (
	sweepChunk  = 200
	sweepTables = 16
	sweepBytes  = 1 << 20 // and as much again is kept as their past
	columnBytes = 64
)

// A sweep is one round of work on one tombstone, which is the mark that a deletion leaves. It gathers in its
// batch the removal of some rows that still refer to the deleted thing, and stops when the batch is full.
type sweep struct {
	view    *loaders.View
	batch   record.Batch
	columns int // removed so far
}

func (w *sweep) full() bool { return w.batch.Bytes()+w.columns*columnBytes >= sweepBytes }

// A cleanupStep removes a chunk of one kind of leftover, or nothing if there is none.
type cleanupStep func(*sweep, context.Context, catalog.ID) error

var cleanupSteps = map[catalog.ChangedKind][]cleanupStep{
	catalog.ObjectChanged: {(*sweep).removeChildren, (*sweep).removeColumns, (*sweep).revokeGrantsOn},
	catalog.TagChanged:    {(*sweep).unassign, (*sweep).revokeGrantsOn},
	catalog.PolicyChanged: {(*sweep).detachFromObjects, (*sweep).detachFromTags, (*sweep).revokeGrantsOn, (*sweep).forgetVersions},
	catalog.RoleChanged:   {(*sweep).removeMembers, (*sweep).revokeGrantsOf},
}

// advance does the first cleanupStep that finds work, and removes the tombstone once none does.
func (w *sweep) advance(ctx context.Context, tombstone *record.Tombstone) error {
	list, known := cleanupSteps[tombstone.Kind]
	if !known {
		return fmt.Errorf("tombstone %s is of the unknown kind %q", tombstone.ID, tombstone.Kind)
	}
	for _, do := range list {
		if err := do(w, ctx, tombstone.ID); err != nil || w.batch.Len() > 0 {
			return err
		}
	}
	record.Delete(&w.batch, tombstone.Key())
	return nil
}

// take removes a chunk of the rows under a prefix, and returns their values.
func take[V any](ctx context.Context, w *sweep, prefix record.Prefix[V]) ([]V, error) {
	entries, err := loaders.Scan(ctx, w.view, loaders.Span[V]{Prefix: prefix}, sweepChunk)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		w.batch.Discard(string(prefix) + entry.Position)
	}
	return loaders.Values(entries), nil
}

// rewrite calls edit for a chunk of the objects and columns in an index, which must take them out of it.
func (w *sweep) rewrite(ctx context.Context, index record.Prefix[catalog.ID], edit func(*catalog.Node) error) error {
	ids, err := loaders.ScanAll(ctx, w.view, sweepChunk, index)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(ids, sweepTables) {
		if w.full() {
			return nil
		}
		nodes, err := w.view.Nodes(ctx, some)
		if err != nil {
			return err
		}
		for i, node := range nodes {
			if w.full() {
				return nil
			}
			w.batch.Discard(string(index) + string(some[i]))
			if node == nil {
				continue
			}
			if err := edit(node); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *sweep) detachFromObjects(ctx context.Context, policy catalog.ID) error {
	return w.rewrite(ctx, record.Attached(policy), func(node *catalog.Node) error {
		object := *node.Object
		object.Policies = without(object.Policies, func(id catalog.ID) bool { return id == policy })
		w.batch.SaveObject(node.Object, &object)
		return nil
	})
}

func (w *sweep) detachFromTags(ctx context.Context, policy catalog.ID) error {
	tags, err := w.view.TagsOf(ctx, policy)
	if err != nil {
		return err
	}
	for _, stored := range tags {
		if w.full() {
			break
		}
		tag := *stored
		tag.Attachments = without(tag.Attachments, func(a catalog.TagAttachment) bool { return a.Policy == policy })
		w.batch.SaveTag(stored, &tag)
	}
	return nil
}

func (w *sweep) unassign(ctx context.Context, tag catalog.ID) error {
	isTag := func(a catalog.Assignment) bool { return a.Tag == tag }
	return w.rewrite(ctx, record.Tagged(tag), func(node *catalog.Node) error {
		if node.Column == nil {
			object := *node.Object
			object.Tags = without(object.Tags, isTag)
			w.batch.SaveObject(node.Object, &object)
			return nil
		}
		// Each column of a table takes the tag off them all, so the last write has every edit.
		columns, err := loaders.LoadOne(ctx, w.view, record.Columns(node.Parent.ID()))
		if err != nil {
			return err
		}
		w.batch.SaveColumns(node.Parent.ID(), columns, columns.Edited(func(column *catalog.ColumnDef) *catalog.ColumnDef {
			column = new(*column)
			column.Tags = without(column.Tags, isTag)
			return column
		}))
		return nil
	})
}

// removeChildren removes a chunk of a dropped object's children, once their grants are gone.
// A container among them gets a tombstone of its own.
func (w *sweep) removeChildren(ctx context.Context, parent catalog.ID) error {
	children, err := loaders.ScanAll(ctx, w.view, sweepChunk, record.Children(parent))
	if err != nil {
		return err
	}
	granted := loaders.Each(children, func(child catalog.Object) record.Prefix[catalog.Grant] { return record.Granted(child.ID) })
	grants, err := loaders.ScanAll(ctx, w.view, sweepChunk, granted...)
	if err != nil {
		return err
	}
	w.revoke(grants)
	if w.batch.Len() > 0 {
		return nil
	}
	for some := range slices.Chunk(children, sweepTables) {
		columns, err := w.view.Columns(ctx, loaders.Each(some, func(child catalog.Object) catalog.ID { return child.ID }))
		if err != nil {
			return err
		}
		for i, child := range some {
			w.batch.SaveObject(&child, nil)
			w.batch.SaveColumns(child.ID, columns[i], nil)
			if child.Type.IsContainer() {
				w.batch.Bury(catalog.ObjectChanged, child.ID)
			}
			w.columns += len(columns[i].All())
			if w.full() {
				return nil
			}
		}
	}
	return nil
}

func (w *sweep) removeColumns(ctx context.Context, table catalog.ID) error {
	columns, err := loaders.LoadOne(ctx, w.view, record.Columns(table))
	if err != nil {
		return err
	}
	w.batch.SaveColumns(table, columns, nil)
	return nil
}

func (w *sweep) forgetVersions(ctx context.Context, policy catalog.ID) error {
	_, err := take(ctx, w, record.Versions(policy))
	return err
}

func (w *sweep) revokeGrantsOn(ctx context.Context, securable catalog.ID) error {
	grants, err := take(ctx, w, record.Granted(securable))
	if err != nil {
		return err
	}
	w.revoke(grants)
	return nil
}

func (w *sweep) revokeGrantsOf(ctx context.Context, role catalog.ID) error {
	grants, err := take(ctx, w, record.Grants(role))
	if err != nil {
		return err
	}
	w.revoke(grants)
	return nil
}

func (w *sweep) revoke(grants []catalog.Grant) {
	for _, grant := range grants {
		grant.Revoke(catalog.AllPrivileges)
		w.batch.SaveGrant(grant)
	}
}

func (w *sweep) removeMembers(ctx context.Context, role catalog.ID) error {
	holders, err := take(ctx, w, record.Members(role))
	if err != nil {
		return err
	}
	for _, member := range holders {
		w.batch.RemoveMember(role, member.Principal)
	}
	return nil
}
