package model

import (
	"regexp"
	"slices"
	"strings"
)

type attributes map[string][]string

// An inquiry is who is asked about, with what the asker asserts. Several requests may share one.
type inquiry struct {
	subject
	asserted attributes
	context  map[string]string
}

// A request is one operation on one object. Its methods are the rules of docs/enforcement.md.
type request struct {
	inquiry
	operation operation
	object    *thing
	named     []string // the columns; nil leaves them to the default, and an empty list names none
}

// attribute returns the values of an attribute, and none if it is missing.
func (r request) attribute(name string) []string {
	if values, isAsserted := r.asserted[name]; isAsserted {
		return values
	}
	return r.storedAttributes[r.name][name]
}

func (r request) inGroup(name string) bool { return r.is(principal("@" + name)) }

func (r request) hasRole(name string) bool { return r.holds(r.child(r.lake, role, name)) }

// target returns the object, or a column's table.
func (r request) target() *thing { return r.object.judgedAs() }

func (r request) readsRows() bool {
	return r.operation == "READ" && r.target().kind.namespace() == table
}

func (r request) registeredColumns() []*thing {
	return where(r.children(r.target()), func(x *thing) bool { return x.kind == column })
}

func (r request) touched() []*thing {
	switch {
	case r.object.kind == column:
		return []*thing{r.object}
	case r.named == nil && (r.operation == "READ" || r.operation == "WRITE"):
		return r.registeredColumns()
	}
	return each(r.named, func(name string) *thing { return r.child(r.object, column, name) })
}

// columnsUnknown reports whether a read or write touches all the columns of a table that has none registered.
func (r request) columnsUnknown() bool {
	touchesAll := r.named == nil && (r.operation == "READ" || r.operation == "WRITE")
	return touchesAll && r.object.kind.namespace() == table && r.registeredColumns() == nil
}

func (r request) evaluate(c *condition) truth {
	if c == nil {
		return holds
	}
	return c.evaluate(r)
}

func (r request) test(t *subjectTest) truth {
	if t == nil {
		return holds
	}
	// The manual does not say which half goes first. The comparison does, so a condition behind a failed one raises no doubt.
	if t.Attribute != "" && !slices.ContainsFunc(r.attribute(t.Attribute), t.accepts) {
		return fails
	}
	return r.evaluate(t.Condition)
}

func (t *subjectTest) accepts(value string) bool {
	switch t.Operator {
	case "CONTAINS":
		return strings.Contains(value, t.Value)
	case "REGEX":
		return regexp.MustCompile("^(?:" + t.Value + ")$").MatchString(value)
	}
	return value == t.Value
}

var placeholder = regexp.MustCompile(`\$\{user\.(\w+)\}`)

// fill puts the subject's values into an expression, which has one placeholder at most.
// It reports false if the attribute is missing, or has several values where only one fits.
func (r request) fill(expression string) (string, bool) {
	match := placeholder.FindStringSubmatch(expression)
	if match == nil {
		return expression, true
	}
	values := r.attribute(match[1])
	if match[1] == "name" {
		values = []string{r.name}
	}
	inList := strings.Contains(expression, "IN ("+match[0]+")")
	if len(values) == 0 || len(values) > 1 && !inList {
		return "", false
	}
	literals := each(values, func(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" })
	return strings.Replace(expression, match[0], strings.Join(literals, ", "), 1), true
}
