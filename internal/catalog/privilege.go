package catalog

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// A Privilege is a right that a role can be allowed or denied.
type Privilege string

// A SecurableType is a kind of thing that has an owner: an object type, or one of those below.
type SecurableType string

// The securables that are not objects.
const (
	MetalakeSecurable SecurableType = "METALAKE"
	PolicySecurable   SecurableType = "POLICY"
	TagSecurable      SecurableType = "TAG"
	RoleSecurable     SecurableType = "ROLE"
)

// A Securable names something that has an owner.
type Securable struct {
	Type SecurableType `json:"type"`
	Name string        `json:"name"`
}

// ObjectType returns the type of object that t stands for, if it stands for one.
func (t SecurableType) ObjectType() (ObjectType, bool) {
	return ObjectType(t), ObjectType(t).Namespace() != ""
}

const containers = "CATALOG SCHEMA"

// privilegeRows gives every privilege, and where besides the metalake it can be granted.
var privilegeRows = []struct {
	privilege Privilege
	alsoOn    string
}{
	{"CREATE_POLICY", ""},
	{"APPLY_POLICY", "POLICY"},
	{"VIEW_POLICY", "POLICY"},
	{"ENFORCE_POLICY", containers},
	{"CREATE_TAG", ""},
	{"APPLY_TAG", "TAG"},
	{"VIEW_TAG", "TAG"},
	{"CREATE_ROLE", ""},
	{"MANAGE_GRANTS", containers + " TABLE VIEW FILESET TOPIC MODEL FUNCTION"},
	{"MANAGE_REGISTRY", "CATALOG"},
	{"VIEW_AUDIT", ""},
	{"EVALUATE_ACCESS", ""},
	{"IMPERSONATE_USER", ""},
	{"CREATE_CATALOG", ""},
	{"USE_CATALOG", "CATALOG"},
	{"CREATE_SCHEMA", containers},
	{"USE_SCHEMA", containers},
	{"CREATE_TABLE", containers},
	{"SELECT_TABLE", containers + " TABLE"},
	{"MODIFY_TABLE", containers + " TABLE"},
	{"MAINTAIN_TABLE", containers + " TABLE"},
	{"CREATE_VIEW", containers},
	{"SELECT_VIEW", containers + " VIEW"},
	{"ALTER_VIEW", containers + " VIEW"},
	{"CREATE_FILESET", containers},
	{"READ_FILESET", containers + " FILESET"},
	{"WRITE_FILESET", containers + " FILESET"},
	{"CREATE_TOPIC", containers},
	{"CONSUME_TOPIC", containers + " TOPIC"},
	{"PRODUCE_TOPIC", containers + " TOPIC"},
	{"REGISTER_MODEL", containers},
	{"USE_MODEL", containers + " MODEL"},
	{"LINK_MODEL_VERSION", containers + " MODEL"},
	{"REGISTER_FUNCTION", containers},
	{"EXECUTE_FUNCTION", containers + " FUNCTION"},
	{"MODIFY_FUNCTION", containers + " FUNCTION"},
}

// CheckGrantable refuses a privilege that means nothing on the type.
func (p Privilege) CheckGrantable(on SecurableType) error {
	for _, row := range privilegeRows {
		if row.privilege != p {
			continue
		}
		types := append([]string{string(MetalakeSecurable)}, strings.Fields(row.alsoOn)...)
		if !slices.Contains(types, string(on)) {
			return Errorf(BadInput, "%s cannot be granted on a %s; grant it on one of: %s", p, on, strings.Join(types, ", "))
		}
		return nil
	}
	return Errorf(BadInput, "%.40q is not a privilege", p)
}

// A PrivilegeSet is a set of privileges as bits. It is stored by name, so the bits can move.
type PrivilegeSet uint64

// AllPrivileges holds every privilege.
var AllPrivileges = PrivilegeSet(1)<<len(privilegeRows) - 1

// NewPrivilegeSet returns the set of these privileges.
func NewPrivilegeSet(privileges ...Privilege) (PrivilegeSet, error) {
	var set PrivilegeSet
next:
	for _, privilege := range privileges {
		for bit, row := range privilegeRows {
			if row.privilege == privilege {
				set |= 1 << bit
				continue next
			}
		}
		return 0, fmt.Errorf("%q is not a privilege", privilege)
	}
	return set, nil
}

// List returns the members of the set.
func (s PrivilegeSet) List() []Privilege {
	list := []Privilege{}
	for bit, row := range privilegeRows {
		if s&(1<<bit) != 0 {
			list = append(list, row.privilege)
		}
	}
	return list
}

// MarshalJSON writes the set as a list of names.
func (s PrivilegeSet) MarshalJSON() ([]byte, error) { return json.Marshal(s.List()) }

// UnmarshalJSON reads a list of names.
func (s *PrivilegeSet) UnmarshalJSON(text []byte) error {
	var list []Privilege
	if err := json.Unmarshal(text, &list); err != nil {
		return err
	}
	set, err := NewPrivilegeSet(list...)
	if err != nil {
		return err
	}
	*s = set
	return nil
}

// counterparts pairs the privileges on a table with those on a view.
var counterparts = map[Privilege]Privilege{
	"SELECT_TABLE": "SELECT_VIEW", "SELECT_VIEW": "SELECT_TABLE",
	"MODIFY_TABLE": "ALTER_VIEW", "ALTER_VIEW": "MODIFY_TABLE",
}

// On returns what the privileges on a table or a view come to on another, which may be of the other type.
func (s PrivilegeSet) On(other SecurableType) PrivilegeSet {
	var there []Privilege
	for _, privilege := range s.List() {
		if privilege.CheckGrantable(other) == nil {
			there = append(there, privilege)
		} else if counterparts[privilege] != "" {
			there = append(there, counterparts[privilege])
		}
	}
	set, _ := NewPrivilegeSet(there...) // they are all known
	return set
}
