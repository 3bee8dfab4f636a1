// Package classify proposes a tag for the columns that hold personal data, for `precept classify`. It goes by
// names and types (names.go), by sampled values (values.go) and by a team's rules (rules.go). It changes nothing.
package classify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A Search says where to look.
type Search struct {
	Server   *client.Client
	Metalake string
	Catalog  string   // empty for all, or for the source's own
	Schemas  []string // patterns; none for all
	Rules    []Rule

	Source  source.Sampler // nil to go by names alone
	Timeout time.Duration
}

// A Proposal is a registered column that seems to hold personal data.
type Proposal struct {
	FullName string
	Finding
}

// A candidate is a registered column, and what is known of it so far.
type candidate struct {
	Column
	path    catalog.Path
	finding Finding

	rules  []valueRule // to hold its values against; nil if it is not to be sampled
	values tally
}

// Run returns the proposals in the order of the registry.
func (s *Search) Run(ctx context.Context) (proposals []Proposal, warnings []string, err error) {
	var read *source.Catalog
	if s.Source != nil {
		catalogs, err := source.ReadWithin(ctx, s.Source, s.Timeout)
		if err != nil {
			return nil, nil, err
		}
		read = catalogs[0]
		s.Catalog = read.Name
	}
	candidates, err := s.readColumns(ctx)
	if err != nil {
		return nil, nil, err
	}
	if read != nil {
		warnings, err = s.sample(ctx, read, candidates)
		if err != nil {
			return nil, nil, err
		}
	}
	for _, c := range candidates {
		byValues, found := c.values.finding(c.rules)
		if found {
			c.finding = byValues
		}
		if c.finding.Kind != "" {
			proposals = append(proposals, Proposal{c.path.FullName(), c.finding})
		}
	}
	return proposals, warnings, nil
}

const columnsQuery = `query ClassifyColumns($metalake: String!, $under: MetadataObjectRef, $after: String) {
  page: metadataObjects(metalake: $metalake, first: 1000, after: $after, filter: {under: $under, types: COLUMN}) {
    nodes { path dataType missing }
    pageInfo { hasNextPage endCursor }
  }
}`

// readColumns returns the registered columns that have a finding, or could get one from their values.
func (s *Search) readColumns(ctx context.Context) ([]*candidate, error) {
	variables := struct {
		Metalake string       `json:"metalake"`
		Under    *catalog.Ref `json:"under"`
		After    string       `json:"after"`
	}{Metalake: s.Metalake}
	if s.Catalog != "" {
		variables.Under = new(catalog.Path{Type: catalog.Catalog, Parts: []string{s.Catalog}}.Ref())
	}
	schemas := catalog.NewPatterns(s.Schemas)
	var candidates []*candidate
	for seen := 0; ; {
		var data struct {
			Page struct {
				Nodes []struct {
					Path     []string
					DataType string
					Missing  bool
				}
				PageInfo client.PageInfo
			}
		}
		if err := s.Server.DoPatiently(ctx, columnsQuery, variables, &data); err != nil {
			return nil, err
		}
		for _, node := range data.Page.Nodes {
			schema := catalog.Fold(strings.Join(node.Path[1:len(node.Path)-2], ":"))
			if node.Missing || len(schemas) > 0 && !schemas.Match(schema) {
				continue
			}
			seen++
			c := s.examine(catalog.Path{Type: catalog.Column, Parts: node.Path}, node.DataType)
			if c.finding.Kind != "" || c.rules != nil {
				candidates = append(candidates, c)
			}
		}
		variables.After = data.Page.PageInfo.EndCursor
		switch {
		case data.Page.PageInfo.HasNextPage:
		case seen == 0:
			return nil, fmt.Errorf("metalake %q has no such columns registered; run `precept sync` first, or check --catalog and --schema", s.Metalake)
		default:
			return candidates, nil
		}
	}
}

// sampledType matches the types whose values can be told apart as text. A card's number may be stored as a number.
var sampledType = regexp.MustCompile(`(?i)^(text|citext|\w+\.citext|bigint|(numeric|decimal|character|character varying|varchar|char)(\([\d, ]+\))?)$`)

// examine applies the first of the team's rules that goes by names, and otherwise the ones that are built in.
func (s *Search) examine(path catalog.Path, dataType string) *candidate {
	last := len(path.Parts) - 1
	c := &candidate{Column: Column{Table: path.Parts[last-1], Name: path.Parts[last], DataType: dataType}, path: path}
	var own []valueRule
	for _, rule := range s.Rules {
		switch {
		case !rule.matches(c.Column):
		case rule.values != nil:
			own = append(own, valueRule{rule.value, rule.values.MatchString})
		default:
			c.finding = Finding{rule.value, fmt.Sprintf("by the rule on line %d", rule.line)}
			return c
		}
	}
	c.finding, _ = ByName(c.Column)
	if s.Source != nil && sampledType.MatchString(dataType) {
		c.rules = valueRules
		if own != nil {
			c.rules = slices.Concat(own, valueRules)
		}
	}
	return c
}

// sample reads the tables that the source has as well. It reads no view, which could take long or do something.
func (s *Search) sample(ctx context.Context, read *source.Catalog, candidates []*candidate) ([]string, error) {
	byKey := map[string]*candidate{}
	for _, c := range candidates {
		if c.rules != nil {
			byKey[source.Key(catalog.Column, c.path.Parts[1:])] = c
		}
	}
	var tables []source.Sampled
	var sampled [][]*candidate
	for _, object := range read.Objects {
		if object.Type != catalog.Table {
			continue
		}
		table := source.Sampled{Path: object.Path}
		var ofTable []*candidate
		for _, name := range selectable(object) {
			c := byKey[source.Key(catalog.Column, append(slices.Clip(object.Path), name))]
			if c != nil {
				table.Columns = append(table.Columns, name)
				ofTable = append(ofTable, c)
			}
		}
		if ofTable != nil {
			tables = append(tables, table)
			sampled = append(sampled, ofTable)
		}
	}
	return s.Source.Sample(ctx, tables, func(table int, row []string) {
		for i, c := range sampled[table] {
			c.values.add(c.rules, row[i])
		}
	})
}

// selectable returns the names of a table's columns, without those that stand for fields.
func selectable(table *source.Object) []string {
	columns := make([]*catalog.ColumnDef, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = &catalog.ColumnDef{Name: column.Name, DataType: &column.DataType}
	}
	var names []string
	for _, column := range catalog.Selectable(columns) {
		names = append(names, column.Name)
	}
	return names
}
