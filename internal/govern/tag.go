package govern

import (
	"cmp"
	"context"
	"reflect"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// CreateMetadataTagInput describes a new tag.
type CreateMetadataTagInput struct {
	Request
	Name    string
	Comment *string
}

// A TagUpdate changes the members that are not nil.
type TagUpdate struct {
	Request
	Name    string
	NewName *string
	Comment **string // points to nil to clear the comment

	ExpectedID, ExpectedComment *string
}

// DeleteMetadataTagInput names a tag to delete.
type DeleteMetadataTagInput struct {
	Request
	Name       string
	ExpectedID *string
}

// CreateTag creates a tag that the caller owns.
func (s *Service) CreateTag(ctx context.Context, caller *catalog.Caller, in CreateMetadataTagInput) (*Result, error) {
	if err := catalog.CheckName("tag", in.Name); err != nil {
		return nil, err
	}
	if err := catalog.CheckText("comment", in.Comment); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "createMetadataTag", in.Request, func(c *change) error {
		if err := c.permit(c.subject.OnNew(authz.Tag), authz.Create, named("tag", in.Name)); err != nil {
			return err
		}
		if err := checkFree(ctx, c, record.Tags, in.Name); err != nil {
			return err
		}
		tag := &catalog.Tag{ID: newID(), Name: in.Name, Comment: in.Comment, Owner: caller.Principal(), Audit: c.created()}
		c.ids = append(c.ids, tag.ID)
		c.addTag(tag)
		return nil
	})
}

// UpdateTag renames a tag or changes its comment.
func (s *Service) UpdateTag(ctx context.Context, caller *catalog.Caller, in TagUpdate) (*Result, error) {
	if err := catalog.CheckName("tag", in.Name); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "updateMetadataTag", in.Request, func(c *change) error {
		tag, err := one(c.tags(ctx, authz.Alter, in.Name))
		if err != nil {
			return err
		}
		if err := expectTag(tag, in.ExpectedID, in.ExpectedComment); err != nil {
			return err
		}
		c.ids = append(c.ids, tag.ID)
		next := *tag
		assign(&next.Name, in.NewName)
		assign(&next.Comment, in.Comment)
		if err := catalog.CheckName("tag", next.Name); err != nil {
			return err
		}
		if err := catalog.CheckText("comment", next.Comment); err != nil {
			return err
		}
		if catalog.Fold(next.Name) != catalog.Fold(tag.Name) {
			if err := checkFree(ctx, c, record.Tags, next.Name); err != nil {
				return err
			}
		}
		if !reflect.DeepEqual(&next, tag) {
			c.updateTag(tag, next, describeTag(tag), describeTag(&next))
		}
		return nil
	})
}

// DeleteTag deletes a tag, which takes it off everything.
func (s *Service) DeleteTag(ctx context.Context, caller *catalog.Caller, in DeleteMetadataTagInput) (*Deletion, error) {
	if err := catalog.CheckName("tag", in.Name); err != nil {
		return nil, err
	}
	return deletion(s.commit(ctx, caller, "deleteMetadataTag", in.Request, func(c *change) error {
		tag, err := one(c.tags(ctx, authz.Alter, in.Name))
		if err != nil {
			return err
		}
		if err := expectTag(tag, in.ExpectedID, nil); err != nil {
			return err
		}
		c.ids = append(c.ids, tag.ID)
		c.removeTag(tag)
		return nil
	}))
}

// tags returns the named tags, each once, if the caller may do the action to all.
func (c *change) tags(ctx context.Context, action authz.Action, names ...string) ([]*catalog.Tag, error) {
	names = distinct(names, catalog.Fold)
	tags, err := loaders.ByName(ctx, c.view, record.Tags, names...)
	if err != nil {
		return nil, err
	}
	enforcing, err := c.view.EnforcingTags(ctx, tags...)
	if err != nil {
		return nil, err
	}
	onTag := func(tag *catalog.Tag) rights.Rights { return c.subject.OnTagToChange(tag, enforcing[tag.ID]) }
	return requireEach(c, record.Tags, onTag, action, names, tags)
}

func (c *change) addTag(tag *catalog.Tag) {
	c.batch.SaveTag(nil, tag)
	c.log(tagItem(tag), nil, describeTag(tag))
}

// updateTag stamps and saves a tag. before and after describe what changed about it.
func (c *change) updateTag(tag *catalog.Tag, next catalog.Tag, before, after fields, links ...catalog.Link) {
	c.modified(&next.Audit)
	c.batch.SaveTag(tag, &next)
	c.log(withLinks(tagItem(&next), links), before, after)
}

func (c *change) removeTag(tag *catalog.Tag) {
	c.batch.SaveTag(tag, nil)
	c.batch.Bury(catalog.TagChanged, tag.ID)
	c.log(tagItem(tag), describeTag(tag), nil)
}

func tagID(tag *catalog.Tag) catalog.ID { return tag.ID }

func compareTags(a, b *catalog.Tag) int { return cmp.Compare(a.Name, b.Name) }

func tagItem(tag *catalog.Tag) catalog.ChangedItem {
	return catalog.ChangedItem{Kind: catalog.TagChanged, ItemID: tag.ID, Name: tag.Name}
}

func describeTag(tag *catalog.Tag) fields {
	return fields{"name": tag.Name, "comment": tag.Comment, "owner": tag.Owner}
}
