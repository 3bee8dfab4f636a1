package govern

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A tagging is the same change to the tags of some objects and columns.
type tagging struct {
	*change
	tags   []*catalog.Tag
	values map[string]catalog.TagValue // of those to add, by folded name
	named  map[catalog.ID]bool         // the objects
}

func (s *Service) tag(ctx context.Context, caller *catalog.Caller, mutation string, in TagMetadataObjectsInput) (*TagMetadataObjectsPayload, error) {
	if err := catalog.CheckBatch("objects", len(in.Objects)); err != nil {
		return nil, err
	}
	paths := make([]catalog.Path, len(in.Objects))
	for i, ref := range in.Objects {
		path, err := ref.Path()
		if err != nil {
			return nil, err
		}
		paths[i] = path
	}
	adding := loaders.Each(in.TagsToAdd, func(given TagAssignmentInput) string { return given.Name })
	if err := checkAddAndRemove("tag", adding, in.TagsToRemove); err != nil {
		return nil, err
	}
	values, err := tagValues(in.TagsToAdd)
	if err != nil {
		return nil, err
	}
	var changed int
	result, err := s.commit(ctx, caller, mutation, in.Request, func(c *change) error {
		nodes, err := c.describable(ctx, paths)
		if err != nil {
			return err
		}
		t := &tagging{change: c, values: values, named: map[catalog.ID]bool{}}
		t.tags, err = c.tags(ctx, authz.Read, slices.Concat(adding, in.TagsToRemove)...)
		if err != nil {
			return err
		}
		err = t.apply(ctx, nodes)
		changed = len(c.batch.Items())
		return err
	})
	if err != nil {
		return nil, err
	}
	return &TagMetadataObjectsPayload{*result, changed}, nil
}

// describable returns the objects at some paths, each once, if they are all registered and the caller sees them.
func (c *change) describable(ctx context.Context, paths []catalog.Path) ([]*catalog.Node, error) {
	nodes, err := c.view.Resolve(ctx, paths)
	if err != nil {
		return nil, err
	}
	for i, node := range nodes {
		if err := c.requireOn(node, paths[i], authz.Describe); err != nil {
			return nil, err
		}
	}
	return distinct(nodes, (*catalog.Node).ID), nil
}

func (t *tagging) apply(ctx context.Context, nodes []*catalog.Node) error {
	for _, node := range nodes {
		t.ids = append(t.ids, node.ID())
		t.named[node.ID()] = true
	}
	scope, err := t.view.Scope(ctx, nodes...)
	if err != nil {
		return err
	}
	edits := columnEdits{}
	for _, node := range nodes {
		if err := t.permitTagging(ctx, node, t.tags...); err != nil {
			return err
		}
		before, after, err := t.carriedBy(scope, node)
		if err != nil {
			return err
		}
		column, err := t.carry(node, before, after)
		if err != nil {
			return err
		}
		edits.add(node, column)
	}
	return t.saveColumnEdits(ctx, edits)
}

// carriedBy refuses to take off a tag that would still arrive from above.
func (t *tagging) carriedBy(scope *catalog.Scope, node *catalog.Node) (before, after carried, _ error) {
	before = carried{}
	inherited := map[*catalog.Tag]*catalog.Node{}
	for _, effective := range scope.EffectiveTags(node) {
		if effective.Source == node {
			before[effective.Tag] = effective.Value
		} else if !t.named[effective.Source.ID()] {
			inherited[effective.Tag] = effective.Source
		}
	}
	after = maps.Clone(before)
	for _, tag := range t.tags {
		value, added := t.values[catalog.Fold(tag.Name)]
		if added {
			after[tag] = value
			continue
		}
		delete(after, tag)
		if inherited[tag] != nil {
			return nil, nil, catalog.Errorf(catalog.Conflict,
				"tag %q reaches %s from %s; remove it there", tag.Name, node.Path().FullName(), t.describeAncestor(inherited[tag]))
		}
	}
	return before, after, nil
}
