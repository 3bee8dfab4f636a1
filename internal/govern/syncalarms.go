package govern

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// compareCovers raises an alarm for each table whose data has less protection than it had.
func (f *follower) compareCovers(ctx context.Context) error {
	nodes, err := f.nodesNow(ctx)
	if err != nil {
		return err
	}
	for i, one := range f.followed {
		switch {
		case one.past == nil || !one.shifted:
		case nodes[i].Type == catalog.Schema:
			err = f.compareSchema(ctx, one.past, nodes[i])
		case nodes[i].Type.HasColumns():
			err = f.compareTable(ctx, one, nodes[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) compareTable(ctx context.Context, one *followed, node *catalog.Node) error {
	before, err := protection.CoverOf(ctx, f.view, one.past)
	if err != nil {
		return err
	}
	subject := node.String()
	if one.past.Path().FullName() != node.Path().FullName() {
		subject += ", which was " + one.past.Path().FullName()
	}
	if one.materialized() {
		hid, err := protection.CouldShowRestricted(ctx, f.view, one.past)
		if err != nil {
			return err
		}
		if hid {
			f.alarmf("%s was a view that could show what is restricted, and nothing looks behind a table", subject)
		}
	}
	if err := f.compareWith(ctx, before, node, one.renamed, subject); err != nil {
		return err
	}
	// The rows of a table that has become a partition can now be read through its parent, and through that one's.
	known := func(table *catalog.Node) bool { return slices.Contains(idsOf(one.past.PartitionOf), table.ID()) }
	for tables := without(node.PartitionOf, known); len(tables) > 0; tables = append(slices.Clone(tables[1:]), tables[0].PartitionOf...) {
		if err := f.compareWith(ctx, before, tables[0], one.renamed, subject+", read through "+tables[0].String()); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) compareWith(ctx context.Context, before *protection.Cover, node *catalog.Node, renamed map[string]string, subject string) error {
	after, err := protection.CoverOf(ctx, f.draft.View, node)
	if err != nil {
		return err
	}
	losses := before.Losses(after, renamed, f.subject.Reads)
	if len(losses) > 0 {
		f.alarmf("%s: %s", subject, strings.Join(losses, "; "))
	}
	return nil
}

// compareSchema looks at the tables of a schema that was renamed, if any policy could tell its two names apart.
// The tables of one that is protected as another was come with their own past.
func (f *follower) compareSchema(ctx context.Context, past, node *catalog.Node) error {
	if past.ID() != node.ID() {
		return nil
	}
	policies, err := loaders.All(ctx, f.view, record.Policies)
	if err != nil {
		return err
	}
	heedsNames := func(policy *catalog.Policy) bool {
		content, enforces := policy.Content.Body().(catalog.EnforcingContent)
		return enforces && (!content.Selector().Schemas.MatchAll() || enforce.MentionsOf(policy).FullName)
	}
	if past.Parent.ID() == node.Parent.ID() && !slices.ContainsFunc(policies, heedsNames) {
		return nil
	}
	return f.compareBelow(ctx, past, node)
}

func (f *follower) compareBelow(ctx context.Context, past, schema *catalog.Node) error {
	children, err := loaders.ScanAll(ctx, f.view, 0, record.Children(past.ID()))
	if err != nil {
		return err
	}
	for i := range children {
		before := past.Child(&children[i])
		after := schema.Child(&children[i])
		if before.Type == catalog.Schema {
			err = f.compareBelow(ctx, before, after)
		} else if before.Type.HasColumns() {
			err = f.compareUnchanged(ctx, before, after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// compareUnchanged is for a table of which only the schema's name has changed.
func (f *follower) compareUnchanged(ctx context.Context, past, node *catalog.Node) error {
	if err := f.view.LinkPartitions(ctx, []*catalog.Node{past}); err != nil {
		return err
	}
	if err := f.draft.LinkPartitions(ctx, []*catalog.Node{node}); err != nil {
		return err
	}
	columns, err := loaders.LoadOne(ctx, f.view, record.Columns(past.ID()))
	if err != nil {
		return err
	}
	same := map[string]string{}
	for name := range columns.ByName() {
		same[name] = name
	}
	return f.compareTable(ctx, &followed{past: past, renamed: same}, node)
}

// suspectRename raises an alarm for something that is dropped although a pattern picked it.
// It is for a source that cannot tell a rename from a drop.
func (f *follower) suspectRename(ctx context.Context, node *catalog.Node) error {
	if f.in.Prune {
		return nil
	}
	picked, err := protection.IsPicked(ctx, f.view, node)
	if picked {
		f.alarmf("%s is gone, and a policy picked it by its name; if it was renamed, that policy may miss it now", node)
	}
	return err
}
