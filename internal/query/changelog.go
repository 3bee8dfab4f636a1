package query

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A ChangeLogFilter narrows the record of changes.
type ChangeLogFilter struct {
	About        *govern.SecurableRef
	Author       *string
	Since, Until *time.Time
}

// A MetalakeChangeConnection is a page of changes.
type MetalakeChangeConnection = Page[*MetalakeChange]

// A MetalakeChangeEdge is one of a page of changes.
type MetalakeChangeEdge = Edge[*MetalakeChange]

// changesAtOnce is how many change records one command reads.
const changesAtOnce = 128

// A changeLog is the changes that pass a filter.
type changeLog struct {
	lake           *lake
	author         *string
	topic          record.Topic // empty for every revision
	newest, oldest int64
}

// ChangeLog lists the changes that pass a filter, newest first.
func (m *Metalake) ChangeLog(ctx context.Context, filter *ChangeLogFilter, first int, after *string) (*MetalakeChangeConnection, error) {
	if err := Require(m, authz.Audit); err != nil {
		return nil, err
	}
	log := &changeLog{lake: m.lake, newest: m.Revision(), oldest: 1}
	if filter != nil {
		if err := log.narrow(ctx, filter); err != nil {
			return nil, err
		}
	}
	position := func(change *MetalakeChange) string { return strconv.FormatInt(change.Revision, 10) }
	return listing[*MetalakeChange]{name: "change log", position: position, walk: log.walk}.page(ctx, first, after)
}

func (c *changeLog) narrow(ctx context.Context, filter *ChangeLogFilter) (err error) {
	view := c.lake.view
	if filter.Until != nil {
		c.newest, err = view.RevisionAt(ctx, filter.Until.Add(-time.Nanosecond))
		if err != nil {
			return err
		}
	}
	if filter.Since != nil {
		before, err := view.RevisionAt(ctx, filter.Since.Add(-time.Nanosecond))
		if err != nil {
			return err
		}
		c.oldest = before + 1
	}
	c.author = filter.Author
	if filter.Author != nil {
		if err := catalog.CheckName("author", *filter.Author); err != nil {
			return err
		}
		c.topic = record.ByAuthor(*filter.Author)
	}
	if filter.About == nil {
		return nil
	}
	if err := filter.About.Check(c.lake.subject.Metalake.Name); err != nil {
		return err
	}
	id, err := view.IDOf(ctx, catalog.Securable{Type: filter.About.Type, Name: *cmp.Or(filter.About.Name, new(""))})
	c.topic = record.Topic(id)
	if id == "" {
		c.newest = 0
	}
	return err
}

func (c *changeLog) walk(ctx context.Context, after string, expected int, visit visitor[*MetalakeChange]) error {
	newest := c.newest
	if after != "" {
		last, err := strconv.ParseInt(after, 10, 64)
		if err != nil || last < 1 {
			return errBadCursor
		}
		newest = min(newest, last-1)
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	atOnce := min(expected, changesAtOnce)
	visitRefs := func(refs []record.ItemRef) (bool, error) { return c.visitRevisions(ctx, refs, atOnce, visit) }
	if c.topic != "" {
		return c.lake.view.About(ctx, c.topic, newest, c.oldest, visitRefs)
	}
	for newest >= c.oldest {
		var refs []record.ItemRef
		for ; newest >= c.oldest && len(refs) < atOnce; newest-- {
			refs = append(refs, record.ItemRef{Revision: newest})
		}
		if more, err := visitRefs(refs); !more {
			return err
		}
	}
	return nil
}

// visitRevisions visits each change that some items belong to, once.
func (c *changeLog) visitRevisions(ctx context.Context, refs []record.ItemRef, atOnce int, visit visitor[*MetalakeChange]) (more bool, _ error) {
	byRevision := map[int64][]record.ItemRef{}
	var keys []record.Key[record.ChangeHeader]
	for _, ref := range refs {
		if byRevision[ref.Revision] == nil {
			keys = append(keys, record.Change(ref.Revision))
		}
		byRevision[ref.Revision] = append(byRevision[ref.Revision], ref)
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	for some := range slices.Chunk(keys, atOnce) {
		headers, err := loaders.FetchAll(ctx, c.lake.view, some)
		if err != nil {
			return false, err
		}
		for _, header := range headers {
			change := c.lake.change(header)
			if c.topic != "" && !c.topic.IsAuthor() {
				change.matching = byRevision[header.Revision]
			}
			if !visit(change, equals(c.author, header.Author)) {
				return false, nil
			}
		}
		forget()
	}
	return true, nil
}

// MatchingItems returns the first items that are about what the filter named, or without that the first of all.
func (c *MetalakeChange) MatchingItems(ctx context.Context, first int) ([]*ChangedItem, error) {
	if c.matching == nil {
		page, err := c.Items(ctx, first, nil)
		if err != nil {
			return nil, err
		}
		return page.Nodes, nil
	}
	if err := checkPageSize(first); err != nil {
		return nil, err
	}
	refs := slices.Clone(c.matching[max(len(c.matching)-first, 0):])
	slices.Reverse(refs)
	items, err := c.lake.view.Items(ctx, refs)
	return loaders.Each(items, func(item *catalog.ChangedItem) *ChangedItem {
		return &ChangedItem{ChangedItem: item, change: &c.Change}
	}), err
}
