package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// PolicyBundle returns the tags, policies and roles that the caller may read, sorted so that equal states give equal text.
// With a scope it has only what is attached, assigned or granted there.
func (m *Metalake) PolicyBundle(ctx context.Context, scope *catalog.Ref, asOf *time.Time) (catalog.JSON, error) {
	l, err := m.lake.at(ctx, asOf)
	if err != nil {
		return "", err
	}
	view := l.view
	purview, err := rights.PurviewOf(ctx, view, l.subject, scope)
	if err != nil {
		return "", err
	}
	tags, err := loaders.All(ctx, view, record.Tags)
	if err != nil {
		return "", err
	}
	tags = slices.DeleteFunc(tags, func(tag *catalog.Tag) bool { return l.tag(tag) == nil })
	policies, err := loaders.All(ctx, view, record.Policies)
	if err != nil {
		return "", err
	}
	policies = slices.DeleteFunc(policies, func(policy *catalog.Policy) bool { return !l.subject.Reads(policy) })
	roles, err := exportRoles(ctx, view, purview)
	if err != nil {
		return "", err
	}
	exported := &bundle.Bundle{Version: bundle.Version, Tags: []*bundle.Tag{}, Policies: []*bundle.Policy{}, Roles: roles}
	tagByID := map[catalog.ID]*bundle.Tag{}
	policyByID := map[catalog.ID]*bundle.Policy{}
	for _, policy := range policies {
		entry := &bundle.Policy{
			Definition:      policy.Definition,
			Owner:           &policy.Owner,
			AttachedObjects: []bundle.Object{},
			AttachedTags:    []bundle.TagTarget{},
		}
		exported.Policies = append(exported.Policies, entry)
		policyByID[policy.ID] = entry
	}
	for _, tag := range tags {
		entry := &bundle.Tag{Name: tag.Name, Comment: tag.Comment, Owner: &tag.Owner, AttachedObjects: []bundle.Assignment{}}
		exported.Tags = append(exported.Tags, entry)
		tagByID[tag.ID] = entry
		byValue := func(a, b catalog.TagAttachment) int { return cmp.Compare(a.Value, b.Value) }
		for _, attachment := range slices.SortedFunc(slices.Values(tag.Attachments), byValue) {
			if policy := policyByID[attachment.Policy]; policy != nil {
				policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: tag.Name, Value: attachment.Value.Text()})
			}
		}
	}
	carriers, err := loadCarriers(ctx, view, purview, slices.Collect(maps.Keys(policyByID)), slices.Collect(maps.Keys(tagByID)))
	if err != nil {
		return "", err
	}
	for _, c := range carriers {
		for _, id := range c.policies {
			if policy := policyByID[id]; policy != nil {
				policy.AttachedObjects = append(policy.AttachedObjects, c.Object)
			}
		}
		for _, assignment := range c.tags {
			if tag := tagByID[assignment.Tag]; tag != nil {
				tag.AttachedObjects = append(tag.AttachedObjects, bundle.Assignment{Object: c.Object, Value: assignment.Value.Text()})
			}
		}
	}
	if scope != nil {
		narrowToScope(exported)
	}
	return exported.JSON()
}

// narrowToScope leaves what is used in the scope, and of that only what a bundle with a scope may say.
func narrowToScope(exported *bundle.Bundle) {
	exported.Tags = slices.DeleteFunc(exported.Tags, func(tag *bundle.Tag) bool { return len(tag.AttachedObjects) == 0 })
	exported.Policies = slices.DeleteFunc(exported.Policies, func(policy *bundle.Policy) bool { return len(policy.AttachedObjects) == 0 })
	exported.Roles = slices.DeleteFunc(exported.Roles, func(role *bundle.Role) bool { return len(role.Grants) == 0 })
	for _, policy := range exported.Policies {
		policy.AttachedTags = nil
	}
}

// A carrier is what an export needs of an object or column, which is far less than its record.
type carrier struct {
	bundle.Object
	foldedName string
	policies   []catalog.ID
	tags       []catalog.Assignment
}

// exportedBytes is about what one attachment or assignment takes on its way to the text of a bundle.
const exportedBytes = 640

// loadCarriers returns the carriers of some policies and tags, by folded name and then by type.
func loadCarriers(ctx context.Context, view *loaders.View, purview rights.Purview, policies, tags []catalog.ID) ([]carrier, error) {
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	ids, err := view.CarrierIDs(scratch, policies, tags)
	if err != nil {
		return nil, err
	}
	var carriers []carrier
	for some := range slices.Chunk(ids, catalog.MaxBatch) {
		forget()
		nodes, err := view.Nodes(scratch, some)
		if err != nil {
			return nil, err
		}
		links := 0
		for _, node := range present(keep(nodes, purview.Holds)) {
			name := node.Path().FullName()
			carriers = append(carriers, carrier{bundle.Object{Type: node.Type, FullName: name}, catalog.Fold(name), node.Attached(), node.Assignments()})
			links += len(node.Attached()) + len(node.Assignments())
		}
		if err := memory.Charge(ctx, links*exportedBytes); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(carriers, func(a, b carrier) int {
		return cmp.Or(cmp.Compare(a.foldedName, b.foldedName), cmp.Compare(a.Type, b.Type))
	})
	return carriers, nil
}
