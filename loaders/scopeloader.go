package loaders

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
)

// A ScopeLoader is where `effectivePolicies` and `effectiveTags` are batched.
//
// The objects of one page, or of one list of entities, share a loader. The first of them that is asked
// what it inherits loads the tags and policies of all, and the others wait for that. Unlike a dataloader
// with a timer, it knows its batch from the start, so nobody waits for siblings to arrive. Its reads go
// through the cache and then through the view's dataloader, where they join those of other fields.
type ScopeLoader struct {
	view  *View
	nodes []*catalog.Node
	scope Lazy[*catalog.Scope]
}

// NewScopeLoader returns the loader for some objects and their ancestors. It reads nothing yet.
func (v *View) NewScopeLoader(nodes []*catalog.Node) *ScopeLoader {
	return &ScopeLoader{view: v, nodes: nodes}
}

// Load returns the scope of all the loader's objects.
func (l *ScopeLoader) Load(ctx context.Context) (*catalog.Scope, error) {
	return l.scope.Get(func() (*catalog.Scope, error) { return l.view.Scope(ctx, l.nodes...) })
}
