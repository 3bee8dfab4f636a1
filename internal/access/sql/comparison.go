package sql

import (
	"regexp"
	"slices"
	"strings"
)

// maxComparisons bounds how many terms of a query are looked at. The rest just stay above the fence.
const maxComparisons = 500

// comparableTypes are those, beside text and times, that are compared with a constant without a cast that could fail.
var comparableTypes = words("tinyint smallint int integer bigint int2 int4 int8 bool boolean uuid")

// An engine casts a column to the type of a fraction or of a longer number, and the error of that quotes the value.
var smallInteger = regexp.MustCompile(`^\d{1,18}$`)

// safeComparisons returns, by relation, the terms of a WHERE that may be repeated below the fence, where they can use an index.
//
// Each compares an unmasked column with constants, so it cannot fail or show a value. Each is also never true
// of a null, so it takes from an outer join only what the WHERE would. A row limit must come before any of them.
func (q *Query) safeComparisons(restrictions []Restriction) map[int][]string {
	comparisons := map[int][]string{}
	left := maxComparisons
	for _, selection := range q.selects {
		terms := termsOf(selection.child("whereClause"))
		terms = terms[:min(len(terms), left)]
		left -= len(terms)
		if len(terms) == 0 {
			continue
		}
		for _, m := range q.mentionsIn(selection, restrictions) {
			if m.restriction.Filter == "" || m.restriction.MaxRows != nil {
				continue
			}
			for _, term := range terms {
				comparison, safe := m.respell(term)
				if safe {
					comparisons[m.relation] = append(comparisons[m.relation], comparison)
				}
			}
		}
	}
	return comparisons
}

// termsOf returns the operations that a condition joins with AND.
func termsOf(condition node) (terms []node) {
	if condition.has("A_Expr") {
		return []node{condition.child("A_Expr")}
	}
	if condition.child("BoolExpr").text("boolop") == "AND_EXPR" {
		for _, operand := range condition.child("BoolExpr").list("args") {
			terms = append(terms, termsOf(operand)...)
		}
	}
	return terms
}

// mirrored has each comparison, and the one that says the same with the sides swapped.
var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// respell writes a term anew from its parts, if it is a safe comparison of one of the table's columns.
func (m mention) respell(term node) (_ string, safe bool) {
	kind := term.text("kind")
	operator := strings.Join(term.names("name"), ".")
	left := term.child("lexpr")
	right := term.child("rexpr")
	if kind == "AEXPR_OP" && right.has("ColumnRef") {
		left, right = right, left
		operator = mirrored[operator]
	}
	columns := m.columnsNamedBy(left)
	if len(columns) != 1 || columns[0].Masked || !readType(columns[0].DataType).isComparable() {
		return "", false
	}
	operands := []node{right}
	if right.has("List") {
		operands = right.child("List").list("items")
	}
	var values []string
	for _, operand := range operands {
		value := m.query.constant(operand)
		if operand.has("ParamRef") && bigIntegers.has(readType(columns[0].DataType).name) {
			value = asBigInteger(value, kind, operator)
		}
		values = append(values, value)
	}
	if slices.Contains(values, "") {
		return "", false
	}
	dialect := m.query.dialect
	column := dialect.quoteName(m.table.Name) + "." + dialect.quoteName(columns[0].Name)
	switch {
	case kind == "AEXPR_OP" && mirrored[operator] != "":
		return column + " " + operator + " " + values[0], true
	case kind == "AEXPR_OP_ANY" && operator == "=" && right.has("ParamRef"):
		return column + " = ANY (" + values[0] + ")", true
	case kind == "AEXPR_IN" && operator == "=":
		return column + " IN (" + strings.Join(values, ", ") + ")", true
	case kind == "AEXPR_BETWEEN":
		return column + " BETWEEN " + values[0] + " AND " + values[1], true
	}
	return "", false
}

var bigIntegers = words("bigint int8")

// asBigInteger fixes the type of a parameter, which its client could otherwise make an oid, to which not every bigint
// can be cast. Rounding a fraction lets more rows pass an equality, but could keep some from an order, so that is empty.
func asBigInteger(parameter, kind, operator string) string {
	switch {
	case parameter == "" || operator != "=":
		return ""
	case kind == "AEXPR_OP_ANY":
		return "CAST(" + parameter + " AS int8[])"
	}
	return "CAST(" + parameter + " AS int8)"
}

func (t columnType) isComparable() bool {
	return t.name != "" && (t.family != otherType || comparableTypes.has(t.name))
}

// constant writes a constant or a numbered parameter, with a plain cast if it has one. It is empty for anything else.
func (q *Query) constant(expression node) string {
	if expression.has("TypeCast") {
		return q.castConstant(expression.child("TypeCast"))
	}
	if expression.has("ParamRef") {
		return q.loneParameter(q.at(q.indexAt(q.offsetOf(expression.child("ParamRef")))))
	}
	if !expression.has("A_Const") {
		return ""
	}
	index := q.indexAt(q.offsetOf(expression.child("A_Const")))
	first := q.at(index)
	second := q.at(index + 1)
	switch {
	case first.kind == stringValue:
		return q.dialect.quoteString(first.value)
	case first.is("true"), first.is("false"), first.kind == number && smallInteger.MatchString(first.value):
		return first.value
	case first.is("-") && second.kind == number && smallInteger.MatchString(second.value):
		return "-" + second.value
	}
	return ""
}

func (q *Query) castConstant(cast node) string {
	typeName := cast.child("typeName")
	name, isBuiltIn := builtIn(typeName.names("names"))
	value := q.constant(cast.child("arg"))
	if q.at(q.indexAt(q.offsetOf(cast))).is("try_cast") {
		return ""
	}
	if value == "" || !isBuiltIn || !q.dialect.queries.plainCasts.has(name) || typeName.has("typmods") || typeName.has("arrayBounds") {
		return ""
	}
	return "CAST(" + value + " AS " + name + ")"
}

// loneParameter is empty for one that is used twice. Its first use gives it its type, and a copy could come before that.
func (q *Query) loneParameter(used token) string {
	if q.parameterUses[used.value] != 1 {
		return ""
	}
	return used.value
}
