package schema

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// A Prefix goes before the name of every type and root field of Precept's, so that they cannot clash with those of
// another subgraph. With Governance, Policy is GovernancePolicy and Query.policy is Query.governancePolicy.
// The empty prefix changes nothing.
type Prefix string

var validPrefix = regexp.MustCompile(`^([A-Z][A-Za-z0-9_]{0,39})?$`)

// Check refuses a prefix that does not make valid names.
func (p Prefix) Check() error {
	if !validPrefix.MatchString(string(p)) {
		return fmt.Errorf("%.80q is no prefix; give a capital letter and up to 39 more letters, digits or underscores, such as Governance", string(p))
	}
	return nil
}

// IsRoot reports whether a type is one at which operations start.
func IsRoot(typename string) bool {
	return typename == "Query" || typename == "Mutation" || typename == "Subscription"
}

// isShared reports whether a name is GraphQL's or federation's, and so the same in every subgraph.
func isShared(name string) bool {
	return strings.HasPrefix(name, "_") || IsRoot(name) || slices.Contains([]string{"String", "Int", "Float", "Boolean", "ID"}, name)
}

// Type returns the name under which a type is served.
func (p Prefix) Type(name string) string {
	if p == "" || isShared(name) {
		return name
	}
	return string(p) + name
}

// PlainType undoes [Prefix.Type].
func (p Prefix) PlainType(name string) string {
	if isShared(name) {
		return name
	}
	return strings.TrimPrefix(name, string(p))
}

// RootField returns the name under which a query, a mutation or a subscription is served.
func (p Prefix) RootField(name string) string {
	if p == "" || isShared(name) {
		return name
	}
	return lowerFirst(string(p)) + strings.ToUpper(name[:1]) + name[1:]
}

// PlainRootField undoes [Prefix.RootField].
func (p Prefix) PlainRootField(name string) string {
	if isShared(name) {
		return name
	}
	return lowerFirst(name[len(p):])
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// Apply renames everything in a document.
func (p Prefix) Apply(document *ast.SchemaDocument) {
	for _, definition := range slices.Concat(document.Definitions, document.Extensions) {
		definition.Name = p.Type(definition.Name)
		p.applyToNames(definition.Interfaces)
		p.applyToNames(definition.Types)
		for _, field := range definition.Fields {
			if IsRoot(definition.Name) {
				field.Name = p.RootField(field.Name)
			}
			RenameType(field.Type, p.Type)
			for _, argument := range field.Arguments {
				RenameType(argument.Type, p.Type)
			}
		}
	}
}

func (p Prefix) applyToNames(names []string) {
	for i, name := range names {
		names[i] = p.Type(name)
	}
}

// RenameType changes the name inside a type, which may be a list.
func RenameType(of *ast.Type, rename func(string) string) {
	for of.Elem != nil {
		of = of.Elem
	}
	of.NamedType = rename(of.NamedType)
}
