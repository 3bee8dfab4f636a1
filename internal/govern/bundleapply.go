package govern

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// apply writes the differences between what is stored and the desired state.
func (d *desiredState) apply(ctx context.Context) error {
	if err := d.permitEntries(ctx); err != nil {
		return err
	}
	d.saveTags()
	if err := d.savePolicies(ctx); err != nil {
		return err
	}
	if err := d.saveTagPolicies(ctx); err != nil {
		return err
	}
	if err := d.savePlacements(ctx); err != nil {
		return err
	}
	if err := d.saveRoles(ctx); err != nil {
		return err
	}
	return d.problems.Err()
}

// overLimit makes a problem of a limit that something would pass, and returns any other error.
func (d *desiredState) overLimit(id catalog.ID, err error) error {
	if catalog.CodeOf(err) != catalog.LimitExceeded {
		return err
	}
	d.problems.Add(d.mentionedAt[id], err)
	return nil
}

func (d *desiredState) saveTags() {
	for _, e := range d.tags.ordered {
		switch {
		case e.wanted == nil:
			d.removeTag(e.stored)
		case e.stored == nil:
			d.addTag(e.wanted)
		case !reflect.DeepEqual(e.stored, e.wanted):
			d.updateTag(e.stored, *e.wanted, describeTag(e.stored), describeTag(e.wanted))
		}
	}
}

func (d *desiredState) savePolicies(ctx context.Context) error {
	for _, e := range d.policies.ordered {
		if e.stored != nil && e.stored.Global && (e.wanted == nil || !e.wanted.Global) {
			d.newGlobal--
		}
	}
	for _, e := range d.policies.ordered {
		if e.wanted == nil {
			d.removePolicy(e.stored)
			continue
		}
		if reflect.DeepEqual(e.stored, e.wanted) {
			continue
		}
		if err := d.overLimit(e.wanted.ID, d.checkGlobal(ctx, e.stored, &e.wanted.Definition)); err != nil {
			return err
		}
		if e.stored == nil || !reflect.DeepEqual(e.stored.Definition, e.wanted.Definition) {
			e.wanted.Version++
		}
		if e.stored != nil {
			d.modified(&e.wanted.Audit)
		}
		d.savePolicy(e.stored, e.wanted)
	}
	return nil
}

func (d *desiredState) saveTagPolicies(ctx context.Context) error {
	holding, err := d.view.TagsOf(ctx, listed(d.onTags)...)
	if err != nil {
		return err
	}
	holding = without(holding, func(tag *catalog.Tag) bool { return !d.subject.OnTag(tag).Visible() })
	tagIDs := slices.AppendSeq(loaders.Each(holding, tagID), maps.Keys(d.tagPolicies))
	tags, err := d.tags.outcome(ctx, d.view, record.Tags, tagID, tagIDs)
	if err != nil {
		return err
	}
	var policyIDs []catalog.ID
	for _, tag := range tags {
		policyIDs = append(policyIDs, loaders.Each(tag.Attachments, func(a catalog.TagAttachment) catalog.ID { return a.Policy })...)
	}
	policies, err := d.policies.outcome(ctx, d.view, record.Policies, policyID, policyIDs)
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
		wanted := d.tagPolicies[tag.ID]
		kept := without(before, func(a tagPolicy) bool { return d.onTags[a.policy.ID] && !slices.Contains(wanted, a) })
		after := merged(d.lists, kept, wanted, tagPolicy.stored)
		if err := d.permitTagPolicies(tag, before, after); err != nil {
			return err
		}
		d.problems.Add(d.mentionedAt[tag.ID], d.setTagPolicies(tag, before, after))
	}
	return nil
}

// savePlacements visits each object and column that has, or is to have, something whose places the bundle lists.
func (d *desiredState) savePlacements(ctx context.Context) error {
	holding, err := d.view.Carrying(ctx, d.policies.storedIDs(policyID, d.onObjects), d.tags.storedIDs(tagID, d.onObjects))
	if err != nil {
		return err
	}
	for _, node := range holding {
		if d.purview.Holds(node) {
			d.placement(node)
		}
	}
	var nodes []*catalog.Node
	var policyIDs, tagIDs []catalog.ID
	for _, place := range d.placements {
		nodes = append(nodes, place.node)
		policyIDs = append(policyIDs, place.node.Attached()...)
		tagIDs = append(tagIDs, loaders.Each(place.node.Assignments(), func(a catalog.Assignment) catalog.ID { return a.Tag })...)
	}
	policies, err := d.policies.outcome(ctx, d.view, record.Policies, policyID, policyIDs)
	if err != nil {
		return err
	}
	tags, err := d.tags.outcome(ctx, d.view, record.Tags, tagID, tagIDs)
	if err != nil {
		return err
	}
	edits := columnEdits{}
	catalog.SortNodes(nodes)
	for _, node := range nodes {
		column, err := d.savePlacement(ctx, d.placements[node.ID()], policies, tags)
		if err := d.overLimit(node.ID(), err); err != nil {
			return err
		}
		edits.add(node, column)
	}
	return d.saveColumnEdits(ctx, edits)
}

// savePlacement returns a column that changes, for the caller to save.
func (d *desiredState) savePlacement(
	ctx context.Context, place *placement, policies map[catalog.ID]*catalog.Policy, tags map[catalog.ID]*catalog.Tag,
) (*catalog.ColumnDef, error) {
	var attached []*catalog.Policy
	for _, id := range place.node.Attached() {
		if policy := policies[id]; policy != nil {
			attached = append(attached, policy)
		}
	}
	kept := without(attached, func(policy *catalog.Policy) bool { return d.onObjects[policy.ID] })
	wanted := merged(d.lists, kept, place.policies, policyID)
	before := carried{}
	after := carried{}
	for _, assignment := range place.node.Assignments() {
		if tag := tags[assignment.Tag]; tag != nil {
			before[tag] = assignment.Value
			if !d.onObjects[tag.ID] {
				after[tag] = assignment.Value
			}
		}
	}
	for tag, value := range place.tags {
		after[tag] = value
		if d.lists == bundle.Remove {
			delete(after, tag)
		}
	}
	if err := d.permitPlacement(ctx, place.node, differing(attached, wanted), before, after); err != nil {
		return nil, err
	}
	if err := d.setAttached(place.node, attached, wanted); err != nil {
		return nil, err
	}
	return d.carry(place.node, before, after)
}

// listed returns the ids that are true in a map.
func listed(set map[catalog.ID]bool) []catalog.ID {
	return without(slices.Collect(maps.Keys(set)), func(id catalog.ID) bool { return !set[id] })
}
