package access

import (
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A Subject is the user whom a decision is about, within one revision of a metalake. Privileges go by
// their roles and what they own. Policies go by their name, groups, roles and attributes.
type Subject struct {
	*rights.Subject
	forPolicies enforce.Subject
}

// NewSubject adds attributes to a user whose rights are resolved. Those that a token or an asker
// asserts win over the stored ones, and one without values counts as missing.
func NewSubject(user *rights.Subject, asserted catalog.Attributes) (*Subject, error) {
	attributes, err := catalog.ParseAttributes(user.Stored.Attributes)
	if err != nil {
		return nil, err
	}
	maps.Copy(attributes, asserted)
	maps.DeleteFunc(attributes, func(_ string, values []string) bool { return len(values) == 0 })

	groups := loaders.Each(user.Principals[1:], func(group catalog.Principal) string { return group.Name })
	roles := loaders.Each(user.Roles, func(role *catalog.Role) string { return role.Name })
	slices.Sort(roles)
	return &Subject{user, enforce.Subject{Name: user.Name, Groups: groups, Roles: roles, Attributes: attributes, AnyCase: user.AnyCase}}, nil
}

// NewMember returns a subject who stands for any member of a resolved user's groups, about whom nothing else is known.
func NewMember(groups *rights.Subject) (*Subject, error) {
	member, err := NewSubject(groups, nil)
	if err != nil {
		return nil, err
	}
	member.forPolicies.Name = "${user.name}"
	member.forPolicies.Anonymous = true
	return member, nil
}
