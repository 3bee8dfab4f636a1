package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/query"
)

type (
	subscriptions struct{}
	feedKey       struct{}
)

// Subscription returns the resolvers of the subscriptions.
func (Root) Subscription() graph.SubscriptionResolver { return subscriptions{} }

// WithFeed gives a subscription its place in the record. The operation is executed anew for
// each event, so each passes the guard and has loaders of its own; only the feed carries over.
func WithFeed(ctx context.Context, feed *query.Feed) context.Context {
	return context.WithValue(ctx, feedKey{}, feed)
}

// MetalakeChanged yields the feed's next event, or none if it has caught up.
func (subscriptions) MetalakeChanged(
	ctx context.Context, metalake string, afterRevision *int64, afterStamp *string,
) (<-chan *query.MetalakeChange, error) {
	change, err := ctx.Value(feedKey{}).(*query.Feed).Next(ctx, session(ctx), metalake, afterRevision, afterStamp)
	events := make(chan *query.MetalakeChange, 1)
	if change != nil {
		events <- change
	}
	close(events)
	return events, err
}
