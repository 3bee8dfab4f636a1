package loaders

import (
	"context"
	"errors"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// FetchAll is Fetch for rows that must exist.
func FetchAll[V any](ctx context.Context, v *View, keys []record.Key[V]) ([]*V, error) {
	values, err := Fetch(ctx, v, keys)
	if err == nil && slices.Contains(values, nil) {
		return nil, errors.New("a row of the history is missing")
	}
	return values, err
}

// Indexed returns the last revision that the index covers. It can be later than that of a view of the past.
func (v *View) Indexed(ctx context.Context) (int64, error) {
	values, err := Fetch(ctx, v, []record.Key[int64]{record.Indexed()})
	if err != nil || values[0] == nil {
		return 0, err
	}
	return *values[0], nil
}

// Headers returns the change records of some revisions, oldest first.
func (v *View) Headers(ctx context.Context, first, last int64) ([]*record.ChangeHeader, error) {
	var keys []record.Key[record.ChangeHeader]
	for revision := first; revision <= last; revision++ {
		keys = append(keys, record.Change(revision))
	}
	return FetchAll(ctx, v, keys)
}

// EachItem visits the items of some changes in order. What visit charges to its context is soon forgotten.
func (v *View) EachItem(ctx context.Context, changes []*record.ChangeHeader, visit func(context.Context, record.ItemRef, *catalog.ChangedItem) error) error {
	var refs []record.ItemRef
	for _, change := range changes {
		for index := range change.Items {
			refs = append(refs, record.ItemRef{Revision: change.Revision, Index: index})
		}
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	for some := range slices.Chunk(refs, minChunk) {
		items, err := v.Items(ctx, some)
		if err != nil {
			return err
		}
		for i, item := range items {
			if err := visit(ctx, some[i], item); err != nil {
				return err
			}
		}
		forget()
	}
	return nil
}

// Items returns some items.
func (v *View) Items(ctx context.Context, refs []record.ItemRef) ([]*catalog.ChangedItem, error) {
	return FetchAll(ctx, v, Each(refs, func(ref record.ItemRef) record.Key[catalog.ChangedItem] { return record.Item(ref.Revision, ref.Index) }))
}

// TopicsOf returns what an item is about: its thing, a column's table, and what came to or left it.
func (v *View) TopicsOf(ctx context.Context, item *catalog.ChangedItem) ([]record.Topic, error) {
	links, err := v.LinksOf(ctx, item)
	topics := []record.Topic{record.Topic(item.ThingID()), record.Topic(item.ThingID().Object())}
	for _, link := range links {
		topics = append(topics, record.Topic(link.ID))
	}
	slices.Sort(topics)
	return slices.DeleteFunc(slices.Compact(topics), func(topic record.Topic) bool { return topic == "" }), err
}

// LinksOf returns an item's links. Store format 1 and a sync record only names, which are taken to be those of today.
func (v *View) LinksOf(ctx context.Context, item *catalog.ChangedItem) ([]catalog.Link, error) {
	if item.Links != nil || item.Kind == catalog.ObjectChanged && item.Action == catalog.Created {
		return item.Links, nil
	}
	var links []catalog.Link
	for _, named := range item.Named() {
		id, err := v.IDOf(ctx, named)
		if err != nil {
			return nil, err
		}
		if id != "" {
			links = append(links, catalog.Link{Securable: named, ID: id})
		}
	}
	return links, nil
}

// IDOf returns the id of what has a name, or "".
func (v *View) IDOf(ctx context.Context, named catalog.Securable) (catalog.ID, error) {
	if named.Type == catalog.MetalakeSecurable {
		return v.ID, nil
	}
	key, isNamed := map[catalog.SecurableType]record.Key[catalog.ID]{
		catalog.PolicySecurable: record.Policies.Name(named.Name),
		catalog.TagSecurable:    record.Tags.Name(named.Name),
		catalog.RoleSecurable:   record.Roles.Name(named.Name),
	}[named.Type]
	if isNamed {
		id, err := LoadOne(ctx, v, key)
		if id == nil {
			return "", err
		}
		return *id, nil
	}
	path, err := catalog.Ref{Type: catalog.ObjectType(named.Type), FullName: named.Name}.Path()
	if err != nil {
		return "", nil //nolint:nilerr // nothing has such a name
	}
	nodes, err := v.Resolve(ctx, []catalog.Path{path})
	if err != nil {
		return "", err
	}
	return nodes[0].ID(), nil
}

// About visits the items about a topic from one revision back to another, newest first, until visit returns false.
func (v *View) About(ctx context.Context, topic record.Topic, newest, oldest int64, visit func([]record.ItemRef) (bool, error)) error {
	indexed, err := v.Indexed(ctx)
	if err != nil {
		return err
	}
	newest = min(newest, v.Revision)
	for last := newest; last > indexed && last >= oldest; last -= minChunk {
		refs, err := v.aboutUnindexed(ctx, topic, max(last-minChunk+1, indexed+1, oldest), last)
		if err != nil {
			return err
		}
		if more, err := visit(refs); !more {
			return err
		}
	}
	span := Span[[]record.ItemRef]{Prefix: record.About(topic), After: record.RunPosition(newest + 1)}
	for runs, err := range Chunks(ctx, v, span, 0) {
		if err != nil {
			return err
		}
		for _, run := range runs {
			ends := (*run.Value)[0].Revision < oldest
			refs := slices.DeleteFunc(*run.Value, func(ref record.ItemRef) bool { return ref.Revision > newest || ref.Revision < oldest })
			if more, err := visit(refs); !more || ends {
				return err
			}
		}
	}
	return nil
}

func (v *View) aboutUnindexed(ctx context.Context, topic record.Topic, first, last int64) ([]record.ItemRef, error) {
	changes, err := v.Headers(ctx, first, last)
	if err != nil {
		return nil, err
	}
	var refs []record.ItemRef
	if topic.IsAuthor() {
		for _, change := range changes {
			if record.ByAuthor(change.Author) == topic {
				refs = append(refs, record.ItemRef{Revision: change.Revision})
			}
		}
	} else {
		err = v.EachItem(ctx, changes, func(ctx context.Context, ref record.ItemRef, item *catalog.ChangedItem) error {
			topics, err := v.TopicsOf(ctx, item)
			if slices.Contains(topics, topic) {
				refs = append(refs, ref)
			}
			return err
		})
	}
	slices.Reverse(refs)
	return refs, err
}
