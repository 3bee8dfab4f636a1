package sql

import "strings"

// Values returns what a placeholder stands for, by the name that follows "user.". None means that it is missing.
type Values func(name string) []string

// Expand fills the placeholders of an expression that CheckFilter or CheckMask has passed; column is the bare name for {col}.
// It is not ok if an attribute is missing, if a value cannot be written as a string, or if there are
// several values where SQL takes one: anywhere but as an item of IN (…) or ARRAY[…].
func Expand(expression string, d Dialect, values Values, column string) (sql string, ok bool) {
	s, err := lex(expression, fromAuthor)
	if err != nil {
		return "", false
	}
	var edits []edit
	var inList []bool // for each open bracket
	for i, t := range s.tokens {
		before, after := s.at(i-1), s.at(i+1)
		switch {
		case t.is("("), t.is("["):
			isList := t.is("(") && before.is("in") && !startsQuery(after) && !s.inPosition(i-1) || t.is("[") && before.is("array")
			inList = append(inList, isList)
		case t.is(")"), t.is("]"):
			inList = inList[:len(inList)-1]
		case t.kind == ownColumn:
			if column == "" || !writable(column) {
				return "", false
			}
			edits = append(edits, edit{t.start, t.end, Quote(column)})
		case t.kind == attribute:
			isItem := len(inList) > 0 && inList[len(inList)-1] &&
				(before.is("(") || before.is("[") || before.is(",")) && (after.is(")") || after.is("]") || after.is(","))
			list, ok := d.literals(values(t.value), isItem)
			if !ok {
				return "", false
			}
			edits = append(edits, edit{t.start, t.end, list})
		}
	}
	return s.splice(append(edits, s.stringEdits(d)...)), true
}

func startsQuery(t token) bool {
	return t.is("select") || t.is("with") || t.is("values") || t.is("table")
}

// inPosition is true of the IN in position(a IN b), which opens no list.
func (s *source) inPosition(index int) bool {
	for depth := 0; index > 0; index-- {
		switch t := s.tokens[index]; {
		case t.is(")"):
			depth++
		case t.is("(") && depth == 0:
			return s.at(index - 1).is("position")
		case t.is("("):
			depth--
		}
	}
	return false
}

func (d Dialect) literals(values []string, severalFit bool) (string, bool) {
	if len(values) == 0 || len(values) > 1 && !severalFit {
		return "", false
	}
	written := make([]string, len(values))
	for i, value := range values {
		if !writable(value) {
			return "", false
		}
		written[i] = d.literal(value)
	}
	return strings.Join(written, ", "), true
}
