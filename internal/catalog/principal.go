package catalog

import "strings"

// PublicGroup is the group that everyone is in.
const PublicGroup = "public"

// A PrincipalType says whether a principal is a user or a group.
type PrincipalType string

// The types of principal.
const (
	UserPrincipal  PrincipalType = "USER"
	GroupPrincipal PrincipalType = "GROUP"
)

// A Principal owns things and is a member of roles. Its name matches exactly.
type Principal struct {
	Type PrincipalType `json:"type"`
	Name string        `json:"name"`
}

// Check refuses a principal whose name cannot be stored.
func (p Principal) Check() error {
	return CheckName(strings.ToLower(string(p.Type)), p.Name)
}

// Attributes describe a user. A single value is a list of one.
type Attributes map[string][]string

// An Identity is a user as a token, or an engine, asserts them.
type Identity struct {
	Name       string
	Groups     []string
	Attributes Attributes
}

// A Caller is the authenticated sender of a request.
type Caller struct {
	Identity
	IsServiceAdmin bool
}

// Principal returns the user as an owner or a member.
func (i Identity) Principal() Principal { return Principal{UserPrincipal, i.Name} }
