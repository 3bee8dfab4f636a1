package govern

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// AssociateMetadataTagsInput names tags to put on and take off one object or column.
type AssociateMetadataTagsInput struct {
	Request
	Object       catalog.Ref
	TagsToAdd    []TagAssignmentInput
	TagsToRemove []string
}

// TagAssignmentInput is a tag's name, and the value to give it.
type TagAssignmentInput struct {
	Name  string  `json:"name"`
	Value *string `json:"value"`
}

// carried are the tags on one object, with their values.
type carried map[*catalog.Tag]catalog.TagValue

// AssociateTags assigns and removes all the tags, or none.
func (s *Service) AssociateTags(ctx context.Context, caller *catalog.Caller, in AssociateMetadataTagsInput) (*Result, error) {
	path, err := in.Object.Path()
	if err != nil {
		return nil, err
	}
	adding := loaders.Each(in.TagsToAdd, func(given TagAssignmentInput) string { return given.Name })
	if err := checkAddAndRemove("tag", adding, in.TagsToRemove); err != nil {
		return nil, err
	}
	values, err := tagValues(in.TagsToAdd)
	if err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "associateMetadataTags", in.Request, func(c *change) error {
		node, err := c.object(ctx, path, authz.Describe)
		if err != nil {
			return err
		}
		c.ids = append(c.ids, node.ID())
		tags, err := c.tags(ctx, authz.Read, slices.Concat(adding, in.TagsToRemove)...)
		if err != nil {
			return err
		}
		if err := c.permitTagging(ctx, node, tags...); err != nil {
			return err
		}
		scope, err := c.view.Scope(ctx, node)
		if err != nil {
			return err
		}
		before, inherited := carried{}, map[*catalog.Tag]*catalog.Node{}
		for _, effective := range scope.EffectiveTags(node) {
			if effective.Source == node {
				before[effective.Tag] = effective.Value
			} else {
				inherited[effective.Tag] = effective.Source
			}
		}
		after := maps.Clone(before)
		for _, tag := range tags {
			if value, added := values[catalog.Fold(tag.Name)]; added {
				after[tag] = value
				continue
			}
			delete(after, tag)
			if inherited[tag] != nil {
				return catalog.Errorf(catalog.Conflict,
					"tag %q reaches %s from %s; remove it there", tag.Name, node.Path().FullName(), c.describeAncestor(inherited[tag]))
			}
		}
		return c.setCarried(ctx, node, before, after)
	})
}

// tagValues returns the value for each folded name.
func tagValues(assignments []TagAssignmentInput) (map[string]catalog.TagValue, error) {
	values := make(map[string]catalog.TagValue, len(assignments))
	for _, given := range assignments {
		value, err := catalog.NewTagValue(given.Value)
		if err != nil {
			return nil, err
		}
		name := catalog.Fold(given.Name)
		if other, twice := values[name]; twice && other != value {
			return nil, catalog.Errorf(catalog.BadInput, "tag %.300q is given two values, but an object carries it once", given.Name)
		}
		values[name] = value
	}
	return values, nil
}

// setCarried replaces the tags on an object or column.
func (c *change) setCarried(ctx context.Context, node *catalog.Node, before, after carried) error {
	column, err := c.carry(node, before, after)
	if column == nil {
		return err
	}
	return c.replaceColumn(ctx, node, column)
}

// carry is setCarried, but returns a column that changes instead of saving it, as a table's columns are one record.
func (c *change) carry(node *catalog.Node, before, after carried) (*catalog.ColumnDef, error) {
	if maps.Equal(before, after) {
		return nil, nil
	}
	if len(after) > catalog.MaxTagsPerObject {
		return nil, catalog.Errorf(catalog.LimitExceeded,
			"%s would carry %d tags; the limit is %d", node, len(after), catalog.MaxTagsPerObject)
	}
	c.log(objectItem(node), fields{"tags": before.describe()}, fields{"tags": after.describe()})
	assignments := loaders.Each(after.byName(), func(tag *catalog.Tag) catalog.Assignment {
		return catalog.Assignment{Tag: tag.ID, Value: after[tag]}
	})
	if node.Column != nil {
		column := *node.Column
		column.Tags = assignments
		return &column, nil
	}
	object := *node.Object
	object.Tags = assignments
	c.batch.SaveObject(node.Object, &object)
	return nil, nil
}

// differingFrom returns the tags that only one of the two has, or that have another value there.
func (tags carried) differingFrom(other carried) []*catalog.Tag {
	all := maps.Clone(tags)
	maps.Copy(all, other)
	return without(all.byName(), func(tag *catalog.Tag) bool {
		here, isHere := tags[tag]
		there, isThere := other[tag]
		return isHere == isThere && here == there
	})
}

func (tags carried) byName() []*catalog.Tag {
	return slices.SortedFunc(maps.Keys(tags), compareTags)
}

func (tags carried) describe() []TagAssignmentInput {
	return loaders.Each(tags.byName(), func(tag *catalog.Tag) TagAssignmentInput {
		return TagAssignmentInput{tag.Name, tags[tag].Text()}
	})
}
