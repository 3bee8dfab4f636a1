package enforce

import (
	"slices"
	"sync"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A Request asks whether a subject may do an operation to an object, and on what terms. The object is
// never a column: a request about columns names their table, and lists them. It carries all that the
// evaluator needs beyond the policies, even the time, so the same request always gets the same decision.
type Request struct {
	Subject   *Subject
	Operation authz.Action
	Object    *catalog.Node

	Columns    []*catalog.ColumnDef // that the operation touches; nil if that is not known
	Registered []*catalog.ColumnDef // all that the object is known to have

	Context Context
	Now     time.Time
	Dialect sql.Dialect
	Guess   Guess
}

func (r *Request) readsRows() bool {
	return r.Operation == authz.Read && r.Object.Type.HasColumns()
}

// A Subject is the user whom a request is about, who need not be the caller. The evaluator looks
// nothing up, so the groups, roles and attributes must be complete.
type Subject struct {
	Name       string
	Groups     []string // with public
	Roles      []string
	Attributes catalog.Attributes // none is empty
	AnyCase    bool               // an audience names the user and their groups in any letter case

	// Anonymous says that the subject stands for any member of the groups, whose name and other groups are not known.
	Anonymous bool

	// These spare a user with many groups or roles a search for each rule.
	indexed             sync.Once
	groups, foldedRoles map[string]bool
}

// namedBy reports whether an audience names the user, one of their roles, or one of their groups other than public.
func (s *Subject) namedBy(audience *catalog.Audience) bool {
	isUser := func(user string) bool { return !s.Anonymous && s.compared(user) == s.compared(s.Name) }
	return slices.ContainsFunc(audience.Users, isUser) ||
		slices.ContainsFunc(audience.Groups, s.inNamedGroup) ||
		slices.ContainsFunc(audience.Roles, s.hasRole)
}

func (s *Subject) compared(name string) string {
	if s.AnyCase {
		return catalog.Fold(name)
	}
	return name
}

func (s *Subject) inNamedGroup(group string) bool {
	if group == catalog.PublicGroup {
		return false
	}
	s.indexed.Do(s.index)
	return s.groups[s.compared(group)]
}

func (s *Subject) hasRole(role string) bool {
	s.indexed.Do(s.index)
	return s.foldedRoles[catalog.Fold(role)]
}

func (s *Subject) index() {
	s.groups = make(map[string]bool, len(s.Groups))
	for _, group := range s.Groups {
		s.groups[s.compared(group)] = true
	}
	s.foldedRoles = make(map[string]bool, len(s.Roles))
	for _, role := range s.Roles {
		s.foldedRoles[catalog.Fold(role)] = true
	}
}

// placeholderValues returns what ${user.NAME} stands for.
func (s *Subject) placeholderValues(name string) []string {
	switch name {
	case "name":
		return []string{s.Name}
	case "groups":
		return s.Groups
	case "roles":
		return s.Roles
	}
	return s.Attributes[name]
}
