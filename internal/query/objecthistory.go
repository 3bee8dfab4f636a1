package query

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// History lists what was done to the object and its columns, and to the grants on it, newest first.
func (o *Object) History(ctx context.Context, first int, after *string) (*ChangedItemConnection, error) {
	if err := Require(o, authz.ReadGrants); err != nil {
		return nil, err
	}
	position := func(item *ChangedItem) string { return fmt.Sprint(item.change.Revision, " ", item.index) }
	page, err := listing[*ChangedItem]{name: "history", position: position, walk: o.walkHistory}.page(ctx, first, after)
	if err != nil {
		return nil, err
	}
	held := 0
	for _, item := range page.Nodes {
		held += len(item.Before) + len(item.After)
	}
	return page, memory.Charge(ctx, held)
}

func (o *Object) walkHistory(ctx context.Context, after string, expected int, visit visitor[*ChangedItem]) error {
	last := record.ItemRef{Revision: math.MaxInt64}
	if after != "" {
		if _, err := fmt.Sscan(after, &last.Revision, &last.Index); err != nil || last.Revision < 1 {
			return errBadCursor
		}
	}
	if !o.Registered() {
		return nil
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	return o.lake.view.About(ctx, record.Topic(o.node.ID()), last.Revision, 1, func(refs []record.ItemRef) (bool, error) {
		refs = slices.DeleteFunc(refs, func(ref record.ItemRef) bool { return ref.Revision == last.Revision && ref.Index >= last.Index })
		for some := range slices.Chunk(refs, min(expected, changesAtOnce)) {
			items, err := o.historyItems(ctx, some)
			if err != nil || !visitAll(items, visit) {
				return false, err
			}
			forget()
		}
		return true, nil
	})
}

func (o *Object) historyItems(ctx context.Context, refs []record.ItemRef) ([]*ChangedItem, error) {
	stored, err := o.lake.view.Items(ctx, refs)
	if err != nil {
		return nil, err
	}
	keys := loaders.Each(refs, func(ref record.ItemRef) record.Key[record.ChangeHeader] { return record.Change(ref.Revision) })
	headers, err := loaders.FetchAll(ctx, o.lake.view, keys)
	if err != nil {
		return nil, err
	}
	items := make([]*ChangedItem, len(refs))
	for i, item := range stored {
		narrowed, err := o.narrowed(ctx, item)
		if err != nil {
			return nil, err
		}
		change := headers[i].Change
		// An item that was linked by name may be about an earlier object of that name.
		predates := item.Kind == catalog.RoleChanged && change.Time.Before(o.Audit().CreateTime)
		isEmptied := narrowed.Before == narrowed.After && item.Before != item.After
		if predates || isEmptied {
			continue
		}
		// A reason is for the whole revision, and may tell of anything in it.
		if !o.lake.subject.OnMetalake().May(authz.Audit) {
			change.Reason = nil
		}
		items[i] = &ChangedItem{ChangedItem: &narrowed, index: refs[i].Index, change: &change}
	}
	return items, nil
}

// narrowed leaves of a role's item only the grants on the object, and of any other what the caller may know.
func (o *Object) narrowed(ctx context.Context, item *catalog.ChangedItem) (catalog.ChangedItem, error) {
	links, err := o.lake.view.LinksOf(ctx, item)
	if err != nil {
		return catalog.ChangedItem{}, err
	}
	if item.Kind == catalog.RoleChanged {
		isObject := func(on catalog.Securable) bool {
			return slices.Contains(links, catalog.Link{Securable: on, ID: o.node.ID()})
		}
		return item.Narrowed(isObject, "members", "comment", "owner"), nil
	}
	if o.lake.subject.OnMetalake().May(authz.Audit) {
		return *item, nil
	}
	readable := map[catalog.Securable]bool{}
	for _, link := range links {
		readable[link.Securable], err = o.lake.reads(ctx, link)
		if err != nil {
			return catalog.ChangedItem{}, err
		}
	}
	// These members name other objects.
	return item.Narrowed(func(named catalog.Securable) bool { return readable[named] }, "dependsOn", "partitionOf", "keepsProtectionOf", "alarms"), nil
}

// reads reports whether a link leads to a policy or a tag that the caller may read.
func (l *lake) reads(ctx context.Context, link catalog.Link) (bool, error) {
	if link.Type == catalog.PolicySecurable {
		policy, err := loaders.LoadOne(ctx, l.view, record.Policies.Key(link.ID))
		return l.policy(policy) != nil, err
	}
	tag, err := loaders.LoadOne(ctx, l.view, record.Tags.Key(link.ID))
	return l.tag(tag) != nil, err
}
