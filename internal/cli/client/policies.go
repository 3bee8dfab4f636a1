package client

import (
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// An EffectivePolicy is a policy that reaches an object. Its JSON is what `precept policies --json` prints.
type EffectivePolicy struct {
	Name      string          `json:"name"`
	Type      string          `json:"policyType"`
	Enabled   bool            `json:"enabled"`
	Priority  int             `json:"priority"`
	Inherited bool            `json:"inherited"`
	Sources   []PolicySource  `json:"sources"` // nearest first
	Rules     json.RawMessage `json:"rules"`   // as the server wrote them
}

// A PolicySource is one way by which a policy arrives. It lacks an object or tag that the caller may not see.
type PolicySource struct {
	Kind   string       `json:"kind"` // OBJECT, TAG or GLOBAL
	Object *catalog.Ref `json:"object,omitempty"`
	Tag    *Named       `json:"tag,omitempty"`
}

// Named is something of which only the name was asked for.
type Named struct {
	Name string `json:"name"`
}

const effectivePoliciesQuery = `query EffectivePolicies($metalake: String!, $type: MetadataObjectType!, $fullName: String!) {
  metadataObject(metalake: $metalake, type: $type, fullName: $fullName) {
    registered
    effectivePolicies {
      name
      inherited
      sources { kind object { type fullName } tag { name } }
      policy { policyType enabled priority content { rules } }
    }
  }
}`

// EffectivePolicies returns the policies that reach an object and that the caller may read, nearest
// first, and whether the object is registered.
func (c *Client) EffectivePolicies(
	ctx context.Context, metalake string, ref catalog.Ref,
) (_ []EffectivePolicy, registered bool, _ error) {
	var data struct {
		MetadataObject *struct {
			Registered        bool
			EffectivePolicies []struct {
				Name      string
				Inherited bool
				Sources   []PolicySource
				Policy    struct {
					PolicyType string
					Enabled    bool
					Priority   int
					Content    struct{ Rules json.RawMessage }
				}
			}
		}
	}
	variables := map[string]string{"metalake": metalake, "type": string(ref.Type), "fullName": ref.FullName}
	if err := c.Do(ctx, effectivePoliciesQuery, variables, &data); err != nil {
		return nil, false, err
	}
	if data.MetadataObject == nil {
		return nil, false, c.errorf(catalog.NotFound, "the metalake %q has no %s %s that you may see; "+
			"check the name and --metalake, or ask its owner for access",
			metalake, ref.Type.Noun(), ref.FullName)
	}
	policies := make([]EffectivePolicy, len(data.MetadataObject.EffectivePolicies))
	for i, got := range data.MetadataObject.EffectivePolicies {
		policies[i] = EffectivePolicy{
			Name:      got.Name,
			Type:      got.Policy.PolicyType,
			Enabled:   got.Policy.Enabled,
			Priority:  got.Policy.Priority,
			Inherited: got.Inherited,
			Sources:   got.Sources,
			Rules:     got.Policy.Content.Rules,
		}
	}
	return policies, data.MetadataObject.Registered, nil
}

var yesOrNo = map[bool]string{true: "yes", false: "no"}

// WritePolicies writes an aligned table for a terminal: a heading, and a line for each policy.
func WritePolicies(w io.Writer, policies []EffectivePolicy) error {
	rows := [][]string{{"NAME", "TYPE", "ENABLED", "PRIORITY", "INHERITED", "FROM"}}
	for _, policy := range policies {
		sources := make([]string, len(policy.Sources))
		for i, source := range policy.Sources {
			sources[i] = source.describe()
		}
		rows = append(rows, []string{
			policy.Name, policy.Type, yesOrNo[policy.Enabled], strconv.Itoa(policy.Priority), yesOrNo[policy.Inherited], strings.Join(sources, ", "),
		})
	}
	return writeTable(w, rows)
}

func (s PolicySource) describe() string {
	text := strings.ToLower(s.Kind)
	if s.Tag != nil {
		text += " " + s.Tag.Name
	}
	if s.Object == nil {
		return text
	}
	object := s.Object.Type.Noun() + " " + s.Object.FullName
	if s.Kind == "OBJECT" {
		return object
	}
	return text + " on " + object
}
