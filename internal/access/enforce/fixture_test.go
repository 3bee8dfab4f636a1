package enforce_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// A world is what every test starts from. The user ana reads all of Lake.Sales.Orders, whose columns
// are id (bigint), Email (text) and born (date). Nothing has a tag until a policy's route needs one.
type world struct {
	enforce.Request
	scope *catalog.Scope
}

func newWorld(t testing.TB, policies ...policy) *world {
	t.Helper()
	var root *catalog.Node
	lake := root.Child(&catalog.Object{ID: "lake", Type: catalog.Catalog, Name: "Lake"})
	sales := lake.Child(&catalog.Object{ID: "sales", Type: catalog.Schema, Name: "Sales"})
	orders := sales.Child(&catalog.Object{ID: "orders", Type: catalog.Table, Name: "Orders"})
	columns := []*catalog.ColumnDef{
		{Name: "id", DataType: new("bigint")},
		{Name: "Email", DataType: new("text")},
		{Name: "born", DataType: new("date")},
	}
	ana := &enforce.Subject{
		Name:       "ana",
		Groups:     []string{"analysts", catalog.PublicGroup},
		Roles:      []string{"Reader"},
		Attributes: catalog.Attributes{"dept": {"sales"}, "region": {"EU", "US"}, "nickname": {`o'\`}},
	}
	w := &world{
		scope: &catalog.Scope{Policies: map[catalog.ID]*catalog.Policy{}, Tags: map[catalog.ID]*catalog.Tag{}},
		Request: enforce.Request{
			Subject: ana, Operation: authz.Read, Object: orders, Columns: columns, Registered: columns,
			Context: enforce.Context{}, Now: time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC), Dialect: sql.PostgreSQL,
		},
	}
	for _, p := range policies {
		if err := p.Normalize(); err != nil {
			t.Fatalf("policy %q: %v", p.Name, err)
		}
		id := catalog.ID(p.Name)
		w.scope.Policies[id] = &catalog.Policy{ID: id, Definition: p.Definition}
		for _, reach := range p.routes {
			reach(w, id)
		}
	}
	return w
}

func (w *world) evaluate() *enforce.Decision { return enforce.Evaluate(w.scope, &w.Request) }

// tag adds a tag that carries one policy, and returns an assignment of it.
func (w *world) tag(attachment catalog.TagAttachment) catalog.Assignment {
	id := catalog.ID(fmt.Sprint("tag", len(w.scope.Tags)))
	w.scope.Tags[id] = &catalog.Tag{ID: id, Attachments: []catalog.TagAttachment{attachment}}
	return catalog.Assignment{Tag: id}
}

// A route is a way by which a policy reaches the table or its columns.
type route func(w *world, policy catalog.ID)

var (
	attachedToCatalog = attachedAtLevel(0)
	attachedToTable   = attachedAtLevel(2)
	tagOnCatalog      = tagAtLevel(0)
	tagOnSchema       = tagAtLevel(1)
	tagOnTable        = tagAtLevel(2)
	tagOnEmail        = tagOnColumns("Email")
	tagOnEveryColumn  = tagOnColumns("id", "Email", "born")
)

func global(w *world, policy catalog.ID) { w.scope.Global = append(w.scope.Global, policy) }

func nowhere(*world, catalog.ID) {}

func attachedAtLevel(level int) route {
	return func(w *world, policy catalog.ID) {
		object := w.Object.Lineage()[level].Object
		object.Policies = append(object.Policies, policy)
	}
}

func tagAtLevel(level int) route {
	return func(w *world, policy catalog.ID) {
		object := w.Object.Lineage()[level].Object
		object.Tags = append(object.Tags, w.tag(catalog.TagAttachment{Policy: policy}))
	}
}

func tagOnColumns(names ...string) route {
	return func(w *world, policy catalog.ID) {
		assignment := w.tag(catalog.TagAttachment{Policy: policy})
		for _, column := range w.Registered {
			if slices.Contains(names, column.Name) {
				column.Tags = append(column.Tags, assignment)
			}
		}
	}
}

// tagWithValues gives id, Email and born the same tag with these values. The policy is attached for the value "secret".
func tagWithValues(values ...catalog.TagValue) route {
	return func(w *world, policy catalog.ID) {
		assignment := w.tag(catalog.TagAttachment{Policy: policy, Value: "secret"})
		for i, column := range w.Registered {
			assignment.Value = values[i]
			column.Tags = append(column.Tags, assignment)
		}
	}
}

// A policy is enabled and attached to the table, unless its methods say otherwise.
type policy struct {
	catalog.Definition
	routes []route
}

func newPolicy(name string, content catalog.PolicyContent) policy {
	return policy{catalog.Definition{Name: name, Enabled: true, Content: content}, []route{attachedToTable}}
}

func filter(name string, rules ...*catalog.RowFilterRule) policy {
	return newPolicy(name, catalog.PolicyContent{RowFilter: &catalog.RowFilterContent{Filters: rules}})
}

// mask is for the column Email, unless columns gives it other patterns.
func mask(name string, rules ...*catalog.ColumnMaskRule) policy {
	content := &catalog.ColumnMaskContent{Columns: []string{"email"}, Masks: rules}
	return newPolicy(name, catalog.PolicyContent{ColumnMask: content})
}

func (p policy) via(routes ...route) policy {
	p.routes = routes
	return p
}

func (p policy) priority(priority int) policy {
	p.Priority = priority
	return p
}

func (p policy) disabled() policy {
	p.Enabled = false
	return p
}

func (p policy) columns(patterns ...string) policy {
	p.Content.ColumnMask.Columns = patterns
	return p
}

func (p policy) tables(schema, table string) policy {
	if content := p.Content.RowFilter; content != nil {
		content.Schemas = []string{schema}
		content.Tables = []string{table}
		return p
	}
	p.Content.ColumnMask.Schemas = []string{schema}
	p.Content.ColumnMask.Tables = []string{table}
	return p
}

var (
	ana      = catalog.Audience{Users: []string{"ana"}}
	bob      = catalog.Audience{Users: []string{"bob"}}
	everyone = catalog.Audience{Groups: []string{catalog.PublicGroup}}
)

// inDoubt is a condition that compiles and cannot be evaluated.
const inDoubt = "context.absent"

func when(audience catalog.Audience, condition string) catalog.Audience {
	audience.Condition = &condition
	return audience
}

func rows(audience catalog.Audience, expression string) *catalog.RowFilterRule {
	return &catalog.RowFilterRule{Audience: audience, Expression: &expression}
}

func allRows(audience catalog.Audience) *catalog.RowFilterRule {
	return &catalog.RowFilterRule{Audience: audience}
}

func sees(audience catalog.Audience, maskType catalog.MaskType) *catalog.ColumnMaskRule {
	return &catalog.ColumnMaskRule{Audience: audience, MaskType: maskType}
}

func seesCustom(audience catalog.Audience, expression string) *catalog.ColumnMaskRule {
	return &catalog.ColumnMaskRule{Audience: audience, MaskType: catalog.CustomMask, Expression: &expression}
}

// A clause is a part of an ACCESS_CONTROL policy.
type clause func(*catalog.AccessControlContent)

func control(name string, clauses ...clause) policy {
	content := &catalog.AccessControlContent{}
	for _, add := range clauses {
		add(content)
	}
	return newPolicy(name, catalog.PolicyContent{AccessControl: content})
}

func condition(text string) *catalog.SubjectTest { return &catalog.SubjectTest{Condition: &text} }

func attribute(name string, operator catalog.Operator, value string) *catalog.SubjectTest {
	return &catalog.SubjectTest{Attribute: &name, Operator: operator, Value: &value}
}

func requires(test *catalog.SubjectTest) clause {
	return func(c *catalog.AccessControlContent) {
		name := fmt.Sprint("r", len(c.Requirements)+1)
		c.Requirements = append(c.Requirements, &catalog.AccessRequirement{Name: name, Enabled: true, Test: *test})
	}
}

func restricts(test *catalog.SubjectTest, expression string) clause {
	return func(c *catalog.AccessControlContent) {
		name := fmt.Sprint("f", len(c.RowFilters)+1)
		c.RowFilters = append(c.RowFilters, &catalog.AccessFilter{Name: name, Enabled: true, When: test, Expression: expression})
	}
}

func maxRows(limit int) clause {
	return func(c *catalog.AccessControlContent) { c.MaxRows = &limit }
}

func does(action catalog.ActionType, columns ...string) clause {
	return func(c *catalog.AccessControlContent) {
		c.EnforcementActions = append(c.EnforcementActions, &catalog.EnforcementAction{ActionType: action, Columns: columns})
	}
}

func says(action catalog.ActionType, message string) clause {
	return func(c *catalog.AccessControlContent) {
		c.EnforcementActions = append(c.EnforcementActions, &catalog.EnforcementAction{ActionType: action, Message: &message})
	}
}

func monitored(c *catalog.AccessControlContent) { c.EnforcementMode = catalog.Monitor }

func operation(action authz.Action) func(*world) {
	return func(w *world) { w.Operation = action }
}

// touching names the columns of the request. One that is not registered has no type.
func touching(names ...string) func(*world) {
	return func(w *world) {
		w.Columns = []*catalog.ColumnDef{}
		for _, name := range names {
			column := &catalog.ColumnDef{Name: name}
			if i := slices.IndexFunc(w.Registered, func(c *catalog.ColumnDef) bool { return c.Name == name }); i >= 0 {
				column = w.Registered[i]
			}
			w.Columns = append(w.Columns, column)
		}
	}
}

func unknownColumns(w *world) {
	w.Columns = nil
	w.Registered = nil
}

// An answer is a decision in a form that a table can spell out. The zero value allows everything.
type answer struct {
	Denial     string
	Filter     string
	Masks      []string // "column: TYPE by policy", and a custom mask's expression
	MaxRows    *int
	Notices    []string
	Violations []string
	Logged     []string
	Alert      bool
}

func (w *world) answer(t *testing.T) answer {
	t.Helper()
	d := w.evaluate()
	got := answer{Filter: d.RowFilter, MaxRows: d.MaxRows, Notices: d.Notices, Violations: d.Violations, Alert: d.Alert}
	if d.Denial != nil {
		got.Denial = d.Denial.Explain(func(*catalog.Policy) bool { return true })
	}
	for _, logged := range d.Logged {
		got.Logged = append(got.Logged, logged.Name)
	}
	for m := range d.Masks() {
		text := fmt.Sprintf("%s: %s by %s", m.Column, m.Type, m.Policy.Name)
		if m.Type == catalog.CustomMask {
			text += ": " + m.Expression
		} else {
			equal(t, m.Expression, w.builtInMask(m.Type, m.Column))
		}
		got.Masks = append(got.Masks, text)
	}
	return got
}

func (w *world) builtInMask(maskType catalog.MaskType, name string) string {
	column := w.Columns[slices.IndexFunc(w.Columns, func(c *catalog.ColumnDef) bool { return c.Name == name })]
	dataType := ""
	if column.DataType != nil {
		dataType = *column.DataType
	}
	expression, _ := sql.Mask(w.Dialect, maskType, name, dataType)
	return expression
}

// An example is some policies, perhaps a change to the request, and the whole answer.
type example struct {
	policies []policy
	change   func(*world)
	want     answer
}

func given(policies ...policy) []policy { return policies }

func run(t *testing.T, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, e.policies...)
			if e.change != nil {
				e.change(w)
			}
			equal(t, w.answer(t), e.want)
		})
	}
}

func equal[V any](t *testing.T, got, want V) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("-want +got:\n%s", difference)
	}
}
