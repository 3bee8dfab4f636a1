// Package enforce is the one evaluator of row filters, masks and access control. It is a pure
// function of a scope and a question, and whatever it cannot work out, it closes.
//
// It starts where privileges end: ask it only about what those allow.
package enforce

import (
	"slices"
	"strings"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// NoRows is the filter that lets nothing through.
const NoRows = "FALSE"

// A Subject is the user whom a question is about.
type Subject struct {
	Name       string
	Groups     []string // with public
	Roles      []string
	Attributes catalog.Attributes // none is empty
}

// A Request asks whether a subject may do an operation to an object that is not a column, and on what terms.
type Request struct {
	Subject   *Subject
	Operation authz.Action
	Object    *catalog.Node

	Columns    []*catalog.ColumnDef // that the operation touches; nil if that is not known
	Registered []*catalog.ColumnDef // all that the object is known to have

	Context Context
	Now     time.Time
	Dialect sql.Dialect
}

// An evaluation is the state of answering one request.
type evaluation struct {
	*Request
	Decision
	scope    *catalog.Scope
	reaching []catalog.EffectivePolicy
	byTags   map[string][]catalog.EffectivePolicy // what reaches a column with these tags
	filters  []string
	overlays []overlay
	input    conditionInput
}

// Evaluate answers a request. The scope must cover the object and its tagged columns.
func Evaluate(scope *catalog.Scope, request *Request) *Decision {
	if request.Operation == authz.Describe || len(scope.Policies) == 0 {
		return &Decision{}
	}
	e := &evaluation{Request: request, scope: scope, reaching: scope.Effective(request.Object)}
	e.controlAccess()
	if e.readsRows() {
		e.filterRows()
		e.maskColumns()
	}
	if e.RowFilter = allOf(e.filters); e.Denial != nil {
		e.RowFilter, e.Masks, e.MaxRows = NoRows, nil, nil
	}
	return &e.Decision
}

func (e *evaluation) readsRows() bool { return e.Operation == authz.Read && e.Object.Type.HasColumns() }

// reachingColumn returns what reaches a column, and a key that is the same for columns with the same tags.
func (e *evaluation) reachingColumn(column *catalog.ColumnDef) (_ []catalog.EffectivePolicy, key string) {
	if len(column.Tags) == 0 {
		return e.reaching, ""
	}
	for _, assignment := range column.Tags {
		key += string(assignment.Tag) + "=" + string(assignment.Value) + "\n"
	}
	reaching, known := e.byTags[key]
	if !known {
		if reaching = e.scope.Effective(e.Object.ColumnChild(column)); e.byTags == nil {
			e.byTags = map[string][]catalog.EffectivePolicy{}
		}
		e.byTags[key] = reaching
	}
	return reaching, key
}

// expand fills in an expression's placeholders. It is not ok if the subject lacks an attribute for one.
func (e *evaluation) expand(expression, column string) (sqlText string, ok bool) {
	return sql.Expand(expression, e.Dialect, e.Subject.values, column)
}

func (s *Subject) values(name string) []string {
	switch name {
	case "name":
		return []string{s.Name}
	case "groups":
		return s.Groups
	case "roles":
		return s.Roles
	}
	return s.Attributes[name]
}

// allOf joins predicates. Each keeps its brackets, so that the result can stand anywhere.
func allOf(predicates []string) string {
	switch {
	case len(predicates) == 0:
		return ""
	case slices.Contains(predicates, NoRows):
		return NoRows
	}
	return "(" + strings.Join(predicates, ") AND (") + ")"
}
