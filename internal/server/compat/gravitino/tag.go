package gravitino

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

type tag struct {
	Name       string            `json:"name"`
	Comment    *string           `json:"comment,omitzero"`
	Properties map[string]string `json:"properties"`
	Values     []string          `json:"assignmentValues,omitzero"`
	Inherited  *bool             `json:"inherited,omitzero"`
	Audit      audit             `json:"audit"`
}

func tagOf(t *query.Tag) *tag {
	return &tag{Name: t.Name, Comment: t.Comment, Properties: map[string]string{}, Audit: auditOf(t.Audit)}
}

func effectiveTagOf(e *query.EffectiveTag) *tag {
	t := tagOf(e.Tag)
	t.Inherited = &e.Inherited
	if e.Value != nil {
		t.Values = []string{*e.Value}
	}
	return t
}

func listOfTags(tags []*tag, details bool) *answer {
	if details {
		return &answer{Tags: tags}
	}
	return &answer{Names: each(tags, func(t *tag) string { return t.Name })}
}

func (r *request) tagName() string { return r.Request.PathValue("tag") }

func (r *request) tag(ctx context.Context, name string) (*query.Tag, error) {
	metalake, err := r.visibleMetalake(ctx)
	if err != nil {
		return nil, err
	}
	found, err := metalake.Tag(ctx, name)
	if err == nil && found == nil {
		return nil, noTag.errorf("%v", missing("tag", name))
	}
	return found, err
}

func listTags(ctx context.Context, r *request) (*answer, error) {
	metalake, err := r.visibleMetalake(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := everyPage(func(first int, after *string) (*query.MetadataTagConnection, error) {
		return metalake.Tags(ctx, first, after)
	})
	return listOfTags(each(tags, tagOf), r.wantsDetails()), err
}

func getTag(ctx context.Context, r *request) (*answer, error) {
	found, err := r.tag(ctx, r.tagName())
	if err != nil {
		return nil, err
	}
	return &answer{Tag: tagOf(found)}, nil
}

func createTag(ctx context.Context, r *request) (*answer, error) {
	given, err := decode(r.Body, foreign.GravitinoNewTag)
	if err != nil {
		return nil, err
	}
	result, err := r.Writes.CreateTag(ctx, r.Caller, govern.CreateMetadataTagInput{Request: r.change(), Name: given.Name, Comment: given.Comment})
	return r.writtenTag(ctx, result, err)
}

func alterTag(ctx context.Context, r *request) (*answer, error) {
	update, err := decode(r.Body, foreign.GravitinoTagUpdates)
	if err != nil {
		return nil, err
	}
	result, err := r.Writes.UpdateTag(ctx, r.Caller, govern.TagUpdate{Request: r.change(), Name: r.tagName(), NewName: update.NewName, Comment: update.Comment})
	return r.writtenTag(ctx, result, err)
}

func (r *request) writtenTag(ctx context.Context, result *govern.Result, failure error) (*answer, error) {
	if catalog.CodeOf(failure) == catalog.AlreadyExists {
		return nil, tagExists.errorf("%v", failure)
	}
	if failure != nil {
		return nil, r.explain(ctx, noTag, failure)
	}
	found, err := r.session.TagByID(ctx, r.metalake, result.IDs[0])
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, noTag.errorf("the tag was saved, but has since been deleted or hidden from you")
	}
	return &answer{Tag: tagOf(found)}, nil
}

func deleteTag(ctx context.Context, r *request) (*answer, error) {
	_, err := r.Writes.DeleteTag(ctx, r.Caller, govern.DeleteMetadataTagInput{Request: r.change(), Name: r.tagName()})
	if catalog.CodeOf(err) == catalog.NotFound {
		return &answer{Dropped: new(false)}, r.checkMetalake(ctx)
	}
	return &answer{Dropped: new(true)}, err
}

func listTagged(ctx context.Context, r *request) (*answer, error) {
	found, err := r.tag(ctx, r.tagName())
	if err != nil {
		return nil, err
	}
	var value *string
	if r.Request.URL.Query().Has("value") {
		value = new(r.Request.URL.Query().Get("value"))
	}
	objects, err := everyObject(func(first int, after *string) (*query.MetadataObjectConnection, error) {
		return found.AttachedObjects(ctx, value, first, after)
	})
	return &answer{Objects: each(objects, objectOf)}, err
}

func (r *request) effectiveTags(ctx context.Context) ([]*tag, error) {
	found, err := r.object(ctx)
	if err != nil {
		return nil, err
	}
	tags, err := found.EffectiveTags(ctx)
	return each(tags, effectiveTagOf), err
}

func listEffectiveTags(ctx context.Context, r *request) (*answer, error) {
	tags, err := r.effectiveTags(ctx)
	return listOfTags(tags, r.wantsDetails()), err
}

func getEffectiveTag(ctx context.Context, r *request) (*answer, error) {
	tags, err := r.effectiveTags(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(tags, func(t *tag) bool { return catalog.Fold(t.Name) == catalog.Fold(r.tagName()) })
	if i < 0 {
		return nil, noTag.errorf("this object does not have the tag %.300q, or you may not see it", r.tagName())
	}
	return &answer{Tag: tags[i]}, nil
}

// associateTags answers with the names of the tags that are then on the object itself.
func associateTags(ctx context.Context, r *request) (*answer, error) {
	ref, err := r.ref()
	if err != nil {
		return nil, err
	}
	given, err := decode(r.Body, foreign.GravitinoTagAssociations)
	if err != nil {
		return nil, err
	}
	input := govern.AssociateMetadataTagsInput{Request: r.change(), Object: ref}
	for _, added := range given.Add {
		input.TagsToAdd = append(input.TagsToAdd, govern.TagAssignmentInput{Name: added.Tag, Value: added.Value})
	}
	input.TagsToRemove = given.Remove
	if _, err := r.Writes.AssociateTags(ctx, r.Caller, input); err != nil {
		return nil, r.explainAssociation(ctx, ref, noTag, err)
	}
	tags, err := r.effectiveTags(ctx)
	return listOfTags(slices.DeleteFunc(tags, func(t *tag) bool { return *t.Inherited }), false), err
}
