package gravitino

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

// An association is a policy on a tag, seen from either side.
type association struct {
	Policy   *policy   `json:"policy,omitzero"`
	Tag      *tag      `json:"tag,omitzero"`
	Selector *selector `json:"selector,omitzero"`
}

type selector struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func selectorOf(value *string) *selector {
	if value == nil {
		return nil
	}
	return &selector{"TAG_VALUE", *value}
}

func listPoliciesOfTag(ctx context.Context, r *request) (*answer, error) {
	found, err := r.tag(ctx, r.tagName())
	if err != nil {
		return nil, err
	}
	attachments, err := everyPage(func(first int, after *string) (*query.TagAttachmentConnection, error) {
		return found.AttachedPolicies(ctx, first, after)
	})
	attachments = slices.DeleteFunc(attachments, func(a *query.TagAttachment) bool { return !slices.Contains(knownTypes, a.Policy.PolicyType()) })
	if !r.wantsDetails() {
		return &answer{Names: slices.Compact(each(attachments, func(a *query.TagAttachment) string { return a.Policy.Name }))}, err
	}
	return &answer{Associations: each(attachments, func(a *query.TagAttachment) association {
		return association{Policy: policyOf(a.Policy), Selector: selectorOf(a.Value)}
	})}, err
}

func listTagsOfPolicy(ctx context.Context, r *request) (*answer, error) {
	found, err := r.policy(ctx)
	if err != nil {
		return nil, err
	}
	attachments, err := everyPage(func(first int, after *string) (*query.TagAttachmentConnection, error) {
		return found.AttachedTags(ctx, first, after)
	})
	if !r.wantsDetails() {
		return &answer{Names: slices.Compact(each(attachments, func(a *query.TagAttachment) string { return a.Tag.Name }))}, err
	}
	return &answer{Associations: each(attachments, func(a *query.TagAttachment) association {
		return association{Tag: tagOf(a.Tag), Selector: selectorOf(a.Value)}
	})}, err
}

// attachToTag leaves the policy on the tag for just this value, as a pair has only one selector in Gravitino.
func attachToTag(ctx context.Context, r *request) (*answer, error) {
	input := govern.AssociateTagPoliciesInput{Request: r.change(), Tag: r.tagName(), PoliciesToAdd: []string{r.name}, EveryValue: true}
	if len(r.Body) > 0 {
		var err error
		input.Value, err = decode(r.Body, foreign.GravitinoSelector)
		if err != nil {
			return nil, err
		}
	}
	return &answer{Selector: selectorOf(input.Value)}, r.changeTagPolicies(ctx, input)
}

func detachFromTag(ctx context.Context, r *request) (*answer, error) {
	input := govern.AssociateTagPoliciesInput{Request: r.change(), Tag: r.tagName(), PoliciesToRemove: []string{r.name}, EveryValue: true}
	return &answer{}, r.changeTagPolicies(ctx, input)
}

func (r *request) changeTagPolicies(ctx context.Context, input govern.AssociateTagPoliciesInput) error {
	_, failure := r.Writes.AssociateTagPolicies(ctx, r.Caller, input)
	if catalog.CodeOf(failure) != catalog.NotFound {
		return failure
	}
	if _, err := r.tag(ctx, input.Tag); err != nil {
		return err
	}
	return noPolicy.errorf("%v", failure)
}
