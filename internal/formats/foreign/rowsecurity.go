package foreign

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// classificationTag is the tag whose values stand for classifications.
const classificationTag = "classification"

var (
	modes     = map[string]catalog.EnforcementMode{"HARD_ENFORCE": catalog.HardEnforce, "MONITOR": catalog.Monitor}
	operators = map[string]catalog.Operator{"EQUALS": catalog.Equals, "CONTAINS": catalog.Contains, "REGEX": catalog.Regex}
	actions   = map[string]catalog.ActionType{
		"BLOCK": catalog.BlockAction, "MASK": catalog.MaskAction, "LOG": catalog.LogAction,
		"ALERT": catalog.AlertAction, "NOTIFY": catalog.NotifyAction,
	}
	// scopes gives the type of the objects that a scope lists, if it lists objects.
	scopes = map[string]catalog.ObjectType{
		"TABLE": catalog.Table, "SCHEMA": catalog.Schema, "DATABASE": catalog.Catalog, "TAG": "", "CLASSIFICATION": "", "GLOBAL": "",
	}

	// placeholder matches just one, so that no name can end it early and go on as SQL.
	placeholder = regexp.MustCompile(`^\$\{user\.[^{}$'"\r\n]+\}$`)
)

func placeholderFor(attribute string) string { return "${user." + attribute + "}" }

func (c *converter) rowSecurity(v *document.Value) {
	m, name := c.openPolicy(v)
	choice(m, "policyType", m.required("policyType"), map[string]bool{string(catalog.AccessControl): true})
	content := &catalog.AccessControlContent{
		EnforcementMode:    choice(m, "enforcementMode", cmp.Or(m.text("enforcementMode"), string(catalog.HardEnforce)), modes),
		Requirements:       []*catalog.AccessRequirement{},
		RowFilters:         []*catalog.AccessFilter{},
		EnforcementActions: []*catalog.EnforcementAction{},
	}
	policy := unattached(catalog.Definition{
		Name: name, Comment: m.optional("description"), Enabled: m.flag("enabled", true), Priority: m.integer("priority", 0),
		Content: catalog.PolicyContent{AccessControl: content},
	})
	attachToScope(m, policy)
	m.need("rules")
	for i, rule := range inOrder(m.children("rules")) {
		addRule(rule, i+1, content)
	}
	for _, action := range inOrder(m.children("enforcementActions")) {
		content.EnforcementActions = append(content.EnforcementActions, enforcementAction(action))
	}
	m.ignore("id", "version", "createdAt", "createdBy", "updatedAt", "updatedBy")
	m.close()
	c.add(policy, v.Line)
}

// inOrder sorts by the key order. Those without one come last, as written.
func inOrder(list []*mapping) []*mapping {
	orders := make(map[*mapping]int, len(list))
	for _, m := range list {
		orders[m] = m.integer("order", math.MaxInt32)
	}
	slices.SortStableFunc(list, func(a, b *mapping) int { return cmp.Compare(orders[a], orders[b]) })
	return list
}

func attachToScope(m *mapping, policy *bundle.Policy) {
	written := m.required("scopeType")
	scope := strings.ToUpper(written)
	objectType := choice(m, "scopeType", written, scopes)
	entities := m.texts("scopeEntities")
	switch {
	case scope == "GLOBAL":
		policy.Global = true
		if len(entities) > 0 {
			m.refuse("scopeEntities", "a GLOBAL policy takes no scopeEntities; remove them, or choose their scopeType")
		}
	case len(entities) == 0:
		m.refuse("scopeEntities", "scopeEntities names nothing, so the policy would never apply; list what it is for")
	case scope == "TAG":
		for _, tag := range distinct(entities, catalog.Fold) {
			policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: tag})
		}
	case scope == "CLASSIFICATION":
		for _, value := range distinct(entities, strings.Clone) {
			policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: classificationTag, Value: &value})
		}
	case objectType != "":
		for _, fullName := range distinct(entities, catalog.Fold) {
			if _, err := (catalog.Ref{Type: objectType, FullName: fullName}).Path(); err != nil {
				m.refuse("scopeEntities", "scopeEntities of a %s scope are full names: %v", scope, err)
			}
			policy.AttachedObjects = append(policy.AttachedObjects, bundle.Object{Type: objectType, FullName: fullName})
		}
	}
}

func addRule(rule *mapping, position int, content *catalog.AccessControlContent) {
	name := cmp.Or(rule.text("name"), fmt.Sprintf("rule %d", position))
	enabled := rule.flag("enabled", true)
	rule.prefix += fmt.Sprintf("rule %.80q: ", name)
	m := rule.child("parameters")
	// The parameters of an unknown type of rule would only repeat its problem.
	if choice(rule, "ruleType", cmp.Or(rule.text("ruleType"), "ATTRIBUTE_MATCH"), map[string]bool{"ATTRIBUTE_MATCH": true}) {
		p := readParameters(m)
		switch {
		case p.expression != nil:
			filter := &catalog.AccessFilter{Name: name, Enabled: enabled, When: p.test(), Expression: p.givenFilter()}
			content.RowFilters = append(content.RowFilters, filter)
		case p.column != nil || p.fromUser():
			filter := &catalog.AccessFilter{Name: name, Enabled: enabled, When: p.test(), Expression: p.columnFilter()}
			content.RowFilters = append(content.RowFilters, filter)
		case p.test() != nil:
			content.Requirements = append(content.Requirements, &catalog.AccessRequirement{Name: name, Enabled: enabled, Test: *p.test()})
		default:
			m.refuse("", "it needs an attribute with a value, a column or a filterExpression")
		}
	}
	rule.ignore("id")
	rule.skip("description")
	rule.close()
}

// parameters are those of a rule.
type parameters struct {
	in                                   *mapping
	attribute, value, column, expression *string
	operator                             catalog.Operator
}

func readParameters(m *mapping) parameters {
	p := parameters{
		in: m, attribute: m.optional("attribute"), column: m.optional("column"), expression: m.optional("filterExpression"),
		operator: choice(m, "operator", cmp.Or(m.text("operator"), "equals"), operators),
	}
	v := m.value.Get("value")
	if m.has("value") && (v.Kind == document.Number || v.Kind == document.Bool) {
		p.value = new(v.Text)
	} else {
		p.value = m.optional("value")
	}
	if p.value != nil && !p.fromUser() && strings.Contains(*p.value, "${") {
		m.refuse("value", "the value %.200q has no counterpart here; give plain text, or one whole placeholder such as ${user.region}",
			*p.value)
	}
	m.close()
	return p
}

func (p parameters) fromUser() bool { return p.value != nil && placeholder.MatchString(*p.value) }

// test returns nil unless an attribute is compared with a literal value.
func (p parameters) test() *catalog.SubjectTest {
	if p.attribute == nil || p.value == nil || p.fromUser() {
		return nil
	}
	return &catalog.SubjectTest{Attribute: p.attribute, Operator: p.operator, Value: p.value}
}

// givenFilter returns the filterExpression, and accounts for the parameters beside it.
func (p parameters) givenFilter() string {
	switch {
	case p.fromUser():
		if !strings.Contains(*p.expression, *p.value) {
			p.in.warn("value", "the filterExpression applies to every user, and does not use the value %.200q", *p.value)
		}
	case p.attribute == nil && p.value != nil:
		p.in.refuse("value", "the value is compared with nothing; give an attribute, or remove it")
	case p.attribute != nil && p.value == nil && !strings.Contains(*p.expression, placeholderFor(*p.attribute)):
		p.in.refuse("attribute", "the attribute %.80q is compared with nothing; give a value, or use it in the filterExpression",
			*p.attribute)
	}
	if p.column != nil {
		p.in.warn("column", "column is skipped, as the filterExpression says which rows pass")
	}
	return *p.expression
}

// columnFilter returns the predicate that a column holds the value, by default the user's attribute.
func (p parameters) columnFilter() string {
	if p.operator != catalog.Equals && p.operator != "" {
		p.in.refuse("operator", "a column can only be compared with equals; write the comparison for %s as a filterExpression",
			strings.ToLower(string(p.operator)))
	}
	column := cmp.Or(p.column, p.attribute)
	var value string
	switch {
	case column == nil, p.attribute == nil && p.value == nil:
		p.in.refuse("", "attribute is missing")
		return ""
	case p.fromUser():
		value = *p.value
	case p.value != nil:
		value = "'" + strings.ReplaceAll(*p.value, "'", "''") + "'"
	default:
		value = placeholderFor(*p.attribute)
		if !placeholder.MatchString(value) {
			p.in.refuse("attribute", "the attribute %.80q cannot be a placeholder; use a name without quotes, braces and $", *p.attribute)
		}
	}
	if err := catalog.CheckName("column", *column); err != nil {
		p.in.refuse("column", "%v", err)
	}
	return sql.Quote(*column) + " IN (" + value + ")"
}

func enforcementAction(m *mapping) *catalog.EnforcementAction {
	action := &catalog.EnforcementAction{ActionType: choice(m, "actionType", m.required("actionType"), actions)}
	given := m.child("parameters")
	switch {
	case action.ActionType == catalog.BlockAction, action.ActionType == catalog.NotifyAction:
		action.Message = given.optional("message")
	case action.ActionType == catalog.MaskAction && given.has("columns"):
		action.Columns = given.texts("columns")
	}
	for _, key := range given.unasked() {
		given.warn(key, "the action parameter %.80q has no use here, and is skipped", key)
	}
	m.ignore("id")
	m.close()
	return action
}
