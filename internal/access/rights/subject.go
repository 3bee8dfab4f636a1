// Package rights gathers the facts that authz decides on: it resolves a user's
// groups, roles, inherited grants and ownership at one revision. Reads and writes
// both ask it, which is why they give the same answer.
package rights

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A Subject is a user within one revision of a metalake, with their groups and roles resolved.
// Its methods return the user's Rights on one thing each. They cannot fail; see [loaders.Grants.On].
type Subject struct {
	Name       string
	Metalake   *catalog.Metalake
	Principals []catalog.Principal // the user, and each group: asserted, stored and public
	Stored     *catalog.User
	Roles      []*catalog.Role // by id
	Grants     *loaders.Grants // of all the roles
	Expiries   []time.Time     // at which one of their memberships will end, in order
	AnyCase    bool            // roles and audiences name them in any letter case

	authorizer *authz.Authorizer
	admin      bool
	top        authz.Facts // on the metalake, as they pass to what lies in it
}

// Through returns the subject for use in another request at the same revision.
func (s *Subject) Through(ctx context.Context, view *loaders.View) *Subject {
	grants := s.Grants.Through(ctx, view)
	if grants == s.Grants {
		return s
	}
	bound := *s
	bound.Grants = grants
	return &bound
}

// descend adds what the subject is granted on a securable, and the standing that owning it gives.
func (s *Subject) descend(
	facts authz.Facts, kind catalog.SecurableType, id catalog.ID, owner catalog.Principal, owning authz.Standing,
) authz.Facts {
	allowed, denied := s.Grants.On(kind, id)
	facts.Allowed |= allowed
	facts.Denied |= denied
	if s.Is(owner) {
		facts.Standing |= owning
	}
	return facts
}

// Is reports whether a principal is the user, or one of their groups.
func (s *Subject) Is(principal catalog.Principal) bool {
	if principal.Type != catalog.GroupPrincipal {
		return principal == s.Principals[0]
	}
	byName := func(group catalog.Principal, name string) int { return cmp.Compare(group.Name, name) }
	_, found := slices.BinarySearchFunc(s.Principals[1:], principal.Name, byName)
	return found
}

// Holds reports whether the user has a role.
func (s *Subject) Holds(role catalog.ID) bool {
	_, found := slices.BinarySearchFunc(s.Roles, role, func(held *catalog.Role, id catalog.ID) int { return cmp.Compare(held.ID, id) })
	return found
}

func (s *Subject) on(kind authz.Kind, facts authz.Facts) Rights {
	return Rights{authorizer: s.authorizer, kind: kind, facts: facts}
}

// OnMetalake returns the subject's rights on the metalake itself.
func (s *Subject) OnMetalake() Rights {
	facts := s.top
	if len(s.Roles) > 0 {
		facts.Standing |= authz.Member
	}
	if s.admin {
		facts.Standing |= authz.Admin
	}
	return s.on(authz.Metalake, facts)
}

// OnNew returns the subject's rights on a tag, a role or a plain policy that does not exist yet.
func (s *Subject) OnNew(kind authz.Kind) Rights { return s.on(kind, withEnforcing(s.top, false)) }

// OnNewPolicy returns the subject's rights on a policy that does not exist yet.
func (s *Subject) OnNewPolicy(definition *catalog.Definition) Rights {
	return s.on(authz.Policy, withEnforcing(s.top, definition.Enforcing()))
}

func withEnforcing(facts authz.Facts, enforcing bool) authz.Facts {
	if enforcing {
		facts.Standing |= authz.Enforcing
	} else {
		facts.Standing |= authz.Plain
	}
	return facts
}

// OnObject returns the subject's rights on an object, registered or not.
func (s *Subject) OnObject(node *catalog.Node) Rights {
	node = node.Judged()
	facts := s.objectFacts(node)
	if node.Type == catalog.Function && node.Registered() {
		allowed, _ := s.Grants.On(catalog.SecurableType(node.Type), node.ID())
		if slices.Contains(allowed.List(), "EXECUTE_FUNCTION") {
			facts.Standing |= authz.Grantee
		}
	}
	return s.on(authz.KindOf(node.Type), facts)
}

// OnProtection returns the subject's rights on the protection that hangs on an object's name.
func (s *Subject) OnProtection(node *catalog.Node) Rights {
	facts := s.objectFacts(node.Judged())
	if s.top.Held()&enforcePolicy != 0 {
		facts.Standing |= authz.Enforcer
	}
	return s.on(authz.Protection, facts)
}

// OnRegistry returns the subject's rights on the registry's record of an object, when they mean to do an operation to it.
func (s *Subject) OnRegistry(node *catalog.Node, operation authz.Action) Rights {
	onObject := s.OnObject(node)
	facts := onObject.facts
	if onObject.May(operation) {
		facts.Standing |= authz.Permitted
	}
	if s.OnMetalake().May(authz.Sync) {
		facts.Standing |= authz.Registrar
	}
	if !node.Mirrored() && !node.InSystemSchema() {
		facts.Standing |= authz.Unmirrored
	}
	if node.Type != catalog.Catalog {
		facts.Standing |= authz.InCatalog
	}
	return s.on(authz.Registry, facts)
}

// Below returns the subject's rights on any object of the type below a container
// that has no grant or owner of its own on the way. nil stands for the metalake.
func (s *Subject) Below(container *catalog.Node, objectType catalog.ObjectType) Rights {
	return s.on(authz.KindOf(objectType), s.objectFacts(container))
}

func (s *Subject) objectFacts(node *catalog.Node) authz.Facts {
	facts := s.top
	for ; node != nil; node = node.Parent {
		if node.Object == nil {
			continue
		}
		owning := authz.OwnsTarget
		switch node.Type {
		case catalog.Catalog:
			owning = authz.OwnsCatalog
		case catalog.Schema:
			owning = authz.OwnsSchema
		}
		facts = s.descend(facts, catalog.SecurableType(node.Type), node.Object.ID, node.Object.Owner, owning)
		// A partition has the denials of its table, and nothing else of it.
		for _, table := range node.PartitionOf {
			facts.Denied |= s.objectFacts(table).Denied
		}
	}
	return facts
}

// OnPolicy returns the subject's rights on a policy.
func (s *Subject) OnPolicy(policy *catalog.Policy) Rights {
	facts := s.descend(s.top, catalog.PolicySecurable, policy.ID, policy.Owner, authz.OwnsTarget)
	return s.on(authz.Policy, withEnforcing(facts, policy.Enforcing()))
}

// Reads reports whether the subject may read a policy.
func (s *Subject) Reads(policy *catalog.Policy) bool { return s.OnPolicy(policy).Visible() }

// OnTag returns the subject's rights on a tag that may be enforcing, for all that they know.
func (s *Subject) OnTag(tag *catalog.Tag) Rights {
	return s.on(authz.Tag, s.descend(s.top, catalog.TagSecurable, tag.ID, tag.Owner, authz.OwnsTarget))
}

// OnTagToChange is OnTag for ALTER and APPLY, which depend on whether the tag carries an enforcing policy.
func (s *Subject) OnTagToChange(tag *catalog.Tag, enforcing bool) Rights {
	return s.on(authz.Tag, withEnforcing(s.OnTag(tag).facts, enforcing))
}

// OnRole returns the subject's rights on a role.
func (s *Subject) OnRole(role *catalog.Role) Rights {
	facts := s.descend(s.top, catalog.RoleSecurable, role.ID, role.Owner, authz.OwnsTarget)
	if s.Holds(role.ID) {
		facts.Standing |= authz.Member
	}
	return s.on(authz.Role, facts)
}

// OnUser returns the subject's rights on what is stored about a user.
func (s *Subject) OnUser(name string) Rights {
	facts := s.top
	if name == s.Name {
		facts.Standing |= authz.Self
	}
	return s.on(authz.User, facts)
}

// Privileges returns those that the subject holds on the metalake; all, for its owner.
func (s *Subject) Privileges() catalog.PrivilegeSet {
	if s.top.Standing&authz.OwnsMetalake != 0 {
		return catalog.AllPrivileges
	}
	return s.top.Held()
}
