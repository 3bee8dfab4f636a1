package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// maxMarks is the most objects that a list starts from. A caller with more sees enough
// of the catalog for a scan to pay.
const maxMarks = 5000

// marks are some objects and their ancestors: by parent, in the order of siblings.
type marks map[catalog.ID][]*catalog.Node

// loadMarks marks the objects that the caller owns or is allowed something on. Only there
// can the caller see more than they inherit. It returns nil if there are too many.
func (l *lake) loadMarks(ctx context.Context) (marks, error) {
	ids, err := l.markedIDs(ctx)
	if err != nil || len(ids) > maxMarks {
		return nil, err
	}
	nodes, err := l.view.Nodes(ctx, ids)
	return mark(nodes), err
}

// mark marks registered objects, and passes over nil.
func mark(nodes []*catalog.Node) marks {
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
	return marked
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
	owned, err := loaders.ScanAll(ctx, l.view, maxMarks+1, loaders.Each(l.subject.Principals, record.Owned)...)
	return append(ids, owned...), err
}

// A focus confines a walk to some objects and what lies below them.
type focus struct {
	roots map[catalog.ID]bool
	marks marks
}

// focusOn returns a focus on the objects in some indexes, where a column stands for its
// table, and on further ones. It is nil if they are too many to help.
func (l *lake) focusOn(ctx context.Context, indexes []record.Prefix[catalog.ID], more ...catalog.ID) (*focus, error) {
	ids, err := loaders.ScanAll(ctx, l.view, maxMarks+1, indexes...)
	if err != nil || len(ids) > maxMarks {
		return nil, err
	}
	nodes, err := l.view.Nodes(ctx, append(ids, more...))
	if err != nil {
		return nil, err
	}
	nodes = loaders.Each(present(nodes), (*catalog.Node).Judged)
	f := &focus{map[catalog.ID]bool{}, mark(nodes)}
	for _, node := range nodes {
		f.roots[node.ID()] = true
	}
	return f, nil
}

// covers reports whether all that lies below a container is in focus. With no focus, it is.
func (f *focus) covers(container *catalog.Node) bool {
	return f == nil || slices.ContainsFunc(container.Lineage(), func(node *catalog.Node) bool { return f.roots[node.ID()] })
}
