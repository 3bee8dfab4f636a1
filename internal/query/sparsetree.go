package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// maxSparse is the most objects that a sparse tree is built from. With more, scanning the catalog pays.
const maxSparse = 5000

// A sparseTree is some objects with their ancestors, by the id of the parent, in the order of siblings.
// A list walks it in place of the catalog when few objects can be in the list.
type sparseTree map[catalog.ID][]*catalog.Node

// newSparseTree takes registered objects, and passes over nil.
func newSparseTree(nodes []*catalog.Node) sparseTree {
	sparse := sparseTree{}
	seen := map[catalog.ID]bool{}
	for _, node := range nodes {
		for ; node != nil && !seen[node.ID()]; node = node.Parent {
			seen[node.ID()] = true
			sparse[node.Object.Parent] = append(sparse[node.Object.Parent], node)
		}
	}
	for _, siblings := range sparse {
		slices.SortFunc(siblings, func(a, b *catalog.Node) int { return strings.Compare(siblingPosition(a), siblingPosition(b)) })
	}
	return sparse
}

// loadGranted returns the objects that the caller owns or is allowed something on. Only there
// can the caller see more than they inherit. It returns nil if there are too many.
func (l *lake) loadGranted(ctx context.Context) (sparseTree, error) {
	grants, complete, err := l.subject.Grants.List(ctx, maxSparse)
	if !complete {
		return nil, err
	}
	ids, err := l.grantedIDs(ctx, grants)
	if err != nil || len(ids) > maxSparse {
		return nil, err
	}
	nodes, err := l.view.Nodes(ctx, ids)
	if err != nil {
		return nil, err
	}
	return newSparseTree(nodes), nil
}

func (l *lake) grantedIDs(ctx context.Context, grants []catalog.Grant) ([]catalog.ID, error) {
	var ids []catalog.ID
	for _, grant := range grants {
		_, isObject := grant.Type.ObjectType()
		if isObject && grant.Allowed != 0 {
			ids = append(ids, grant.On)
		}
	}
	if len(ids) > maxSparse {
		return ids, nil
	}
	owned, err := loaders.ScanAll(ctx, l.view, maxSparse+1, loaders.Each(l.subject.Principals, record.Owned)...)
	return append(ids, owned...), err
}
