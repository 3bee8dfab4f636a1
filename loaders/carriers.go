package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// TagsOf returns the tags that any of the policies is attached to, each once.
func (v *View) TagsOf(ctx context.Context, policies ...catalog.ID) ([]*catalog.Tag, error) {
	ids, err := ScanAll(ctx, v, 0, Each(policies, record.AttachedTags)...)
	if err != nil {
		return nil, err
	}
	slices.Sort(ids)
	tags, err := ByID(ctx, v, record.Tags, slices.Compact(ids))
	return slices.DeleteFunc(tags, func(tag *catalog.Tag) bool { return tag == nil }), err
}

// CountAttachments counts the objects and tags that a policy is attached to. Dropped objects
// are told apart only until one is found that is not, as that is enough to know whether there are any.
func (v *View) CountAttachments(ctx context.Context, policy catalog.ID) (int, error) {
	count := 0
	for entries, err := range Chunks(ctx, v, Span[catalog.ID]{Prefix: record.Attached(policy)}, catalog.MaxBatch) {
		if err != nil {
			return 0, err
		}
		if count > 0 {
			count += len(entries)
			continue
		}
		nodes, err := v.Nodes(ctx, Values(entries))
		if err != nil {
			return 0, err
		}
		count = len(slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node == nil }))
	}
	tags, err := v.TagsOf(ctx, policy)
	if err != nil {
		return 0, err
	}
	return count + len(tags), nil
}

// Carriers returns the indexes of the objects and columns at which the policies can enter:
// those that they are attached to, and those that carry one of their tags.
func (v *View) Carriers(ctx context.Context, policies ...catalog.ID) ([]record.Prefix[catalog.ID], error) {
	tags, err := v.TagsOf(ctx, policies...)
	if err != nil {
		return nil, err
	}
	tagged := Each(tags, func(tag *catalog.Tag) record.Prefix[catalog.ID] { return record.Tagged(tag.ID) })
	return append(Each(policies, record.Attached), tagged...), nil
}

// CarrierIDs returns the ids of the objects and columns that have any of the policies attached
// or carry any of the tags, sorted and each once. Some may have been dropped.
func (v *View) CarrierIDs(ctx context.Context, policies, tags []catalog.ID) ([]catalog.ID, error) {
	ids, err := ScanAll(ctx, v, 0, append(Each(policies, record.Attached), Each(tags, record.Tagged)...)...)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Carrying returns the nodes of the CarrierIDs, in the order of catalog.SortNodes.
func (v *View) Carrying(ctx context.Context, policies, tags []catalog.ID) ([]*catalog.Node, error) {
	ids, err := v.CarrierIDs(ctx, policies, tags)
	if err != nil {
		return nil, err
	}
	nodes, err := v.Nodes(ctx, ids)
	if err != nil {
		return nil, err
	}
	nodes = slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node == nil })
	catalog.SortNodes(nodes)
	return nodes, nil
}

// EnforcingTags returns the ids of those tags that carry an enforcing policy, enabled or not. It passes over nil.
func (v *View) EnforcingTags(ctx context.Context, tags ...*catalog.Tag) (map[catalog.ID]bool, error) {
	var policyIDs, tagIDs []catalog.ID
	for _, tag := range tags {
		if tag == nil {
			continue
		}
		for _, attachment := range tag.Attachments {
			policyIDs = append(policyIDs, attachment.Policy)
			tagIDs = append(tagIDs, tag.ID)
		}
	}
	policies, err := ByID(ctx, v, record.Policies, policyIDs)
	if err != nil {
		return nil, err
	}
	enforcing := map[catalog.ID]bool{}
	for i, policy := range policies {
		if policy != nil && policy.Enforcing() {
			enforcing[tagIDs[i]] = true
		}
	}
	return enforcing, nil
}
