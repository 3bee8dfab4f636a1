package gravitino

import (
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// An answer is the body of any success. A list that is empty is written, and one that is nil is not.
type answer struct {
	Code     int       `json:"code"` // always 0
	Names    []string  `json:"names,omitzero"`
	Policies []*policy `json:"policies,omitzero"`
	Policy   *policy   `json:"policy,omitzero"`
	Objects  []object  `json:"metadataObjects,omitzero"`
	Dropped  *bool     `json:"dropped,omitzero"`

	Tags         []*tag        `json:"tags,omitzero"`
	Tag          *tag          `json:"tag,omitzero"`
	Associations []association `json:"associations,omitzero"`
	Selector     *selector     `json:"selector,omitzero"`

	Version  *versionInfo `json:"version,omitzero"`
	Metalake *entity      `json:"metalake,omitzero"`
	Catalog  *entity      `json:"catalog,omitzero"`
	Schema   *entity      `json:"schema,omitzero"`
	Table    *entity      `json:"table,omitzero"`
	Topic    *entity      `json:"topic,omitzero"`
	Model    *entity      `json:"model,omitzero"`
}

type policy struct {
	Name       string  `json:"name"`
	Comment    *string `json:"comment,omitzero"`
	PolicyType string  `json:"policyType"`
	Enabled    bool    `json:"enabled"`
	Content    content `json:"content"`
	Inherited  *bool   `json:"inherited,omitzero"`
	Audit      audit   `json:"audit"`
}

// content has the members of whichever part is not nil.
type content struct {
	*custom
	*catalog.CompactionContent
	*encryption
}

type custom struct {
	CustomRules          catalog.JSON `json:"customRules"`
	Properties           catalog.JSON `json:"properties"`
	SupportedObjectTypes []string     `json:"supportedObjectTypes"`
}

type encryption struct {
	SchemaVersion int              `json:"schemaVersion"`
	Required      bool             `json:"required"`
	AllowedKeys   []catalog.KmsKey `json:"allowedKeys"`
	Enforcement   string           `json:"enforcement"`
}

type object struct {
	Type     string `json:"type"`
	FullName string `json:"fullName"`
}

func listOf(policies []*policy, details bool) *answer {
	if details {
		return &answer{Policies: policies}
	}
	return &answer{Names: each(policies, func(p *policy) string { return p.Name })}
}

func policyOf(p *query.Policy) *policy {
	return &policy{
		Name: p.Name, Comment: p.Comment, PolicyType: strings.ToLower(string(p.PolicyType())),
		Enabled: p.Enabled, Content: contentOf(p.Content()), Audit: auditOf(p.Audit),
	}
}

func effectivePolicyOf(e *query.EffectivePolicy) *policy {
	p := policyOf(e.Policy())
	p.Inherited = e.Inherited()
	return p
}

func contentOf(body catalog.Content) (c content) {
	switch body := body.(type) {
	case *catalog.CustomContent:
		c.custom = &custom{
			CustomRules:          body.Rules(),
			Properties:           body.Properties(),
			SupportedObjectTypes: each(body.Types, catalog.ObjectType.Noun),
		}
	case *catalog.CompactionContent:
		c.CompactionContent = body
	case *catalog.EncryptionContent:
		c.encryption = &encryption{
			SchemaVersion: 1,
			Required:      *body.Required,
			AllowedKeys:   body.AllowedKeys,
			Enforcement:   strings.ReplaceAll(strings.ToLower(string(body.Enforcement)), "_", "-"),
		}
	}
	return c
}

func objectOf(o *query.Object) object { return object{o.Type().Noun(), o.FullName()} }

// each converts a list, and never returns nil.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

type audit struct {
	Creator          string  `json:"creator"`
	CreateTime       string  `json:"createTime"`
	LastModifier     *string `json:"lastModifier,omitempty"`
	LastModifiedTime string  `json:"lastModifiedTime,omitempty"`
}

func auditOf(a catalog.Audit) audit {
	written := audit{Creator: a.Creator, CreateTime: catalog.FormatTime(a.CreateTime), LastModifier: a.LastModifier}
	if a.LastModifiedTime != nil {
		written.LastModifiedTime = catalog.FormatTime(*a.LastModifiedTime)
	}
	return written
}
