package govern

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// SyncObjects makes a part of a catalog follow its source, as one revision. The caller has matched the
// source's objects with the registry's. What they carry is the business of this side, which alone can see it all.
func (s *Service) SyncObjects(ctx context.Context, caller *catalog.Caller, in SyncMetadataObjectsInput) (*SyncOutcome, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	in.dryRun = in.DryRun
	var f *follower
	result, err := s.commit(ctx, caller, "syncMetadataObjects", in.Request, func(c *change) error {
		f = &follower{change: c, in: &in, draft: c.view.Draft(), outcome: SyncOutcome{Alarms: []string{}, Warnings: []string{}}}
		return f.run(ctx)
	})
	if err != nil {
		return nil, err
	}
	f.outcome.Revision = result.Revision
	f.outcome.Items = withoutDetailsOfCreation(f.batch.Items()[:f.planned], in.DryRun)
	return &f.outcome, nil
}

// withoutDetailsOfCreation spares the caller of a first sync all that they have just sent.
func withoutDetailsOfCreation(items []catalog.ChangedItem, dryRun bool) []catalog.ChangedItem {
	items = slices.Clone(items)
	for i, item := range items {
		isColumn := item.ObjectType != nil && *item.ObjectType == catalog.Column
		if item.Action == catalog.Created && !isColumn {
			items[i].After = catalog.EmptyObject
		}
		if dryRun {
			items[i].ItemID = ""
		}
	}
	return items
}

// A follower carries out one call of SyncObjects, in stages. Each sees the earlier ones through the draft,
// while the change's own view keeps showing how things were:
//
//  1. Objects are renamed, made and updated, from the top down (syncobject.go, synccolumns.go).
//  2. Partitions and views are linked (synclinks.go).
//  3. The protection of what has moved is compared with what it had (syncalarms.go).
//  4. What is gone is dropped, or kept as missing (syncgone.go).
type follower struct {
	*change
	in      *SyncMetadataObjectsInput
	draft   *loaders.Draft
	outcome SyncOutcome

	newTag     *catalog.Tag            // nil if what is new gets none
	sourceTags map[string]*catalog.Tag // by folded name; nil for one that cannot be assigned
	followed   []*followed
	planned    int // how many of the change record's items are the plan
}

func (f *follower) run(ctx context.Context) error {
	stages := []func(context.Context) error{f.enterCatalog, f.findTags, f.followAll, f.linkAll, f.compareCovers, f.removeGone, f.finish}
	for _, stage := range stages {
		if err := stage(ctx); err != nil {
			return err
		}
		if err := f.settle(f.draft); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) top(ctx context.Context) (*catalog.Node, error) {
	return one(f.draft.Resolve(ctx, []catalog.Path{{Type: catalog.Catalog, Parts: []string{f.in.Catalog}}}))
}

// enterCatalog checks the caller's rights, and makes the catalog if there is none.
func (f *follower) enterCatalog(ctx context.Context) error {
	node, err := f.top(ctx)
	if err != nil {
		return err
	}
	if !node.Registered() {
		if err := f.permitInRegistry(node, authz.Create); err != nil {
			return err
		}
		node.Object = f.newObject(node)
		node.Object.Mirrored = true
		f.batch.SaveObject(nil, node.Object)
		f.log(objectItem(node), nil, describeObject(node.Object))
	}
	if err := f.require(f.subject.OnObject(node), authz.Sync, node.String()); err != nil {
		return err
	}
	if !node.Mirrored() && !f.mayByOwnRight(node, authz.Alter) {
		return catalog.Errorf(catalog.Forbidden, "%s is not mirrored, so only its owners may sync it; have one of them mark it as mirrored", node)
	}
	return f.permitRelinking(node)
}

// findTags finds the tag for what is new, which a catalog's first sync does not give, and the tags that the source names.
func (f *follower) findTags(ctx context.Context) error {
	top, err := f.top(ctx)
	if err != nil {
		return err
	}
	if f.in.TagNew != nil {
		tag, err := one(f.tags(ctx, authz.Apply, *f.in.TagNew))
		if err != nil {
			return err
		}
		if top.Object.Origin != nil {
			f.newTag = tag
		}
	}
	names := map[string]string{}
	for _, object := range f.in.Objects {
		all := slices.Clone(object.Tags)
		for _, column := range object.Columns {
			all = append(all, column.Tags...)
		}
		for _, name := range all {
			names[catalog.Fold(name)] = name
		}
	}
	f.sourceTags = map[string]*catalog.Tag{}
	for _, folded := range slices.Sorted(maps.Keys(names)) {
		f.sourceTags[folded], err = f.sourceTag(ctx, names[folded])
		if err != nil {
			return err
		}
	}
	return nil
}

// sourceTag returns a tag that the source names, and makes it if need be. It warns if the caller may not.
func (f *follower) sourceTag(ctx context.Context, name string) (*catalog.Tag, error) {
	if catalog.CheckName("tag", name) != nil {
		f.warnf("%q cannot be the name of a tag, and is left out", name)
		return nil, nil //nolint:nilerr // one bad tag must not stop a sync
	}
	tag, err := loaders.Named(ctx, f.view, record.Tags, name)
	if err != nil {
		return nil, err
	}
	if tag == nil && f.subject.OnNew(authz.Tag).May(authz.Create) {
		tag = &catalog.Tag{ID: newID(), Name: name, Owner: f.caller.Principal(), Audit: f.created()}
		f.addTag(tag)
		return tag, nil
	}
	enforcing, err := f.view.EnforcingTags(ctx, tag)
	if err != nil {
		return nil, err
	}
	if tag == nil || !f.subject.OnTagToChange(tag, enforcing[tag.ID]).May(authz.Apply) {
		f.warnf("the source has the tag %q, which is left out as you may not assign it", name)
		return nil, nil
	}
	return tag, nil
}

// withTags adds the tags that the source names, and for what is new the tag for that.
func (f *follower) withTags(carried []catalog.Assignment, names []string, isNew bool) []catalog.Assignment {
	var more []catalog.Assignment
	if isNew && f.newTag != nil {
		more = append(more, catalog.Assignment{Tag: f.newTag.ID})
	}
	for _, name := range names {
		tag := f.sourceTags[catalog.Fold(name)]
		if tag != nil {
			more = append(more, catalog.Assignment{Tag: tag.ID})
		}
	}
	return joinTags(carried, more)
}

// joinTags keeps the first value of a tag that both have. It returns the very list if nothing is added.
func joinTags(carried, more []catalog.Assignment) []catalog.Assignment {
	for _, assignment := range more {
		if !slices.ContainsFunc(carried, func(known catalog.Assignment) bool { return known.Tag == assignment.Tag }) {
			carried = append(slices.Clip(carried), assignment)
		}
	}
	return carried
}

// finish records the alarms, which would otherwise be lost with the answer. It also notes the
// end of a catalog's first sync. From then on, what appears in the catalog is new.
func (f *follower) finish(ctx context.Context) error {
	f.planned = len(f.batch.Items())
	top, err := f.top(ctx)
	if err != nil {
		return err
	}
	if len(f.outcome.Alarms) > 0 {
		f.log(objectItem(top), fields{}, fields{"alarms": f.outcome.Alarms})
	}
	if !f.in.Last || top.Object.Origin != nil {
		return nil
	}
	marked := *top.Object
	marked.Origin = &catalog.Origin{}
	f.batch.SaveObject(top.Object, &marked)
	f.log(objectItem(top), fields{"synced": false}, fields{"synced": true})
	return nil
}

func (f *follower) warnf(format string, args ...any) {
	f.outcome.Warnings = append(f.outcome.Warnings, fmt.Sprintf(format, args...))
}

func (f *follower) alarmf(format string, args ...any) {
	f.outcome.Alarms = append(f.outcome.Alarms, fmt.Sprintf(format, args...))
}
