package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/record"
	"github.com/precept-gql/precept/loaders"
)

// maxMarks is the most objects that a list starts from. A caller with more sees enough
// of the catalog for a scan to pay.
const maxMarks = 5000

// marks are the objects that the caller owns or is allowed something on, and their
// ancestors: by parent, in the order of siblings. Only there can the caller see more
// than they inherit. They are nil if there are too many.
type marks map[catalog.ID][]*catalog.Node

func (l *lake) loadMarks(ctx context.Context) (marks, error) {
	ids, err := l.markedIDs(ctx)
	if err != nil || len(ids) > maxMarks {
		return nil, err
	}
	nodes, err := l.view.Nodes(ctx, ids)
	if err != nil {
		return nil, err
	}
	marked, seen := marks{}, map[catalog.ID]bool{}
	for _, node := range nodes {
		for ; node != nil && !seen[node.ID()]; node = node.Parent {
			seen[node.ID()] = true
			marked[node.Object.Parent] = append(marked[node.Object.Parent], node)
		}
	}
	for _, siblings := range marked {
		slices.SortFunc(siblings, func(a, b *catalog.Node) int { return strings.Compare(siblingPosition(a), siblingPosition(b)) })
	}
	return marked, nil
}

func (l *lake) markedIDs(ctx context.Context) ([]catalog.ID, error) {
	var ids []catalog.ID
	for _, grants := range l.subject.Grants {
		for id, grant := range grants {
			if _, isObject := grant.Type.ObjectType(); isObject && grant.Allowed != 0 {
				ids = append(ids, id)
			}
		}
	}
	if len(ids) > maxMarks {
		return ids, nil
	}
	owned, err := loaders.ScanInTurn(ctx, l.view, loaders.Each(l.subject.Principals, func(owner catalog.Principal) loaders.Span[catalog.ID] {
		return loaders.Span[catalog.ID]{Prefix: record.Owned(owner)}
	}), maxMarks+1)
	return append(ids, loaders.Values(slices.Concat(owned...))...), err
}
