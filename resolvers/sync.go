package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (m mutations) SyncMetadataObjects(ctx context.Context, input govern.SyncMetadataObjectsInput) (*govern.SyncOutcome, error) {
	return m.writes.SyncObjects(ctx, caller(ctx), input)
}

// SyncMetadataObjectsPayload returns the resolvers of that type.
func (Root) SyncMetadataObjectsPayload() graph.SyncMetadataObjectsPayloadResolver {
	return syncPayload{}
}

type syncPayload struct{}

func (syncPayload) Items(ctx context.Context, outcome *govern.SyncOutcome) ([]*query.ChangedItem, error) {
	return bundlePayload{}.Items(ctx, &outcome.Plan)
}
