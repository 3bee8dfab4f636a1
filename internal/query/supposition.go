package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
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

// unstored is the id of a policy that a simulation creates.
const unstored catalog.ID = "simulated"

// A supposition is the records that a change would write.
type supposition struct {
	lake          *lake
	records       loaders.Supposition
	before, after *catalog.Policy // before is nil for a new policy

	// The policy may enter at these objects, and at those in these indexes.
	objects []catalog.ID
	indexes []record.Prefix[catalog.ID]
}

// suppose returns nil if the caller may neither read the policy nor create one.
func (l *lake) suppose(ctx context.Context, in SimulatePolicyChangeInput) (*supposition, error) {
	stored, err := loaders.Named(ctx, l.view, record.Policies, in.Name)
	if err != nil {
		return nil, err
	}
	s := &supposition{lake: l, records: loaders.Supposition{}}
	switch {
	case l.policy(stored) != nil:
		s.before, s.after = stored, new(*stored)
	case !l.subject.OnNew(authz.Policy).May(authz.Create):
		return nil, nil
	case in.Content == nil:
		return nil, catalog.Errorf(catalog.NotFound, "policy %q does not exist, or you may not see it; give content to simulate a new one", in.Name)
	default:
		s.after = &catalog.Policy{
			ID: unstored, Definition: catalog.Definition{Name: in.Name, Enabled: true}, Version: 1,
			Owner: l.subject.Principals[0], Audit: catalog.Audit{Creator: l.subject.Name, CreateTime: l.service.Now()},
		}
	}
	if err := s.redefine(ctx, in); err != nil {
		return nil, err
	}
	return s, cmp.Or(s.attach(ctx, in.AttachTo, in.DetachFrom), s.attachToTags(ctx, in.AttachToTags, in.DetachFromTags))
}

func (s *supposition) redefine(ctx context.Context, in SimulatePolicyChangeInput) error {
	next := s.after
	if in.Content != nil {
		if err := enforce.Check(in.Content); err != nil {
			return err
		}
		next.Content = *in.Content
	}
	next.Enabled, next.Global, next.Priority = *cmp.Or(in.Enabled, &next.Enabled), *cmp.Or(in.Global, &next.Global), *cmp.Or(in.Priority, &next.Priority)
	if err := cmp.Or(next.CheckGlobal(), cmp.Or(s.before, next).CheckSuccessor(&next.Definition)); err != nil {
		return err
	}
	global, err := s.lake.view.Global(ctx)
	s.records.SupposeGlobal(withOrWithout(global, next.ID, next.Global))
	if loaders.Suppose(s.records, record.Policies.Key(next.ID), next); in.Delete {
		loaders.Suppose(s.records, record.Policies.Key(next.ID), nil)
	}
	return err
}

func (s *supposition) attach(ctx context.Context, to, from []catalog.Ref) error {
	refs := slices.Concat(to, from)
	err, paths := catalog.CheckBatch("objects", len(refs)), make([]catalog.Path, len(refs))
	for i := 0; err == nil && i < len(refs); i++ {
		if paths[i], err = refs[i].Path(); err == nil {
			err = paths[i].CheckCarrier()
		}
	}
	if err != nil {
		return err
	}
	objects, err := s.lake.objectsByPath(ctx, paths)
	for i, o := range objects {
		attaches := i < len(to)
		switch {
		case o == nil || !o.Registered():
			return catalog.Errorf(catalog.NotFound, "%s is not registered, or you may not see it", paths[i])
		case attaches:
			s.objects = append(s.objects, o.node.ID())
		case slices.Contains(s.objects, o.node.ID()):
			return catalog.Errorf(catalog.BadInput, "%s is both in attachTo and in detachFrom; name it in one list", paths[i])
		}
		object := *o.node.Object
		object.Policies = withOrWithout(object.Policies, s.after.ID, attaches)
		loaders.Suppose(s.records, record.Object(object.Place()), &object)
	}
	return err
}

func (s *supposition) attachToTags(ctx context.Context, to, from []TagTargetInput) error {
	targets := slices.Concat(to, from)
	names := loaders.Each(targets, func(target TagTargetInput) string { return target.Tag })
	if err := cmp.Or(catalog.CheckBatch("tags", len(names)), catalog.CheckNames("tag", names)); err != nil {
		return err
	}
	tags, err := loaders.ByName(ctx, s.lake.view, record.Tags, names...)
	edited, added := map[catalog.ID]*catalog.Tag{}, map[catalog.Assignment]bool{}
	for i, tag := range tags {
		if s.lake.tag(tag) == nil {
			return catalog.Errorf(catalog.NotFound, "tag %q does not exist, or you may not see it", names[i])
		}
		value, err := catalog.NewTagValue(targets[i].Value)
		attaches, target := i < len(to), catalog.Assignment{Tag: tag.ID, Value: value}
		switch {
		case err != nil:
			return err
		case attaches:
			added[target], s.indexes = true, append(s.indexes, record.Tagged(tag.ID))
		case added[target]:
			return catalog.Errorf(catalog.BadInput, "tag %q is both in attachToTags and in detachFromTags; name it in one list", names[i])
		}
		next := *cmp.Or(edited[tag.ID], tag)
		next.Attachments = withOrWithout(next.Attachments, catalog.TagAttachment{Policy: s.after.ID, Value: value}, attaches)
		edited[tag.ID] = &next
		loaders.Suppose(s.records, record.Tags.Key(tag.ID), &next)
	}
	return err
}

// withOrWithout returns a copy of a list that has an item once, or not at all.
func withOrWithout[T comparable](list []T, item T, with bool) []T {
	if list = slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item }); with {
		return append(list, item)
	}
	return list
}

// focus confines a walk to where the policy can enter, before or after.
func (s *supposition) focus(ctx context.Context) (*focus, error) {
	if s.after.Global || s.before != nil && s.before.Global {
		return nil, nil
	}
	return s.lake.focusOn(ctx, s.indexes, s.objects...)
}
