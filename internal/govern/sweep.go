package govern

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
	"github.com/precept-gql/precept/loaders"
)

// sweepChunk is the most rows that one round starts from. It keeps writers waiting for little.
const sweepChunk = 500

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

func (w *sweep) detachFromObjects(ctx context.Context, policy catalog.ID) error {
	ids, err := take(ctx, w, record.Attached(policy))
	if err != nil {
		return err
	}
	nodes, err := w.view.Nodes(ctx, ids)
	for _, node := range nodes {
		if node != nil {
			object := *node.Object
			object.Policies = record.Without(object.Policies, policy)
			w.batch.SaveObject(node.Object, &object)
		}
	}
	return err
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
