package push

import (
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
)

// statements returns all that is to be run, which is nothing if the database is up to date.
func (p *planner) statements(subjects []subject) []string {
	if p.care == closeOnly && !p.made.intact {
		return nil
	}
	changes := slices.Concat(p.lostRows(), p.subjectRows(subjects), p.rows)
	if len(changes) > 0 {
		// This makes every session plan its prepared statements again.
		changes = append(changes, "ALTER FUNCTION precept_push.planned(text) IMMUTABLE")
	}
	if p.care == closeOnly {
		return changes
	}
	return slices.Concat(p.preparation(), p.definitions, p.clearance(), changes)
}

func (p *planner) preparation() (statements []string) {
	if p.made.schema(stateSchema) == nil {
		statements = append(statements, createSchema(stateSchema))
	}
	if !p.made.intact {
		statements = append(statements, strings.TrimSpace(setup), "DELETE FROM precept_push.views")
	}
	for _, name := range slices.Compact(slices.Clone(p.schemas)) {
		home := p.made.schema(name)
		if home == nil {
			statements = append(statements, createSchema(name))
		}
		if home == nil || !home.Usable {
			statements = append(statements, "GRANT USAGE ON SCHEMA "+sql.Quote(name)+" TO "+sql.Quote(p.readers))
		}
	}
	return statements
}

// clearance drops what nobody reads. A view on which something is built stays, and shows nothing.
func (p *planner) clearance() (statements []string) {
	inUse := map[string]bool{stateSchema: true}
	for _, v := range p.made.views {
		if p.wanted[v] || v.Depended || !v.Ours {
			inUse[v.Schema] = true
			continue
		}
		statements = append(statements, "DROP VIEW "+quoteTable(v.Schema, v.Name))
	}
	for _, s := range p.made.schemas {
		if s.Ours && !s.HoldsOthers && !inUse[s.Name] && !slices.Contains(p.schemas, s.Name) {
			statements = append(statements, "DROP SCHEMA "+sql.Quote(s.Name))
		}
	}
	return statements
}

func (p *planner) lostRows() []string {
	var keys []string
	for _, row := range p.made.rows {
		if !p.kept[row.Key] {
			keys = append(keys, literal(row.Key))
		}
	}
	if keys == nil {
		return nil
	}
	return []string{"DELETE FROM precept_push.views WHERE key IN (" + strings.Join(keys, ", ") + ")"}
}

func (p *planner) subjectRows(subjects []subject) []string {
	var names, rows []string
	for i, s := range subjects {
		names = append(names, s.User)
		rows = append(rows, fmt.Sprintf("(%s, %d)", literal(s.User), i+1))
	}
	if p.made.intact && slices.Equal(names, p.made.subjects) {
		return nil
	}
	statements := []string{"DELETE FROM precept_push.subjects"}
	if rows != nil {
		statements = append(statements, "INSERT INTO precept_push.subjects VALUES "+strings.Join(rows, ", "))
	}
	return statements
}
