// Package enforce is the one evaluator of row filters, masks and access control. Evaluate is a pure
// function from the policies in a scope and a request to a decision. Whatever it cannot work out, it
// closes. It starts where privileges end, so ask it only about what those allow.
//
// A request goes through three stages:
//
//  1. Every ACCESS_CONTROL policy applies (accesscontrol.go, and actions.go).
//  2. One ROW_FILTER policy wins for the table (winningFilter in rowfilter.go).
//  3. One COLUMN_MASK policy wins for each column (winningMask in mask.go).
//
// The last two rank their candidates in the same order, which is in order.go. A partition
// first takes on all the terms of its table, and then adds what reaches only itself (partition.go).
package enforce

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// NoRows is the filter that lets nothing through.
const NoRows = "FALSE"

// An evaluation is the state of answering one request. Each stage adds to the decision, and leaves
// the predicates and overlays that it finds for the later stages to put together.
type evaluation struct {
	*Request
	decision Decision
	scope    *catalog.Scope
	basis    *Basis // shared with the evaluations of its tables

	objectPolicies []catalog.EffectivePolicy             // what reaches the object, and so a column without tags
	columnPolicies map[tagsKey][]catalog.EffectivePolicy // what reaches a column with these tags

	tables []*evaluation // of the tables that the object is a partition of
	fields catalog.Fields

	predicates []string // that a row must all pass
	overlays   []overlay
	variables  conditionVariables // nil until a condition needs them
	unknown    bool               // the test at hand has read what only a real request would bring
}

// Evaluate answers a request. The scope must cover the object and its tagged columns.
func Evaluate(scope *catalog.Scope, request *Request) *Decision {
	if request.Operation == authz.Describe || len(scope.Policies) == 0 {
		return &Decision{}
	}
	e := evaluate(scope, request, &Basis{})
	decision := &e.decision
	decision.Basis = *e.basis
	decision.RowFilter = allOf(e.predicates)
	if decision.Denial != nil {
		// An engine that overlooks the denial still reads nothing.
		decision.RowFilter = NoRows
		decision.masked = false
		decision.MaxRows = nil
	}
	decision.bytes = e.bytes()
	return decision
}

func newEvaluation(scope *catalog.Scope, request *Request, basis *Basis) *evaluation {
	return &evaluation{
		Request:        request,
		scope:          scope,
		basis:          basis,
		objectPolicies: scope.Own(request.Object),
		fields:         catalog.FieldsAmong(request.Registered),
	}
}

func evaluate(scope *catalog.Scope, request *Request, basis *Basis) *evaluation {
	e := newEvaluation(scope, request, basis)
	e.takeOnTables()
	e.controlAccess()
	if e.readsRows() {
		e.filterRows()
		e.maskColumns()
	}
	return e
}

// bytes estimates what the evaluation holds, most of which is for each policy that reaches the object or a set of tags.
func (e *evaluation) bytes() int {
	const fixed, perPolicy = 512, 384
	reached := len(e.objectPolicies)
	for _, policies := range e.columnPolicies {
		reached += 1 + len(policies)
	}
	bytes := fixed + reached*perPolicy + 2*len(e.decision.RowFilter)
	for _, table := range e.tables {
		bytes += table.bytes() + 8*len(table.Columns)
	}
	return bytes
}

// deny keeps the first denial.
func (e *evaluation) deny(denial *Denial) {
	if e.decision.Denial == nil {
		e.decision.Denial = denial
	}
}

// A tagsKey is the same for columns with the same tags and values. The same policies reach such
// columns, so a table of thousands of columns costs only as much as its few sets of tags.
type tagsKey string

const untagged tagsKey = ""

func tagsKeyOf(column *catalog.ColumnDef) tagsKey {
	key := ""
	for _, assignment := range column.Tags {
		key += string(assignment.Tag) + "=" + string(assignment.Value) + "\n"
	}
	return tagsKey(key)
}

// policiesOfColumn returns what reaches a column, whose tags have this key.
func (e *evaluation) policiesOfColumn(column *catalog.ColumnDef, key tagsKey) []catalog.EffectivePolicy {
	if key == untagged {
		return e.objectPolicies
	}
	if known, ok := e.columnPolicies[key]; ok {
		return known
	}
	if e.columnPolicies == nil {
		e.columnPolicies = map[tagsKey][]catalog.EffectivePolicy{}
	}
	policies := e.scope.Own(e.Object.ColumnChild(column))
	e.columnPolicies[key] = policies
	return policies
}

// expand fills in an expression's placeholders. It is not ok if the subject lacks an attribute for one.
func (e *evaluation) expand(expression, column string) (sqlText string, ok bool) {
	if e.Guess != GuessOpen {
		return sql.Expand(expression, e.Dialect, e.Subject.placeholderValues, column)
	}
	valuesOrName := func(name string) []string {
		if e.Subject.knowsPlaceholder(name) {
			return e.Subject.placeholderValues(name)
		}
		return []string{"${user." + name + "}"}
	}
	return sql.Expand(expression, e.Dialect, valuesOrName, column)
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
