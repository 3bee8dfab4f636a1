package sql

import "strings"

// Values returns what a placeholder stands for, by the name that follows "user.". None means that it is missing.
type Values func(name string) []string

// Expand fills the placeholders of an expression that CheckFilter or CheckMask has passed, and quotes its names
// and strings as the dialect does. column is the bare name for {col}. It is not ok if:
//
//   - the dialect is unknown;
//   - an attribute is missing, or a value cannot be written as a string;
//   - there are several values where SQL takes one, which is anywhere but as an item of IN (…) or ARRAY[…].
func Expand(expression string, d Dialect, values Values, column string) (sql string, ok bool) {
	dialect, known := dialects[d]
	if !known {
		return "", false
	}
	s, err := lex(expression, fromAuthor)
	if err != nil {
		return "", false
	}
	var edits []edit
	var isList []bool // for each open bracket
	for i, t := range s.tokens {
		switch {
		case t.opens():
			isList = append(isList, s.opensList(i))
		case t.closes():
			isList = isList[:len(isList)-1]
		case t.kind == quotedName:
			edits = append(edits, t.replacedBy(dialect.quoteName(t.value)))
		case t.kind == stringValue:
			edits = append(edits, t.replacedBy(dialect.quoteString(t.value)))
		case t.kind == ownColumn:
			if column == "" || !writable(column) {
				return "", false
			}
			edits = append(edits, t.replacedBy(dialect.quoteName(column)))
		case t.kind == attribute:
			inList := len(isList) > 0 && isList[len(isList)-1]
			list, ok := dialect.quoteStrings(values(t.value), inList && s.isWholeItem(i))
			if !ok {
				return "", false
			}
			edits = append(edits, t.replacedBy(list))
		}
	}
	return s.splice(edits), true
}

// opensList reports whether the bracket at an index is that of IN (…) or ARRAY[…].
func (s *source) opensList(index int) bool {
	before := s.at(index - 1)
	if s.at(index).is("[") {
		return before.is("array")
	}
	return before.is("in") && !startsQuery(s.at(index+1)) && !s.inPosition(index-1)
}

// isWholeItem reports whether a token is all that stands between two commas or brackets.
func (s *source) isWholeItem(index int) bool {
	before := s.at(index - 1)
	after := s.at(index + 1)
	return (before.opens() || before.is(",")) && (after.closes() || after.is(","))
}

func startsQuery(t token) bool {
	return t.is("select") || t.is("with") || t.is("values") || t.is("table")
}

// inPosition is true of the IN in position(a IN b), which opens no list.
func (s *source) inPosition(index int) bool {
	depth := 0
	for i := index; i > 0; i-- {
		t := s.tokens[i]
		switch {
		case t.is(")"):
			depth++
		case t.is("(") && depth == 0:
			return s.at(i - 1).is("position")
		case t.is("("):
			depth--
		}
	}
	return false
}

func (d *traits) quoteStrings(values []string, severalFit bool) (list string, ok bool) {
	if len(values) == 0 || len(values) > 1 && !severalFit {
		return "", false
	}
	quoted := make([]string, len(values))
	for i, value := range values {
		if !writable(value) {
			return "", false
		}
		quoted[i] = d.quoteString(value)
	}
	return strings.Join(quoted, ", "), true
}
