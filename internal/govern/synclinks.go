package govern

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// nodesNow returns the node of each of the source's objects, as the draft has it.
func (f *follower) nodesNow(ctx context.Context) ([]*catalog.Node, error) {
	return f.draft.Resolve(ctx, loaders.Each(f.followed, func(one *followed) catalog.Path { return one.path }))
}

// linkAll ties partitions to their tables, and views to what they read.
func (f *follower) linkAll(ctx context.Context) error {
	nodes, err := f.nodesNow(ctx)
	if err != nil {
		return err
	}
	for i, one := range f.followed {
		if !nodes[i].Type.HasColumns() {
			continue
		}
		before, err := linksOf(ctx, f.draft.View, nodes[i])
		if err != nil {
			return err
		}
		after, err := f.linksAtSource(ctx, one, nodes[i], before)
		if err != nil {
			return err
		}
		if before.trusted && (one.definitionChanged || before.dependsOn != nil && !before.sameReads(after)) {
			after.trusted = false
			f.alarmf("%s has changed, and is no longer trusted; look at it, and mark it as trusted again", nodes[i])
		}
		f.relink(nodes[i], before, after)
		if err := f.keepWhatItInherited(ctx, one, nodes[i], after); err != nil {
			return err
		}
	}
	return nil
}

// linksAtSource keeps the links of which the source knows nothing.
func (f *follower) linksAtSource(ctx context.Context, one *followed, node *catalog.Node, stored links) (links, error) {
	after := stored
	if f.in.Partial && node.Object.Origin != nil && (node.Object.Identity() != "" || node.Type != catalog.View || one.in.DependsOn == nil) {
		return after, nil
	}
	unregistered := func(other *catalog.Node) bool { return !other.Registered() }
	if one.in.PartitionOf != nil {
		tables, err := resolveRelations(ctx, f.draft.View, one.in.PartitionOf)
		if err != nil {
			return links{}, err
		}
		after.partitionOf = without(tables, unregistered)
		// A dry run has not stored its earlier calls.
		if len(after.partitionOf) < len(tables) && !f.in.DryRun {
			f.warnf("%s is a partition of a table that is not registered, and so has none of its protection", node)
			f.lookAgainNextTime(node)
		}
	}
	if one.in.DependsOn == nil {
		if one.definitionChanged || one.in.Identity != "" || f.in.Partial {
			after.dependsOn = nil
		}
		return after, nil
	}
	read, err := resolveRelations(ctx, f.draft.View, one.in.DependsOn)
	after.dependsOn = read
	if slices.ContainsFunc(read, unregistered) {
		after.dependsOn = nil
		f.lookAgainNextTime(node)
	}
	return after, err
}

// lookAgainNextTime is for an object with a link to something that another sync may register.
func (f *follower) lookAgainNextTime(node *catalog.Node) {
	diverged := *node.Object
	diverged.Diverge()
	f.batch.SaveObject(node.Object, &diverged)
	node.Object = &diverged
}

// keepWhatItInherited gives a table that is no longer a partition what its tables carry.
func (f *follower) keepWhatItInherited(ctx context.Context, one *followed, node *catalog.Node, now links) error {
	if one.past == nil || sameNodes(one.past.PartitionOf, now.partitionOf) {
		return nil
	}
	one.shifted = true
	if len(now.partitionOf) > 0 {
		return nil
	}
	columns, err := loaders.LoadOne(ctx, f.draft.View, record.Columns(node.ID()))
	if err != nil {
		return err
	}
	object := *node.Object
	tagged := columns
	for tables := one.past.PartitionOf; len(tables) > 0; tables = append(slices.Clone(tables[1:]), tables[0].PartitionOf...) {
		if err := f.takeOn(ctx, &object, tables[0]); err != nil {
			return err
		}
		theirs, err := loaders.LoadOne(ctx, f.view, record.Columns(tables[0].ID()))
		if err != nil {
			return err
		}
		tagged = withTagsOf(tagged, theirs, one.renamed)
	}
	f.batch.SaveObject(node.Object, &object)
	f.batch.SaveColumns(node.ID(), columns, tagged)
	f.log(objectItem(node), fields{}, fields{"keepsProtectionOf": one.past.PartitionOf[0].Path().FullName()})
	return nil
}

// withTagsOf returns the columns with the tags of their namesakes in another table, by the names that they had then.
func withTagsOf(columns, others *catalog.Columns, renamed map[string]string) *catalog.Columns {
	if columns == nil {
		return nil
	}
	tags := map[string][]catalog.Assignment{}
	for _, other := range others.All() {
		tags[renamed[catalog.Fold(other.Name)]] = other.Tags
	}
	return columns.Edited(func(column *catalog.ColumnDef) *catalog.ColumnDef {
		column = new(*column)
		column.Tags = joinTags(column.Tags, tags[catalog.Fold(column.Name)])
		return column
	})
}
