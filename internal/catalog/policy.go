package catalog

import (
	"cmp"
	"encoding/base64"
	"strings"
	"time"
	"unicode/utf8"
)

// A Policy is a named set of rules in a metalake, as stored at its current version. Its content gives it its
// type, which never changes. Each earlier definition is kept as a [PolicyVersion].
//
// A policy does not list where it applies. Objects and tags list the policies that are attached to them, and a
// global one applies everywhere. [Scope.Effective] works out which of them reach an object.
type Policy struct {
	ID ID `json:"id"`
	Definition
	Version int       `json:"version"`
	Owner   Principal `json:"owner"`
	Audit   Audit     `json:"audit"`
}

// A Definition is the part of a policy that has versions.
type Definition struct {
	Name     string        `json:"name"`
	Comment  *string       `json:"comment,omitempty"`
	Enabled  bool          `json:"enabled"`
	Priority int           `json:"priority"`
	Global   bool          `json:"global"`
	Content  PolicyContent `json:"content"`
}

// A PolicyVersion is a definition that a policy had, and how it came to have it.
type PolicyVersion struct {
	Definition
	Version int       `json:"version"`
	Author  string    `json:"author"`
	Time    time.Time `json:"time"`
	Reason  *string   `json:"reason,omitempty"`
}

// PolicyType returns the type that the content gives the policy.
func (d *Definition) PolicyType() PolicyType { return d.Content.Body().PolicyType() }

// Enforcing reports whether the policy restricts access to data.
func (d *Definition) Enforcing() bool {
	_, enforcing := d.Content.Body().(EnforcingContent)
	return enforcing
}

// Normalize checks the definition, and fills in the defaults of its content.
func (d *Definition) Normalize() error {
	if err := d.CheckLabels(); err != nil {
		return err
	}
	if err := d.Content.Normalize(); err != nil {
		return err
	}
	return d.CheckGlobal()
}

// CheckLabels checks the name and the comment. Unlike Normalize, it leaves the content alone, which a cached policy may share.
func (d *Definition) CheckLabels() error {
	if err := CheckName("policy", d.Name); err != nil {
		return err
	}
	return CheckText("comment", d.Comment)
}

// CheckGlobal refuses a global policy of a type that cannot be.
func (d *Definition) CheckGlobal() error {
	if d.Global && !d.Enforcing() {
		return Errorf(BadInput, "a %s policy cannot be global; attach %q to each catalog instead", d.PolicyType(), d.Name)
	}
	return nil
}

// CheckSuccessor refuses a definition of another type.
func (d *Definition) CheckSuccessor(next *Definition) error {
	if next.PolicyType() != d.PolicyType() {
		return Errorf(BadInput, "policy %q is %s, and a policy's type never changes; create a new one for %s content",
			d.Name, d.PolicyType(), next.PolicyType())
	}
	return nil
}

// ComparePolicies orders policies from equally near sources: higher priority first, then by name.
func ComparePolicies(a, b *Policy) int {
	if a.Priority != b.Priority {
		return cmp.Compare(b.Priority, a.Priority)
	}
	return cmp.Compare(Fold(a.Name), Fold(b.Name))
}

// PolicyKey returns the id by which clients know a policy. It holds the metalake's
// name, which never changes, because an entity reference may bring nothing else.
func PolicyKey(metalake string, id ID) string {
	return base64.RawURLEncoding.EncodeToString([]byte(Fold(metalake))) + "." + string(id)
}

// ParsePolicyKey undoes PolicyKey.
func ParsePolicyKey(key string) (metalake string, id ID, ok bool) {
	encoded, rest, _ := strings.Cut(key, ".")
	name, err := base64.RawURLEncoding.DecodeString(encoded)
	ok = err == nil && len(name) > 0 && utf8.Valid(name) && CheckName("policy", rest) == nil
	return string(name), ID(rest), ok
}
