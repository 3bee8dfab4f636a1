package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// An ObjectOrder is a way to sort objects.
type ObjectOrder string

const (
	treeOrder   ObjectOrder = "TREE"
	nameOrder   ObjectOrder = "NAME"
	recentOrder ObjectOrder = "RECENTLY_CHANGED"
)

var listingNames = map[ObjectOrder]string{treeOrder: treeListing, nameOrder: searchListing, recentOrder: "recent"}

// inOrder lists a tree, which may be nil. By name, it keeps only the names that have a start.
func (t *tree) inOrder(ctx context.Context, order ObjectOrder, start string) (listing[*Object], error) {
	switch {
	case t == nil:
		return emptyListing[*Object](listingNames[order]), nil
	case order == nameOrder:
		return t.search(ctx, start)
	case order == recentOrder:
		objects, _, err := t.collect(ctx, "", math.MaxInt)
		return sorted(listingNames[order], objects, recentPosition), err
	}
	return t.listing(), nil
}

func recentPosition(o *Object) string {
	changed := cmp.Or(o.Audit().LastModifiedTime, &o.Audit().CreateTime)
	return fmt.Sprintf("%019d %s", math.MaxInt64-changed.UnixMilli(), o.ID())
}
