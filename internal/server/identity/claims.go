package identity

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A claimSet is the claims of a token, or an object nested in them.
type claimSet map[string]json.RawMessage

func (c claimSet) identity(config OIDCConfig) (catalog.Identity, error) {
	name, err := c.user(config.UserClaim)
	if err != nil {
		return catalog.Identity{}, err
	}
	groups, err := c.groups(config)
	if err != nil {
		return catalog.Identity{}, err
	}
	attributes, err := c.attributes(config.AttributeClaims)
	if err != nil {
		return catalog.Identity{}, err
	}
	return catalog.Identity{Name: name, Groups: groups, Attributes: attributes}, nil
}

func (c claimSet) user(claim string) (string, error) {
	value, err := c.read(claim)
	if err != nil {
		return "", err
	}
	var name string
	if json.Unmarshal(value, &name) != nil {
		return "", refuse("has no string in the claim %q, which names the user; have the issuer add it, or choose another claim", claim)
	}
	// At many issuers, anyone can enter somebody else's address.
	verified, said := c["email_verified"]
	if claim == "email" && said && !isTrue(verified) {
		return "", refuse("names the user by an email address that is not verified; verify it with the issuer")
	}
	return name, nil
}

// groups fails rather than return too few, as a lost group can lose a DENY.
func (c claimSet) groups(config OIDCConfig) ([]string, error) {
	claim := config.GroupsClaim
	value, err := c.read(claim)
	switch {
	case err != nil:
		return nil, err
	case value == nil && claim == "groups" && isTrue(c["hasgroups"]):
		// This is Microsoft Entra ID's other mark for a list that did not fit.
		return nil, leftOut(claim)
	case value == nil && config.RequireGroups:
		return nil, refuse("has no claim %q, so a policy for one of the user's groups could be missed; have the issuer send it", claim)
	}
	groups, err := c.texts(claim)
	if config.StripGroupPath {
		for i, group := range groups {
			groups[i] = path.Base(group)
		}
	}
	return groups, err
}

// texts reads a claim that is a string or a list of them, and leaves out the empty ones.
func (c claimSet) texts(claim string) ([]string, error) {
	value, err := c.read(claim)
	if err != nil {
		return nil, err
	}
	var groups []string
	for _, item := range items(value) {
		var group string
		if isNull(item) || json.Unmarshal(item, &group) != nil {
			return nil, refuse(
				"has a claim %q that is neither a string nor a list of strings; choose the claim that lists the user's groups",
				claim)
		}
		if group != "" {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// attributes gives numbers and booleans as the token writes them.
func (c claimSet) attributes(claims []string) (catalog.Attributes, error) {
	var attributes catalog.Attributes
	for _, claim := range claims {
		value, err := c.read(claim)
		if err != nil {
			return nil, err
		}
		if value == nil {
			continue
		}
		list := items(value)
		texts := make([]string, len(list))
		for i, item := range list {
			if isNull(item) || item[0] == '{' || item[0] == '[' {
				return nil, refuse(
					"has a claim %q that is neither a plain value nor a list of them; name a member of it with a dotted path",
					claim)
			}
			if json.Unmarshal(item, &texts[i]) != nil {
				texts[i] = string(item)
			}
		}
		if attributes == nil {
			attributes = catalog.Attributes{}
		}
		attributes[claim] = texts
	}
	return attributes, nil
}

// read returns nil for a claim that is absent or null.
func (c claimSet) read(claim string) (json.RawMessage, error) {
	var elsewhere claimSet
	if names, ok := c["_claim_names"]; ok && json.Unmarshal(names, &elsewhere) != nil {
		return nil, refuse("has a claim _claim_names that is not an object")
	}
	for name := range elsewhere {
		if claim == name || strings.HasPrefix(claim, name+".") {
			return nil, leftOut(claim)
		}
	}
	value, ok := c.find(claim)
	if !ok {
		return nil, refuse("has something other than an object on the path to the claim %q; correct the path", claim)
	}
	return value, nil
}

// find prefers the longest key at each level, as keys may hold dots themselves.
// It is not ok when the path runs into something that has no members.
func (c claimSet) find(path string) (value json.RawMessage, ok bool) {
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '.') {
		value, found := c[path[:end]]
		if !found || isNull(value) {
			continue
		}
		if end == len(path) {
			return value, true
		}
		var inner claimSet
		if json.Unmarshal(value, &inner) != nil {
			return nil, false
		}
		nested, ok := inner.find(path[end+1:])
		if nested != nil || !ok {
			return nested, ok
		}
	}
	return nil, true
}

// items takes a single value as a list of one.
func items(value json.RawMessage) []json.RawMessage {
	var list []json.RawMessage
	if value != nil && json.Unmarshal(value, &list) != nil {
		return []json.RawMessage{value}
	}
	return list
}

func isNull(value json.RawMessage) bool { return string(value) == "null" }

// isTrue allows for the issuers that quote their booleans.
func isTrue(value json.RawMessage) bool { return string(value) == "true" || string(value) == `"true"` }

func leftOut(claim string) error {
	return refuse("marks the claim %q as left out, as issuers do when it is too long; "+
		"have the issuer send only the values that this application needs", claim)
}
