package catalog

import "iter"

// A Role is the record of a role. Its grants and members are records of their own.
type Role struct {
	ID      ID        `json:"id"`
	Name    string    `json:"name"`
	Comment *string   `json:"comment,omitempty"`
	Owner   Principal `json:"owner"`
	Audit   Audit     `json:"audit"`
}

// An Effect says whether a grant gives a privilege or withholds it.
type Effect string

// The effects of a grant.
const (
	Allow Effect = "ALLOW"
	Deny  Effect = "DENY"
)

// A Grant is all that one role is allowed and denied on one securable. No privilege is both.
type Grant struct {
	Role    ID            `json:"role"`
	On      ID            `json:"on"`
	Type    SecurableType `json:"type"`
	Allowed PrivilegeSet  `json:"allowed,omitempty"`
	Denied  PrivilegeSet  `json:"denied,omitempty"`
}

// Revoke removes the privileges, whatever their effect.
func (g *Grant) Revoke(privileges PrivilegeSet) {
	g.Allowed &^= privileges
	g.Denied &^= privileges
}

// Set gives the privileges this effect.
func (g *Grant) Set(privileges PrivilegeSet, effect Effect) {
	g.Revoke(privileges)
	if effect == Allow {
		g.Allowed |= privileges
	} else {
		g.Denied |= privileges
	}
}

// All yields each privilege of the grant with its effect.
func (g *Grant) All() iter.Seq2[Privilege, Effect] {
	return func(yield func(Privilege, Effect) bool) {
		for _, privilege := range g.Allowed.List() {
			if !yield(privilege, Allow) {
				return
			}
		}
		for _, privilege := range g.Denied.List() {
			if !yield(privilege, Deny) {
				return
			}
		}
	}
}
