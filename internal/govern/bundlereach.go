package govern

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// reach writes the differences between what is stored and the goal.
func (g *goal) reach(ctx context.Context) error {
	g.saveTags()
	for _, step := range []func(context.Context) error{g.savePolicies, g.saveTagPolicies, g.savePlacements, g.saveRoles} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return g.problems.Err()
}

// overLimit makes a problem of a limit that something would pass, and returns any other error.
func (g *goal) overLimit(id catalog.ID, err error) error {
	if catalog.CodeOf(err) != catalog.LimitExceeded {
		return err
	}
	g.problems.Add(g.mentionedAt[id], err)
	return nil
}

func (g *goal) saveTags() {
	for _, e := range g.tags.inTurn {
		switch {
		case e.wanted == nil:
			g.removeTag(e.stored)
		case e.stored == nil:
			g.addTag(e.wanted)
		case !reflect.DeepEqual(e.stored, e.wanted):
			g.updateTag(e.stored, *e.wanted, describeTag(e.stored), describeTag(e.wanted))
		}
	}
}

func (g *goal) savePolicies(ctx context.Context) error {
	for _, e := range g.policies.inTurn {
		if e.stored != nil && e.stored.Global && (e.wanted == nil || !e.wanted.Global) {
			g.newGlobal--
		}
	}
	for _, e := range g.policies.inTurn {
		if e.wanted == nil {
			g.removePolicy(e.stored)
			continue
		}
		if reflect.DeepEqual(e.stored, e.wanted) {
			continue
		}
		if err := g.overLimit(e.wanted.ID, g.checkGlobal(ctx, e.stored, &e.wanted.Definition)); err != nil {
			return err
		}
		if e.stored == nil || !reflect.DeepEqual(e.stored.Definition, e.wanted.Definition) {
			e.wanted.Version++
		}
		if e.stored != nil {
			g.modified(&e.wanted.Audit)
		}
		g.savePolicy(e.stored, e.wanted)
	}
	return nil
}

func (g *goal) saveTagPolicies(ctx context.Context) error {
	holding, err := g.view.TagsOf(ctx, listed(g.onTags)...)
	if err != nil {
		return err
	}
	tagIDs := slices.AppendSeq(loaders.Each(holding, tagID), maps.Keys(g.tagPolicies))
	tags, err := g.tags.outcome(ctx, g.view, record.Tags, tagID, tagIDs)
	if err != nil {
		return err
	}
	var policyIDs []catalog.ID
	for _, tag := range tags {
		policyIDs = append(policyIDs, loaders.Each(tag.Attachments, func(a catalog.TagAttachment) catalog.ID { return a.Policy })...)
	}
	policies, err := g.policies.outcome(ctx, g.view, record.Policies, policyID, policyIDs)
	if err != nil {
		return err
	}
	for _, tag := range slices.SortedFunc(maps.Values(tags), compareTags) {
		var before []tagPolicy
		for _, attachment := range tag.Attachments {
			if policy := policies[attachment.Policy]; policy != nil {
				before = append(before, tagPolicy{policy, attachment.Value})
			}
		}
		wanted := g.tagPolicies[tag.ID]
		kept := without(before, func(a tagPolicy) bool { return g.onTags[a.policy.ID] && !slices.Contains(wanted, a) })
		g.problems.Add(g.mentionedAt[tag.ID], g.setTagPolicies(tag, before, distinct(append(kept, wanted...), tagPolicy.stored)))
	}
	return nil
}

// savePlacements visits each object and column that has, or is to have, something whose places the bundle lists.
func (g *goal) savePlacements(ctx context.Context) error {
	holding, err := g.view.Carrying(ctx, g.policies.storedIDs(policyID, g.onObjects), g.tags.storedIDs(tagID, g.onObjects))
	if err != nil {
		return err
	}
	for _, node := range holding {
		g.placement(node)
	}
	var nodes []*catalog.Node
	var policyIDs, tagIDs []catalog.ID
	for _, place := range g.placements {
		nodes, policyIDs = append(nodes, place.node), append(policyIDs, place.node.Attached()...)
		tagIDs = append(tagIDs, loaders.Each(place.node.Assignments(), func(a catalog.Assignment) catalog.ID { return a.Tag })...)
	}
	policies, err := g.policies.outcome(ctx, g.view, record.Policies, policyID, policyIDs)
	if err != nil {
		return err
	}
	tags, err := g.tags.outcome(ctx, g.view, record.Tags, tagID, tagIDs)
	if err != nil {
		return err
	}
	tables, columns := map[catalog.ID]*catalog.Node{}, map[catalog.ID]map[int]*catalog.ColumnDef{}
	catalog.SortNodes(nodes)
	for _, node := range nodes {
		column, err := g.savePlacement(g.placements[node.ID()], policies, tags)
		g.problems.Add(g.mentionedAt[node.ID()], err)
		if table := node.ID().Object(); column != nil {
			if tables[table] == nil {
				tables[table], columns[table] = node.Parent, map[int]*catalog.ColumnDef{}
			}
			columns[table][column.Number] = column
		}
	}
	for id, table := range tables {
		if err := g.replaceColumns(ctx, table, columns[id]); err != nil {
			return err
		}
	}
	return nil
}

// savePlacement returns a column that changes, for the caller to save.
func (g *goal) savePlacement(place *placement, policies map[catalog.ID]*catalog.Policy, tags map[catalog.ID]*catalog.Tag) (*catalog.ColumnDef, error) {
	attached := without(loaders.Each(place.node.Attached(), func(id catalog.ID) *catalog.Policy { return policies[id] }), func(p *catalog.Policy) bool { return p == nil })
	kept := without(attached, func(policy *catalog.Policy) bool { return g.onObjects[policy.ID] })
	if err := g.setAttached(place.node, attached, distinct(append(kept, place.policies...), policyID)); err != nil {
		return nil, err
	}
	before, after := carried{}, place.tags
	for _, assignment := range place.node.Assignments() {
		if tag := tags[assignment.Tag]; tag != nil {
			if before[tag] = assignment.Value; !g.onObjects[tag.ID] {
				after[tag] = assignment.Value
			}
		}
	}
	return g.carry(place.node, before, after)
}

// listed returns the ids that are true in a map.
func listed(set map[catalog.ID]bool) []catalog.ID {
	return without(slices.Collect(maps.Keys(set)), func(id catalog.ID) bool { return !set[id] })
}
