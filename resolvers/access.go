package resolvers

import (
	"context"

	"github.com/precept-gql/precept/internal/query"
)

func (queries) DataAccess(ctx context.Context, input query.DataAccessInput) (*query.DataAccess, error) {
	return session(ctx).DataAccess(ctx, input)
}

func (queries) AccessDecisions(ctx context.Context, input query.AccessDecisionsInput) ([]*query.AccessDecision, error) {
	return session(ctx).AccessDecisions(ctx, input)
}

func (queries) RewriteQuery(ctx context.Context, input query.RewriteQueryInput) (*query.RewrittenQuery, error) {
	return session(ctx).RewriteQuery(ctx, input)
}

func (queries) GroupedAccess(ctx context.Context, input query.GroupedAccessInput) (*query.GroupedAccess, error) {
	return session(ctx).GroupedAccess(ctx, input)
}

func (queries) AccessReview(ctx context.Context, input query.AccessReviewInput, first int, after *string) (*query.AccessReviewConnection, error) {
	return session(ctx).AccessReview(ctx, input, first, after)
}
