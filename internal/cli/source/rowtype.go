package source

import (
	"regexp"
	"strings"
)

// fieldsOfType returns the fields, at any depth, of a type as Trino spells it: row(a bigint, "b c" array(row(d date))).
func fieldsOfType(dataType string) []*Column {
	kind, inner, nested := strings.Cut(strings.TrimSuffix(dataType, ")"), "(")
	if !nested {
		return nil
	}
	var fields []*Column
	for _, member := range splitMembers(inner) {
		switch kind {
		case "array", "map":
			fields = append(fields, fieldsOfType(member)...)
		case "row":
			name, memberType := cutFieldName(member)
			if name != "" {
				fields = appendWithFields(fields, &Column{Name: name, DataType: memberType}, fieldsOfType(memberType))
			}
		}
	}
	return fields
}

// splitMembers splits at the commas that are outside brackets and quotes.
func splitMembers(text string) []string {
	var members []string
	depth := 0
	start := 0
	quoted := false
	for i, character := range text {
		switch {
		case character == '"':
			quoted = !quoted
		case quoted:
		case character == '(':
			depth++
		case character == ')':
			depth--
		case character == ',' && depth == 0:
			members = append(members, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return append(members, strings.TrimSpace(text[start:]))
}

var fieldPattern = regexp.MustCompile(`^(?:"((?:[^"]|"")*)"|([^\s("]+)) (.+)$`)

// cutFieldName returns an empty name for a field that has none.
func cutFieldName(member string) (name, dataType string) {
	match := fieldPattern.FindStringSubmatch(member)
	if match == nil {
		return "", member
	}
	return strings.ReplaceAll(match[1], `""`, `"`) + match[2], match[3]
}
