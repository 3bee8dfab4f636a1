package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (queries) MetadataObject(
	ctx context.Context, metalake string, objectType catalog.ObjectType, fullName string,
) (*query.Object, error) {
	return session(ctx).Object(ctx, metalake, catalog.Ref{Type: objectType, FullName: fullName})
}

func (queries) MetadataObjectByID(ctx context.Context, metalake, id string) (*query.Object, error) {
	return session(ctx).ObjectByID(ctx, metalake, catalog.ID(id))
}

func (queries) MetadataObjects(
	ctx context.Context, metalake string, filter *query.ObjectFilter, first int, after *string, orderBy *query.ObjectOrder,
) (*query.MetadataObjectConnection, error) {
	return session(ctx).Objects(ctx, metalake, filter, orderBy, first, after)
}

func (m mutations) RegisterMetadataObjects(
	ctx context.Context, input govern.RegisterMetadataObjectsInput,
) (*govern.Registration, error) {
	return m.writes.RegisterObjects(ctx, caller(ctx), input)
}

func (m mutations) RenameMetadataObject(ctx context.Context, input govern.RenameMetadataObjectInput) (*govern.Result, error) {
	return m.writes.RenameObject(ctx, caller(ctx), input)
}

func (m mutations) DropMetadataObject(ctx context.Context, input govern.DropMetadataObjectInput) (*govern.Deletion, error) {
	return m.writes.DropObject(ctx, caller(ctx), input)
}

// MetadataObjectPayload returns the resolvers of that type.
func (Root) MetadataObjectPayload() graph.MetadataObjectPayloadResolver { return payloads{} }

func (payloads) Object(ctx context.Context, result *govern.Result) (*query.Object, error) {
	return session(ctx).ObjectByID(ctx, result.Metalake, result.IDs[0])
}
