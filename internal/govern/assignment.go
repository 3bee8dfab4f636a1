package govern

import (
	"context"
	"maps"
	"slices"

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

// TagMetadataObjectsInput names tags to put on and take off some objects and columns.
type TagMetadataObjectsInput struct {
	Request
	Objects      []catalog.Ref
	TagsToAdd    []TagAssignmentInput
	TagsToRemove []string
}

// TagMetadataObjectsPayload counts the objects whose tags changed.
type TagMetadataObjectsPayload struct {
	Result
	Changed int
}

// AssociateTags assigns and removes all the tags, or none.
func (s *Service) AssociateTags(ctx context.Context, caller *catalog.Caller, in AssociateMetadataTagsInput) (*Result, error) {
	one := TagMetadataObjectsInput{Request: in.Request, Objects: []catalog.Ref{in.Object}, TagsToAdd: in.TagsToAdd, TagsToRemove: in.TagsToRemove}
	done, err := s.tag(ctx, caller, "associateMetadataTags", one)
	if err != nil {
		return nil, err
	}
	return &done.Result, nil
}

// TagObjects assigns and removes all the tags on all the objects, or none.
func (s *Service) TagObjects(ctx context.Context, caller *catalog.Caller, in TagMetadataObjectsInput) (*TagMetadataObjectsPayload, error) {
	return s.tag(ctx, caller, "tagMetadataObjects", in)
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

// carry replaces the tags on an object. It returns a column that changes instead of saving it, as a table's columns are one record.
func (c *change) carry(node *catalog.Node, before, after carried) (*catalog.ColumnDef, error) {
	if maps.Equal(before, after) {
		return nil, nil
	}
	if len(after) > catalog.MaxTagsPerObject {
		return nil, catalog.Errorf(catalog.LimitExceeded,
			"%s would carry %d tags; the limit is %d", node, len(after), catalog.MaxTagsPerObject)
	}
	item := withLinks(objectItem(node), loaders.Each(before.differingFrom(after), tagLink))
	c.log(item, fields{"tags": before.describe()}, fields{"tags": after.describe()})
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
