// Package foreign turns other systems' policy files into the entries of a bundle. It refuses
// by name what it cannot carry over faithfully, and never drops a restriction in silence.
package foreign

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// Options are what a file cannot say itself.
type Options struct {
	Catalog string // the bare name of the catalog that a Ranger export is about

	CloseUntranslatable bool // a mask of Ranger's that cannot be carried over becomes NULLIFY, and a filter gives no rows
	Grants              bool // Ranger's access policies become roles
}

// A Conversion is what became of one document. Warnings tell of what was skipped, or means something
// a little different here. Problems are what could not be carried over without loosening a restriction
// or guessing.
type Conversion struct {
	Policies []Policy
	Roles    []Role
	Warnings []document.Remark
	Problems []document.Remark // with any, nothing may be applied
}

// A Policy is a converted one, with the line at which its source starts. The tags that it is
// attached to are to be created where they are missing.
type Policy struct {
	*bundle.Policy
	Line int
}

// A Role is a converted one, with the line at which its source starts.
type Role struct {
	*bundle.Role
	Line int
}

// Convert converts a document, and reports false if it is in none of the foreign formats.
func Convert(root *document.Value, options Options) (*Conversion, bool) {
	c := &converter{options: options, spellings: map[string]spelling{}, policyLines: map[string]int{}}
	switch {
	case root == nil:
		return nil, false
	case isGravitinoAnswer(root):
		c.gravitinoAnswer(root)
	case isRangerExport(root):
		c.rangerExport(root)
	case formatOf(root) != unknownFormat:
		c.policies([]*document.Value{root})
	case slices.ContainsFunc(root.Items, func(item *document.Value) bool { return formatOf(item) != unknownFormat }):
		c.policies(root.Items)
	default:
		return nil, false
	}
	return &Conversion{c.converted, c.roles, byLine(c.warnings), byLine(c.problems)}, true
}

// A format is that of one policy.
type format int

const (
	unknownFormat format = iota
	gravitinoFormat
	rowSecurityFormat
	rangerFormat
)

// formatOf goes by keys that neither a bundle nor its entries have.
func formatOf(v *document.Value) format {
	policyType := v.Get("policyType")
	hasContent := v.Get("content") != nil
	switch {
	case v.Get("policies") != nil:
		return unknownFormat
	case hasContent && policyType != nil:
		return gravitinoFormat
	case hasContent:
		return unknownFormat
	case v.Get("resources") != nil && v.Get("name") != nil, policyType != nil && policyType.Kind == document.Number:
		return rangerFormat
	case v.Get("scopeType") != nil,
		policyType != nil && (v.Get("rules") != nil || strings.EqualFold(policyType.Text, string(catalog.AccessControl))):
		return rowSecurityFormat
	case policyType != nil:
		return gravitinoFormat
	}
	return unknownFormat
}

// A converter holds what one document has come to so far.
type converter struct {
	report
	options     Options
	converted   []Policy
	roles       []Role
	policyLines map[string]int      // by folded name
	spellings   map[string]spelling // by kind and folded name
}

// A spelling is how a name was first written.
type spelling struct {
	name string
	line int
}

func (c *converter) policies(values []*document.Value) {
	var fromRanger []*document.Value
	for _, v := range values {
		switch formatOf(v) {
		case gravitinoFormat:
			definition, warnings, problems := GravitinoDefinition(v)
			c.warnings = append(c.warnings, warnings...)
			c.problems = append(c.problems, problems...)
			c.add(&bundle.Policy{Definition: definition}, v.Line)
		case rowSecurityFormat:
			c.rowSecurity(v)
		case rangerFormat:
			fromRanger = append(fromRanger, v)
		case unknownFormat:
			c.open(v, "the entry", "").refuse("", "this entry is not a policy of Gravitino or Ranger, nor a row-level-security document; "+
				"give it a policyType")
		}
	}
	c.rangerPolicies(fromRanger, nil)
}

func (c *converter) add(policy *bundle.Policy, line int) {
	key := catalog.Fold(policy.Name)
	first, taken := c.policyLines[key]
	if taken && key != "" {
		c.problems = append(c.problems, remark(line, "policy %.300q: the policy on line %d has this name too, letter case aside; "+
			"rename one", policy.Name, first))
		return
	}
	c.policyLines[key] = line
	c.converted = append(c.converted, Policy{policy, line})
}

// refuseCaseClash refuses a name that the other system tells from an earlier one, while here they would be one.
func (c *converter) refuseCaseClash(in *mapping, key, kind, name string) {
	id := kind + " " + catalog.Fold(name)
	first, known := c.spellings[id]
	switch {
	case !known:
		c.spellings[id] = spelling{name, in.line(key)}
	case first.name != name:
		in.refuse(key, "the %s %.300q and %.300q on line %d would become one, as letter case does not count here; rename one",
			kind, name, first.name, first.line)
	}
}

// unattached returns a policy whose lists are set, so that applying it also removes attachments.
func unattached(definition catalog.Definition) *bundle.Policy {
	return &bundle.Policy{Definition: definition, AttachedObjects: []bundle.Object{}, AttachedTags: []bundle.TagTarget{}}
}

// distinct drops the texts whose key an earlier one has.
func distinct(texts []string, key func(string) string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[key(text)]
		seen[key(text)] = true
		return repeated
	})
}
