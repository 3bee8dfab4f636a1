package rights

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Purview is what the lists of a bundle are about: what its author may see, within its scope if it has one.
// An export gives just that, and applying a list replaces just that, so nobody removes what they did not know of.
type Purview struct {
	Subject *Subject
	Scope   *catalog.Node // a catalog or schema, or nil
}

// PurviewOf takes the name of a scope, or nil.
func PurviewOf(ctx context.Context, view *loaders.View, subject *Subject, scope *catalog.Ref) (Purview, error) {
	if scope == nil {
		return Purview{Subject: subject}, nil
	}
	path, err := scope.Path()
	if err != nil {
		return Purview{}, catalog.At(err, "scope")
	}
	if !path.Type.IsContainer() {
		return Purview{}, catalog.Errorf(catalog.BadInput, "the scope is %s, but must be a catalog or a schema", path)
	}
	nodes, err := view.Resolve(ctx, []catalog.Path{path})
	if err != nil {
		return Purview{}, err
	}
	if !nodes[0].Registered() || !subject.OnObject(nodes[0]).Visible() {
		return Purview{}, catalog.Errorf(catalog.NotFound, "the scope, %s, does not exist, or you may not see it", path)
	}
	return Purview{Subject: subject, Scope: nodes[0]}, nil
}

// IsWhole reports whether nothing is left out.
func (p Purview) IsWhole() bool { return p.Scope == nil && p.Subject.OnMetalake().May(authz.Audit) }

// InScope reports whether an object lies in the scope, if there is one.
func (p Purview) InScope(node *catalog.Node) bool { return p.Scope == nil || node.Within(p.Scope.ID()) }

// Holds reports whether what an object carries is in the purview.
func (p Purview) Holds(node *catalog.Node) bool {
	return p.InScope(node) && p.Subject.OnObject(node).Visible()
}

// Grants returns those of a role's grants that are in the purview. Whoever governs an object knows the grants on it, even of a hidden role.
func (p Purview) Grants(ctx context.Context, view *loaders.View, role *catalog.Role, grants []loaders.NamedGrant) ([]loaders.NamedGrant, error) {
	if p.IsWhole() {
		return grants, nil
	}
	seesRole := p.Subject.OnRole(role).Visible()
	on, err := p.RightsOn(ctx, view, grants)
	return slices.DeleteFunc(slices.Clone(grants), func(grant loaders.NamedGrant) bool {
		r, inScope := on[grant.On]
		return !inScope || !r.May(authz.ReadGrants) && !r.May(authz.Govern) && (!seesRole || !r.Visible())
	}), err
}

// RightsOn returns the subject's rights on what some grants are on, by id. It leaves out what is gone, or outside the scope.
func (p Purview) RightsOn(ctx context.Context, view *loaders.View, grants []loaders.NamedGrant) (map[catalog.ID]Rights, error) {
	var objectIDs []catalog.ID
	ids := map[catalog.SecurableType][]catalog.ID{}
	for _, grant := range grants {
		_, isObject := grant.Type.ObjectType()
		if isObject {
			objectIDs = append(objectIDs, grant.On)
		} else {
			ids[grant.Type] = append(ids[grant.Type], grant.On)
		}
	}
	on := map[catalog.ID]Rights{}
	nodes, err := view.Nodes(ctx, objectIDs)
	for _, node := range nodes {
		if node != nil && p.InScope(node) {
			on[node.ID()] = p.Subject.OnObject(node)
		}
	}
	if err != nil || p.Scope != nil {
		return on, err
	}

	on[view.ID] = p.Subject.OnMetalake()
	policies, err := loaders.ByID(ctx, view, record.Policies, ids[catalog.PolicySecurable])
	if err != nil {
		return nil, err
	}
	for _, policy := range policies {
		if policy != nil {
			on[policy.ID] = p.Subject.OnPolicy(policy)
		}
	}
	tags, err := loaders.ByID(ctx, view, record.Tags, ids[catalog.TagSecurable])
	for _, tag := range tags {
		if tag != nil {
			on[tag.ID] = p.Subject.OnTag(tag)
		}
	}
	return on, err
}
