package query

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A PolicyVersion is one of a policy that the caller may read.
type PolicyVersion struct{ *catalog.PolicyVersion }

// A MetalakeChange is the record of a revision, for a caller who may audit.
type MetalakeChange struct {
	catalog.Change
	Stamp    string
	lake     *lake
	matching []record.ItemRef // the items that a filter asked for, newest first; nil for all
}

// A ChangedItem is one item of such a record.
type ChangedItem struct {
	*catalog.ChangedItem
	index  int
	change *catalog.Change // nil in a plan
}

// A ChangedItemConnection is a page of changed items.
type ChangedItemConnection = Page[*ChangedItem]

// A ChangedItemEdge is one of a page of changed items.
type ChangedItemEdge = Edge[*ChangedItem]

// Versions returns the policy's versions, newest first.
func (p *Policy) Versions(ctx context.Context, first int, beforeVersion *int) ([]*PolicyVersion, error) {
	if err := checkPageSize(first); err != nil {
		return nil, err
	}
	version := p.Version
	if beforeVersion != nil {
		version = min(version, *beforeVersion-1)
	}
	var keys []record.Key[catalog.PolicyVersion]
	for ; version > 0 && len(keys) < first; version-- {
		keys = append(keys, record.Version(p.Policy.ID, version))
	}
	versions, err := loaders.FetchAll(ctx, p.lake.view, keys)
	return loaders.Each(versions, func(v *catalog.PolicyVersion) *PolicyVersion { return &PolicyVersion{v} }), err
}

// Content returns the rules that the version had.
func (v *PolicyVersion) Content() catalog.Content { return v.PolicyVersion.Content.Body() }

// Changes returns the records of the revisions after one, oldest first.
func (m *Metalake) Changes(ctx context.Context, afterRevision *int64, afterStamp *string, first int) ([]*MetalakeChange, error) {
	if err := Require(m, authz.Audit); err != nil {
		return nil, err
	}
	if err := checkPageSize(first); err != nil {
		return nil, err
	}
	var keys []record.Key[record.ChangeHeader]
	var start int64
	if afterRevision != nil {
		start = max(*afterRevision, 0)
	}
	if err := m.checkStamp(ctx, afterRevision, afterStamp); err != nil {
		return nil, err
	}
	for revision := start; revision < m.Revision() && len(keys) < first; revision++ {
		keys = append(keys, record.Change(revision+1))
	}
	headers, err := loaders.FetchAll(ctx, m.lake.view, keys)
	return loaders.Each(headers, m.lake.change), err
}

func (l *lake) change(header *record.ChangeHeader) *MetalakeChange {
	return &MetalakeChange{Change: header.Change, Stamp: string(header.Receipt), lake: l}
}

// checkStamp refuses to go on from a revision that the client has seen, if the store does not have that very one.
func (m *Metalake) checkStamp(ctx context.Context, revision *int64, stamp *string) error {
	if stamp == nil {
		return nil
	}
	if revision == nil || *revision < 1 {
		return catalog.Errorf(catalog.BadInput, "afterStamp needs the afterRevision that it belongs to, which is 1 or more")
	}
	stored, _, err := m.around(ctx, *revision)
	if err != nil {
		return err
	}
	if *revision > m.Revision() || stored != *stamp {
		return catalog.Errorf(catalog.Conflict, "%s has no revision %d with that stamp: %s", m, *revision, diverged)
	}
	return nil
}

// Items lists what the mutation changed, in order.
func (c *MetalakeChange) Items(ctx context.Context, first int, after *string) (*ChangedItemConnection, error) {
	position := func(item *ChangedItem) string { return strconv.Itoa(item.index) }
	walk := func(ctx context.Context, after string, expected int, visit visitor[*ChangedItem]) error {
		last, err := strconv.Atoi(cmp.Or(after, "-1"))
		if err != nil || last < -1 || last > catalog.MaxChangedItems {
			return errBadCursor
		}
		for next := last + 1; next < c.Change.Items; {
			keys := make([]record.Key[catalog.ChangedItem], min(expected, catalog.MaxPageSize, c.Change.Items-next))
			for i := range keys {
				keys[i] = record.Item(c.Revision, next+i)
			}
			items, err := loaders.FetchAll(ctx, c.lake.view, keys)
			if err != nil {
				return err
			}
			for _, item := range items {
				if !visit(&ChangedItem{item, next, &c.Change}, true) {
					return nil
				}
				next++
			}
		}
		return nil
	}
	return listing[*ChangedItem]{name: "items", position: position, walk: walk}.page(ctx, first, after)
}

// ItemID returns the id of what changed, which a user lacks.
func (i *ChangedItem) ItemID() *catalog.ID {
	if i.ChangedItem.ItemID == "" {
		return nil
	}
	return &i.ChangedItem.ItemID
}

// ChangedItems returns the items of a plan, which its mutation has made fit for the caller.
func ChangedItems(items []catalog.ChangedItem) []*ChangedItem {
	return loaders.Each(items, func(item catalog.ChangedItem) *ChangedItem { return &ChangedItem{ChangedItem: &item} })
}

// Revision returns that of the item's change, or nil in a plan.
func (i *ChangedItem) Revision() *int64 {
	if i.change == nil {
		return nil
	}
	return &i.change.Revision
}

// Time returns that of the item's change, or nil in a plan.
func (i *ChangedItem) Time() *time.Time {
	if i.change == nil {
		return nil
	}
	return &i.change.Time
}

// Author returns that of the item's change, or nil in a plan.
func (i *ChangedItem) Author() *string {
	if i.change == nil {
		return nil
	}
	return &i.change.Author
}

// Reason returns that of the item's change, if it has one.
func (i *ChangedItem) Reason() *string {
	if i.change == nil {
		return nil
	}
	return i.change.Reason
}
