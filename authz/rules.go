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
	question
	standing   string
	privileges string
	needs      catalog.PrivilegeSet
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
	standing, privileges := row[2], row[3]
	needs, err := parsePrivileges(privileges)
	if err != nil {
		return nil, err
	}
	if _, known := standings[standing]; !known {
		return nil, fmt.Errorf("%q is not a standing", standing)
	}
	if standing == "-" && needs == 0 {
		return nil, errors.New("a row with neither a standing nor a privilege would permit everyone")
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
				rules = append(rules, rule{question{kind, Action(action)}, standing, privileges, needs})
			}
		}
	}
	return rules, nil
}

// Kinds returns the kinds that a name in the rule table stands for, and nil for an unknown name.
func Kinds(name string) []Kind {
	if slices.Contains([]Kind{Metalake, Policy, Tag, Role, User, Protection}, Kind(name)) {
		return []Kind{Kind(name)}
	}
	var kinds []Kind
	for _, objectType := range catalog.CarrierTypes() {
		if name == "object" || name == objectType.Noun() || name == "leaf" && !objectType.IsContainer() {
			kinds = append(kinds, KindOf(objectType))
		}
	}
	return kinds
}

func parsePrivileges(cell string) (catalog.PrivilegeSet, error) {
	var privileges []catalog.Privilege
	for name := range strings.FieldsSeq(strings.TrimPrefix(cell, "-")) {
		privileges = append(privileges, catalog.Privilege(name))
	}
	return catalog.NewPrivilegeSet(privileges...)
}

// lacks says in words what the facts lack for the rule.
func (r rule) lacks(facts Facts) string {
	var parts []string
	if wanted := standings[r.standing]; facts.Standing&wanted.standing != wanted.standing {
		parts = append(parts, wanted.words)
	}
	for _, privilege := range (r.needs &^ facts.Held()).List() {
		parts = append(parts, string(privilege))
	}
	return strings.Join(parts, " and ")
}
