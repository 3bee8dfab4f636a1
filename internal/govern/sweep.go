package govern

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
	"github.com/precept-gql/precept/loaders"
)

// One round keeps writers waiting for little: it starts from this many rows at most,
// and rewrites no more records once it has written this many bytes.
const (
	sweepChunk = 200
	sweepBytes = 2 << 20
)

// A sweep is one round of work on one tombstone.
type sweep struct {
	view  *loaders.View
	batch record.Batch
}

// A chore removes a chunk of one kind of leftover, or nothing if there is none.
type chore func(*sweep, context.Context, catalog.ID) error

var chores = map[catalog.ChangedKind][]chore{
	catalog.PolicyChanged: {(*sweep).detachFromObjects, (*sweep).revokeGrantsOn, (*sweep).forgetVersions},
	catalog.RoleChanged:   {(*sweep).removeMembers, (*sweep).revokeGrantsOf},
}

// advance does the first chore that finds work, and removes the tombstone once none does.
func (w *sweep) advance(ctx context.Context, tombstone *record.Tombstone) error {
	list, known := chores[tombstone.Kind]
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
	for _, entry := range entries {
		w.batch.Discard(string(prefix) + entry.Position)
	}
	return loaders.Values(entries), err
}

// rewrite calls edit for a chunk of the objects and columns in an index, which must take them out of it.
func (w *sweep) rewrite(ctx context.Context, index record.Prefix[catalog.ID], edit func(*catalog.Node) error) error {
	entries, err := loaders.Scan(ctx, w.view, loaders.Span[catalog.ID]{Prefix: index}, sweepChunk)
	if err != nil {
		return err
	}
	nodes, err := w.view.Nodes(ctx, loaders.Values(entries))
	for i := 0; err == nil && i < len(nodes) && w.batch.Bytes() < sweepBytes; i++ {
		if w.batch.Discard(string(index) + entries[i].Position); nodes[i] != nil {
			err = edit(nodes[i])
		}
	}
	return err
}

func (w *sweep) detachFromObjects(ctx context.Context, policy catalog.ID) error {
	return w.rewrite(ctx, record.Attached(policy), func(node *catalog.Node) error {
		object := *node.Object
		object.Policies = record.Without(object.Policies, policy)
		w.batch.SaveObject(node.Object, &object)
		return nil
	})
}

func (w *sweep) forgetVersions(ctx context.Context, policy catalog.ID) error {
	_, err := take(ctx, w, record.Versions(policy))
	return err
}

func (w *sweep) revokeGrantsOn(ctx context.Context, securable catalog.ID) error {
	return w.revoke(take(ctx, w, record.Granted(securable)))
}

func (w *sweep) revokeGrantsOf(ctx context.Context, role catalog.ID) error {
	return w.revoke(take(ctx, w, record.Grants(role)))
}

func (w *sweep) revoke(grants []catalog.Grant, err error) error {
	for _, grant := range grants {
		grant.Revoke(catalog.AllPrivileges)
		w.batch.SaveGrant(grant)
	}
	return err
}

func (w *sweep) removeMembers(ctx context.Context, role catalog.ID) error {
	holders, err := take(ctx, w, record.Members(role))
	for _, member := range holders {
		w.batch.RemoveMember(role, member)
	}
	return err
}
