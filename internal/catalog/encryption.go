package catalog

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Encryption is the type of a policy that says with which keys new Iceberg tables must be encrypted.
const Encryption PolicyType = "SYSTEM_ICEBERG_ENCRYPTION"

// An EncryptionEnforcement is what happens to a table that does not comply.
type EncryptionEnforcement string

// The enforcements.
const (
	Report     EncryptionEnforcement = "REPORT"
	DenyCreate EncryptionEnforcement = "DENY_CREATE"
)

// A KmsKey names a key in a key management service.
type KmsKey struct {
	KeyID    string `json:"keyId"`
	Provider string `json:"provider"`
}

var providerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]*$`)

// Check refuses what cannot name a key. It passes nil.
func (k *KmsKey) Check() error {
	switch {
	case k == nil:
		return nil
	case !providerName.MatchString(k.Provider):
		return Errorf(BadInput, "the key provider %.80q needs letters, digits, underscores and hyphens only, as in aws-kms", k.Provider)
	case k.KeyID == "" || strings.TrimSpace(k.KeyID) != k.KeyID:
		return Errorf(BadInput, "the keyId %.200q is empty, or starts or ends with a space", k.KeyID)
	}
	return nil
}

func (k KmsKey) String() string { return fmt.Sprintf("key %.200q of %.80s", k.KeyID, k.Provider) }

// EncryptionContent is the content of an Encryption policy. Once normalized, it lacks no member.
type EncryptionContent struct {
	AllowedKeys []KmsKey              `json:"allowedKeys"`
	Enforcement EncryptionEnforcement `json:"enforcement"`
	Required    *bool                 `json:"required"`
}

// PolicyType returns Encryption.
func (c *EncryptionContent) PolicyType() PolicyType { return Encryption }

// SupportedObjectTypes returns the types at or above a table.
func (c *EncryptionContent) SupportedObjectTypes() []ObjectType { return tableTypes }

// Rules returns the content itself.
func (c *EncryptionContent) Rules() JSON { return mustEncode(c) }

// Properties returns none.
func (c *EncryptionContent) Properties() JSON { return EmptyObject }

func (c *EncryptionContent) normalize() error {
	c.Required = cmp.Or(c.Required, new(true))
	c.Enforcement = cmp.Or(c.Enforcement, Report)
	c.AllowedKeys = orEmpty(c.AllowedKeys)
	if *c.Required && len(c.AllowedKeys) == 0 {
		return Errorf(BadInput, "encryption is required, but allowedKeys is empty; name at least one key")
	}
	seen := map[KmsKey]bool{}
	for _, key := range c.AllowedKeys {
		if err := key.Check(); err != nil {
			return err
		}
		if seen[key] {
			return Errorf(BadInput, "allowedKeys has the %s twice", key)
		}
		seen[key] = true
	}
	return nil
}

// An EncryptionVerdict says whether a table may be created.
type EncryptionVerdict struct {
	Allowed, Compliant bool
	Reason             *string // why it does not comply
	Policy             *Policy // the one that decided, if one did
}

// CheckEncryption judges a new table, whose key may be nil. The reason names only policies that are readable.
func (s *Scope) CheckEncryption(table *Node, key *KmsKey, readable func(*Policy) bool) EncryptionVerdict {
	policies := s.EncryptionPolicies(table)
	names := make([]string, len(policies))
	for i, policy := range policies {
		names[i] = "an encryption policy"
		if readable(policy) {
			names[i] = fmt.Sprintf("policy %q", policy.Name)
		}
	}
	switch {
	case len(policies) == 0:
		return EncryptionVerdict{Allowed: true, Compliant: true}
	case len(policies) > 1:
		all := strings.Join(names, " and ")
		reason := fmt.Sprintf("%s is reached by %s, but only one may apply; detach or disable the others", table, all)
		return EncryptionVerdict{Reason: &reason}
	}
	content := policies[0].Content.IcebergEncryption
	verdict := EncryptionVerdict{Allowed: content.Enforcement == Report, Policy: policies[0]}
	switch {
	case key == nil && *content.Required:
		verdict.Reason = new(fmt.Sprintf("%s has no key, but %s requires one", table, names[0]))
	case key != nil && !slices.Contains(content.AllowedKeys, *key):
		verdict.Reason = new(fmt.Sprintf("%s has the %s, which %s does not allow", table, key, names[0]))
	default:
		verdict.Allowed = true
		verdict.Compliant = true
	}
	return verdict
}

// EncryptionPolicies returns the enabled ones that reach a node, nearest first.
func (s *Scope) EncryptionPolicies(node *Node) []*Policy {
	var policies []*Policy
	for _, effective := range s.Effective(node) {
		if effective.Policy.Enabled && effective.Policy.PolicyType() == Encryption {
			policies = append(policies, effective.Policy)
		}
	}
	return policies
}
