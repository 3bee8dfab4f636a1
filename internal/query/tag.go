package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Tag is one that the caller may read.
type Tag struct {
	*catalog.Tag
	lake   *lake
	rights rights.Rights
}

// A TagAttachment joins a tag and a policy that the caller may both read.
type TagAttachment struct {
	Tag    *Tag
	Value  *string
	Policy *Policy
}

// An EffectiveTag is a tag that the caller may read, as one object has it.
type EffectiveTag struct {
	Tag       *Tag
	Name      string
	Value     *string
	Inherited bool
	Source    *Object
}

// A MetadataTagConnection is a page of tags.
type MetadataTagConnection = Page[*Tag]

// A MetadataTagEdge is one of a page of tags.
type MetadataTagEdge = Edge[*Tag]

// A TagAttachmentConnection is a page of attachments to tags.
type TagAttachmentConnection = Page[*TagAttachment]

// A TagAttachmentEdge is one of a page of attachments to tags.
type TagAttachmentEdge = Edge[*TagAttachment]

func (l *lake) tag(tag *catalog.Tag) *Tag {
	if tag == nil {
		return nil
	}
	if r := l.subject.OnTag(tag); r.Visible() {
		return &Tag{Tag: tag, lake: l, rights: r}
	}
	return nil
}

// TagByID returns a tag.
func (s *Session) TagByID(ctx context.Context, metalake string, id catalog.ID) (*Tag, error) {
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	tag, err := loaders.LoadOne(ctx, l.view, record.Tags.Key(id))
	return l.tag(tag), err
}

// Tag returns the named tag.
func (m *Metalake) Tag(ctx context.Context, name string) (*Tag, error) {
	if err := catalog.CheckName("tag", name); err != nil {
		return nil, err
	}
	tag, err := loaders.Named(ctx, m.lake.view, record.Tags, name)
	return m.lake.tag(tag), err
}

// Tags lists the tags by name.
func (m *Metalake) Tags(ctx context.Context, first int, after *string) (*MetadataTagConnection, error) {
	position := func(t *Tag) string { return catalog.Fold(t.Name) }
	return indexed("tags", m.lake.view, record.Tags.Names(), position, func(ctx context.Context, ids []catalog.ID) ([]*Tag, error) {
		tags, err := loaders.ByID(ctx, m.lake.view, record.Tags, ids)
		return loaders.Each(tags, m.lake.tag), err
	}).page(ctx, first, after)
}

// EffectiveTags returns the tags on the object or above it, by name.
func (o *Object) EffectiveTags(ctx context.Context) ([]*EffectiveTag, error) {
	scope, err := o.scopeLoader.Load(ctx)
	if err != nil {
		return nil, err
	}
	tags := []*EffectiveTag{}
	for _, effective := range scope.EffectiveTags(o.node) {
		if tag := o.lake.tag(effective.Tag); tag != nil {
			tags = append(tags, &EffectiveTag{
				Tag:       tag,
				Name:      tag.Name,
				Value:     effective.Value.Text(),
				Inherited: effective.Source != o.node,
				Source:    o.above(effective.Source),
			})
		}
	}
	slices.SortFunc(tags, func(a, b *EffectiveTag) int { return strings.Compare(catalog.Fold(a.Name), catalog.Fold(b.Name)) })
	return tags, nil
}

// AttachedObjects lists the objects and columns that carry the tag themselves.
func (t *Tag) AttachedObjects(ctx context.Context, value *string, first int, after *string) (*MetadataObjectConnection, error) {
	passes := func(o *Object) bool {
		if value == nil {
			return true
		}
		wanted := catalog.Assignment{Tag: t.ID, Value: catalog.TagValue(*value)}
		return *value != "" && slices.Contains(o.node.Assignments(), wanted)
	}
	return pageOfObjects(ctx, t.lake.referrers(record.Tagged(t.ID), passes), first, after)
}

// AttachedPolicies lists the tag's attachments by the name of the policy.
func (t *Tag) AttachedPolicies(ctx context.Context, first int, after *string) (*TagAttachmentConnection, error) {
	policies, err := t.lake.policiesByID(ctx, loaders.Each(t.Attachments, func(a catalog.TagAttachment) catalog.ID { return a.Policy }))
	if err != nil {
		return nil, err
	}
	var items []*TagAttachment
	for i, policy := range policies {
		if policy != nil {
			items = append(items, &TagAttachment{Tag: t, Value: t.Attachments[i].Value.Text(), Policy: policy})
		}
	}
	position := func(a *TagAttachment) string { return a.position(a.Policy.Name) }
	return sorted("attached policies", items, position).page(ctx, first, after)
}

// AttachedTags lists the policy's attachments by the name of the tag.
func (p *Policy) AttachedTags(ctx context.Context, first int, after *string) (*TagAttachmentConnection, error) {
	tags, err := p.lake.view.TagsOf(ctx, p.Policy.ID)
	if err != nil {
		return nil, err
	}
	var items []*TagAttachment
	for _, tag := range present(loaders.Each(tags, p.lake.tag)) {
		for _, attachment := range tag.Attachments {
			if attachment.Policy == p.Policy.ID {
				items = append(items, &TagAttachment{Tag: tag, Value: attachment.Value.Text(), Policy: p})
			}
		}
	}
	return sorted("attached tags", items, func(a *TagAttachment) string { return a.position(a.Tag.Name) }).page(ctx, first, after)
}

func (a *TagAttachment) position(name string) string {
	return catalog.Fold(name) + levelSeparator + *cmp.Or(a.Value, new(""))
}

// Metalake returns the name of the tag's metalake.
func (t *Tag) Metalake() string { return t.lake.subject.Metalake.Name }

// CallerCanAlter reports whether the caller may change the tag.
func (t *Tag) CallerCanAlter(ctx context.Context) (bool, error) {
	r, err := t.rightsToChange(ctx)
	return r.May(authz.Alter), err
}

// CallerCanApply reports whether the caller may put the tag on some objects and take it off.
func (t *Tag) CallerCanApply(ctx context.Context) (bool, error) {
	r, err := t.rightsToChange(ctx)
	if err != nil {
		return false, err
	}
	r, err = t.lake.delegation().ToApplySomewhere(ctx, r)
	return r.May(authz.Apply), err
}

// CallerCanAttachPolicies reports whether the caller may attach to the tag the policies that they may apply.
func (t *Tag) CallerCanAttachPolicies() bool { return t.rights.May(authz.Attach) }

func (t *Tag) rightsToChange(ctx context.Context) (rights.Rights, error) {
	enforcing, err := t.lake.view.EnforcingTags(ctx, t.Tag)
	return t.lake.subject.OnTagToChange(t.Tag, enforcing[t.ID]), err
}

// Rights returns the caller's rights on the tag.
func (t *Tag) Rights() rights.Rights { return t.rights }

func (t *Tag) String() string { return fmt.Sprintf("tag %q", t.Name) }

// Rights returns the caller's rights on the tag.
func (e *EffectiveTag) Rights() rights.Rights { return e.Tag.rights }

func (e *EffectiveTag) String() string { return e.Tag.String() }
