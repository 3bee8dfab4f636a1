package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// SimulatePolicyChangeInput is a change to one policy. A member that is nil stays as it is.
type SimulatePolicyChangeInput struct {
	Metalake, Name               string
	Content                      *catalog.PolicyContent
	Enabled, Global              *bool
	Priority                     *int
	AttachTo, DetachFrom         []catalog.Ref
	AttachToTags, DetachFromTags []TagTargetInput
	Delete                       bool
	Subjects                     []*AccessSubjectInput
	Context                      catalog.JSON
	Dialect                      sql.Dialect
}

// TagTargetInput is a tag, and the value for which a policy is attached to it.
type TagTargetInput struct {
	Tag   string
	Value *string
}

// A simulatedChange runs the mutations that an input stands for on a draft. It has no rules of its own.
type simulatedChange struct {
	SimulatePolicyChangeInput
	draft   *loaders.Draft
	writes  *govern.Service
	caller  *catalog.Caller
	request govern.Request

	policy   catalog.ID
	attached []catalog.ID // the objects of AttachTo
}

// run makes the change: first the definition, then the objects, and then the tags.
func (c *simulatedChange) run(ctx context.Context, stored *catalog.Policy) error {
	if stored == nil {
		if err := c.create(ctx); err != nil {
			return err
		}
	} else {
		c.policy = stored.ID
	}
	if c.Delete {
		_, err := c.writes.DeletePolicy(ctx, c.caller, govern.DeletePolicyInput{Request: c.request, Name: c.Name})
		return err
	}
	update := govern.PolicyUpdate{
		Request:  c.request,
		Name:     c.Name,
		Content:  c.Content,
		Enabled:  c.Enabled,
		Priority: c.Priority,
		Global:   c.Global,
	}
	if _, err := c.writes.UpdatePolicy(ctx, c.caller, update); err != nil {
		return err
	}
	// The objects come first, or a tag that is attached now would make a detachment look inherited.
	if err := c.changeObjects(ctx); err != nil {
		return err
	}
	return c.changeTags(ctx)
}

func (c *simulatedChange) create(ctx context.Context) error {
	if c.Content == nil {
		return catalog.Errorf(catalog.NotFound,
			"policy %q does not exist, or you may not see it; give content to simulate a new one", c.Name)
	}
	definition := catalog.Definition{Name: c.Name, Content: *c.Content, Enabled: true}
	created, err := c.writes.CreatePolicy(ctx, c.caller, govern.CreatePolicyInput{Request: c.request, Definition: definition})
	if err != nil {
		return err
	}
	c.policy = created.IDs[0]
	return nil
}

func (c *simulatedChange) changeObjects(ctx context.Context) error {
	if err := c.preloadObjects(ctx); err != nil {
		return err
	}
	name := []string{c.Name}
	var detached []catalog.ID
	for _, object := range c.DetachFrom {
		result, err := c.writes.AssociatePolicies(ctx, c.caller, govern.AssociatePoliciesInput{
			Request:          c.request,
			Object:           object,
			PoliciesToRemove: name,
		})
		if err != nil {
			return err
		}
		detached = append(detached, result.IDs[0])
	}
	for _, object := range c.AttachTo {
		result, err := c.writes.AssociatePolicies(ctx, c.caller, govern.AssociatePoliciesInput{
			Request:       c.request,
			Object:        object,
			PoliciesToAdd: name,
		})
		if err != nil {
			return err
		}
		if slices.Contains(detached, result.IDs[0]) {
			return catalog.Errorf(catalog.BadInput, "%s is both in attachTo and in detachFrom; name it in one list", object.FullName)
		}
		c.attached = append(c.attached, result.IDs[0])
	}
	return nil
}

// preloadObjects reads in batches what the mutations will ask for one object at a time.
func (c *simulatedChange) preloadObjects(ctx context.Context) error {
	objects := slices.Concat(c.DetachFrom, c.AttachTo)
	if err := catalog.CheckBatch("objects", len(objects)); err != nil {
		return err
	}
	paths := make([]catalog.Path, len(objects))
	for i, object := range objects {
		path, err := object.Path()
		if err != nil {
			return err
		}
		paths[i] = path
	}
	nodes, err := c.draft.Resolve(ctx, paths)
	if err != nil {
		return err
	}
	_, err = c.draft.Scope(ctx, nodes...)
	return err
}

func (c *simulatedChange) changeTags(ctx context.Context) error {
	if err := c.preloadTags(ctx); err != nil {
		return err
	}
	name := []string{c.Name}
	for _, target := range c.DetachFromTags {
		if slices.ContainsFunc(c.AttachToTags, target.equals) {
			return catalog.Errorf(catalog.BadInput,
				"tag %q is both in attachToTags and in detachFromTags; name it in one list", target.Tag)
		}
		in := govern.AssociateTagPoliciesInput{Request: c.request, Tag: target.Tag, Value: target.Value, PoliciesToRemove: name}
		if _, err := c.writes.AssociateTagPolicies(ctx, c.caller, in); err != nil {
			return err
		}
	}
	for _, target := range c.AttachToTags {
		in := govern.AssociateTagPoliciesInput{Request: c.request, Tag: target.Tag, Value: target.Value, PoliciesToAdd: name}
		if _, err := c.writes.AssociateTagPolicies(ctx, c.caller, in); err != nil {
			return err
		}
	}
	return nil
}

// preloadTags is preloadObjects for tags.
func (c *simulatedChange) preloadTags(ctx context.Context) error {
	names := loaders.Each(slices.Concat(c.DetachFromTags, c.AttachToTags), func(target TagTargetInput) string { return target.Tag })
	if err := catalog.CheckBatch("tags", len(names)); err != nil {
		return err
	}
	if err := catalog.CheckNames("tag", names); err != nil {
		return err
	}
	tags, err := loaders.ByName(ctx, c.draft.View, record.Tags, names...)
	if err != nil {
		return err
	}
	_, err = c.draft.EnforcingTags(ctx, tags...)
	return err
}

func (t TagTargetInput) equals(other TagTargetInput) bool {
	if catalog.Fold(t.Tag) != catalog.Fold(other.Tag) {
		return false
	}
	if t.Value == nil || other.Value == nil {
		return t.Value == other.Value
	}
	return *t.Value == *other.Value
}
