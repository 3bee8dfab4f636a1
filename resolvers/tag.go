package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (m mutations) CreateMetadataTag(ctx context.Context, input govern.CreateMetadataTagInput) (*govern.Result, error) {
	return m.writes.CreateTag(ctx, caller(ctx), input)
}

func (m mutations) UpdateMetadataTag(ctx context.Context, input graph.UpdateMetadataTagInput) (*govern.Result, error) {
	update := govern.TagUpdate{
		Request:         govern.Request{Metalake: input.Metalake, Reason: input.Reason},
		Name:            input.Name,
		NewName:         input.NewName,
		ExpectedID:      input.ExpectedID,
		ExpectedComment: input.ExpectedComment,
	}
	if comment, given := input.Comment.ValueOK(); given {
		update.Comment = &comment
	}
	return m.writes.UpdateTag(ctx, caller(ctx), update)
}

func (m mutations) DeleteMetadataTag(ctx context.Context, input govern.DeleteMetadataTagInput) (*govern.Deletion, error) {
	return m.writes.DeleteTag(ctx, caller(ctx), input)
}

func (m mutations) AssociateMetadataTags(ctx context.Context, input govern.AssociateMetadataTagsInput) (*govern.Result, error) {
	return m.writes.AssociateTags(ctx, caller(ctx), input)
}

func (m mutations) AssociateTagPolicies(ctx context.Context, input govern.AssociateTagPoliciesInput) (*govern.Result, error) {
	return m.writes.AssociateTagPolicies(ctx, caller(ctx), input)
}

// MetadataTagPayload returns the resolvers of that type.
func (Root) MetadataTagPayload() graph.MetadataTagPayloadResolver { return payloads{} }

func (payloads) Tag(ctx context.Context, result *govern.Result) (*query.Tag, error) {
	return session(ctx).TagByID(ctx, result.Metalake, result.IDs[0])
}

func (m mutations) TagMetadataObjects(ctx context.Context, input govern.TagMetadataObjectsInput) (*govern.TagMetadataObjectsPayload, error) {
	return m.writes.TagObjects(ctx, caller(ctx), input)
}
