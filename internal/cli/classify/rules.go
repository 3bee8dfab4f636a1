package classify

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

const maxRulesBytes = 1 << 20

// A Rule is a team's own. It comes before those that are built in.
type Rule struct {
	value           string // of the tag; empty if the rule says that a column is not personal
	columns, tables catalog.Patterns
	values          *regexp.Regexp // nil if the names are enough
	line            int
}

// ReadRules reads a file in YAML or JSON with the key `rules`.
func ReadRules(path string, stdin io.Reader, given encoding.Encoding) ([]Rule, error) {
	file, err := textfile.Open(path, stdin, maxRulesBytes, given)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	if err != nil {
		return nil, err
	}
	roots, faults := document.Parse(text)
	if len(faults) > 0 {
		return nil, file.ErrorAt(faults[0].Line, errors.New(faults[0].Message))
	}
	var rules []Rule
	for _, root := range roots {
		list := root.Get("rules")
		if list == nil || list.Kind != document.List || len(root.Members) > 1 {
			return nil, file.ErrorAt(root.Line, errors.New("the file needs the one key `rules`, with a list"))
		}
		for _, item := range list.Items {
			rule, err := parseRule(item)
			if err != nil {
				return nil, file.ErrorAt(item.Line, err)
			}
			rules = append(rules, rule)
		}
	}
	if rules == nil {
		return nil, fmt.Errorf("%s has no rule", file.Name())
	}
	return rules, nil
}

func parseRule(item *document.Value) (Rule, error) {
	all := catalog.NewPatterns([]string{"*"})
	rule := Rule{columns: all, tables: all, line: item.Line}
	ignores := false
	for _, member := range item.Members {
		var err error
		switch member.Key {
		case "value":
			rule.value = member.Value.Text
			_, err = catalog.NewTagValue(&rule.value)
		case "ignore":
			ignores = member.Value.Kind == document.Bool && member.Value.Text == "true"
		case "columns":
			rule.columns, err = parsePatterns(member.Value)
		case "tables":
			rule.tables, err = parsePatterns(member.Value)
		case "values":
			rule.values, err = regexp.Compile(`\A(?:` + member.Value.Text + `)\z`)
		default:
			err = errors.New("that key is unknown; a rule has value or ignore, and columns, tables or values")
		}
		if err != nil {
			return Rule{}, fmt.Errorf("%.80s: %w", member.Key, err)
		}
	}
	narrows := item.Get("columns") != nil || item.Get("tables") != nil || rule.values != nil
	if ignores == (rule.value != "") || !narrows || ignores && rule.values != nil {
		return Rule{}, errors.New("a rule needs `value` with columns, tables or values, or else `ignore: true` with columns or tables")
	}
	return rule, nil
}

func parsePatterns(value *document.Value) (catalog.Patterns, error) {
	items := value.Items
	if value.Kind != document.List {
		items = []*document.Value{value}
	}
	var texts []string
	for _, item := range items {
		texts = append(texts, item.Text)
	}
	if len(texts) == 0 || slices.Contains(texts, "") {
		return nil, errors.New("give a pattern such as \"*_badge\", or a list of them")
	}
	return catalog.NewPatterns(texts), nil
}

func (r Rule) matches(column Column) bool {
	return r.columns.Match(catalog.Fold(column.Name)) && r.tables.Match(catalog.Fold(column.Table))
}
