package authz

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A rule is one way to be permitted one action on one kind.
type rule struct {
	permission
	needs requirement

	// The cells of the row, which is what Casbin holds.
	standingCell   string
	privilegesCell string
}

// A requirement is what a rule needs, or what a caller lacks of that.
type requirement struct {
	standing   Standing
	privileges catalog.PrivilegeSet
}

// parseRules reads the rule table, and gives a rule for each kind and action of each row.
func parseRules(table string) ([]rule, error) {
	reader := csv.NewReader(strings.NewReader(table))
	reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace = '#', 4, true
	var rules []rule
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rules, nil
		}
		if err != nil {
			return nil, err
		}
		expanded, err := expand(row)
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		rules = append(rules, expanded...)
	}
}

func expand(row []string) ([]rule, error) {
	standing, err := parseStanding(row[2])
	if err != nil {
		return nil, err
	}
	privileges, err := parsePrivileges(row[3])
	if err != nil {
		return nil, err
	}
	if standing&^traits == 0 && privileges == 0 {
		return nil, errors.New("a row that needs nothing of the caller would permit everyone")
	}
	var rules []rule
	for name := range strings.FieldsSeq(row[0]) {
		kinds := Kinds(name)
		if kinds == nil {
			return nil, fmt.Errorf("%q is not a kind", name)
		}
		for action := range strings.FieldsSeq(row[1]) {
			if !slices.Contains(actions, Action(action)) {
				return nil, fmt.Errorf("%q is not an action", action)
			}
			for _, kind := range kinds {
				rules = append(rules, rule{permission{kind, Action(action)}, requirement{standing, privileges}, row[2], row[3]})
			}
		}
	}
	return rules, nil
}

// Kinds returns the kinds that a name in the rule table or in a @rule stands for, and nil for an unknown name.
func Kinds(name string) []Kind {
	if slices.Contains([]Kind{Server, Metalake, Policy, Tag, Role, User, Protection, Registry}, Kind(name)) {
		return []Kind{Kind(name)}
	}
	if name == "securable" {
		return append([]Kind{Metalake, Policy, Tag, Role}, Kinds("object")...)
	}
	var kinds []Kind
	for _, objectType := range catalog.CarrierTypes() {
		if name == "object" || name == objectType.Noun() || name == "leaf" && !objectType.IsContainer() {
			kinds = append(kinds, KindOf(objectType))
		}
	}
	return kinds
}

func parseStanding(cell string) (Standing, error) {
	var all Standing
	for name := range strings.FieldsSeq(strings.TrimPrefix(cell, "-")) {
		i := slices.IndexFunc(standings, func(known namedStanding) bool { return known.name == name })
		if i < 0 {
			return 0, fmt.Errorf("%q is not a standing", name)
		}
		all |= standings[i].standing
	}
	return all, nil
}

func parsePrivileges(cell string) (catalog.PrivilegeSet, error) {
	var privileges []catalog.Privilege
	for name := range strings.FieldsSeq(strings.TrimPrefix(cell, "-")) {
		privileges = append(privileges, catalog.Privilege(name))
	}
	return catalog.NewPrivilegeSet(privileges...)
}
