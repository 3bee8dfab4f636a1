package push

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// These name the number of the reader's branch, in a way that no policy's expression does.
const (
	branchAlias  = `"precept reader" ("precept branch")`
	branchNumber = `"precept reader"."precept branch"`
)

// A governed is the view that a relation should have. Each distinct answer is a branch of it.
type governed struct {
	*relation
	table   *table
	columns []shownColumn
	readers string // the role that may select from it
}

func (g *governed) schemaName() string { return g.Schema + schemaSuffix }

func (g *governed) quotedName() string { return quoteTable(g.schemaName(), g.Name) }

// shape stands for all of the view but its branches.
func (g *governed) shape() string {
	parts := []string{g.Schema, g.Name, fmt.Sprint(g.OID), g.readers}
	for _, c := range g.columns {
		parts = append(parts, c.name, c.number, c.baseType, c.collation)
	}
	return digest(parts...)
}

func digestOf(t terms) string {
	parts := []string{t.RowFilter, t.limit()}
	for _, m := range t.Masks {
		parts = append(parts, m.Column, m.Expression)
	}
	return digest(parts...)
}

func (t terms) limit() string {
	if t.MaxRows == nil {
		return ""
	}
	return " LIMIT " + strconv.Itoa(max(*t.MaxRows, 0))
}

// branches returns the distinct terms on which someone reads, and their digests, in the order of those.
func (g *governed) branches() (branches []terms, digests []string) {
	byDigest := map[string]terms{}
	for _, a := range g.table.answers {
		if a.reads() {
			byDigest[a.digest] = a.terms
		}
	}
	digests = slices.Sorted(maps.Keys(byDigest))
	for _, d := range digests {
		branches = append(branches, byDigest[d])
	}
	return branches, digests
}

// definition writes the view's query. The planner reduces each CASE to the reader's own arm (see setup.sql).
func (g *governed) definition(key string, branches []terms) string {
	return g.query(branches, "precept_push.planned("+literal(key)+"::text)", "precept_push.holds("+literal(key)+"::text, "+branchNumber+")")
}

// trial is the definition without the functions of push, for the database to check before they exist.
func (g *governed) trial(branches []terms) string {
	return g.query(branches, "CAST(NULL AS integer)", "TRUE")
}

// query has one part for each row limit, as a LIMIT keeps an index from whoever shares its part.
func (g *governed) query(branches []terms, planned, holds string) string {
	var limits []string
	for _, branch := range branches {
		limits = append(limits, branch.limit())
	}
	slices.Sort(limits)
	var selected []string
	for _, c := range g.columns {
		selected = append(selected, selectItem(c, branches))
	}
	var parts []string
	for _, limit := range slices.Compact(limits) {
		filter := choose(branches, func(branch terms) string {
			if branch.limit() != limit {
				return ""
			}
			return "(" + cmp.Or(branch.RowFilter, "TRUE") + ")"
		})
		parts = append(parts, "SELECT "+strings.Join(selected, ",\n  ")+
			"\nFROM "+quoteTable(g.Schema, g.Name)+", "+planned+" AS "+branchAlias+
			"\nWHERE "+holds+" AND "+filter+" ELSE FALSE END"+limit)
	}
	if len(parts) == 1 {
		return parts[0]
	}
	// With the UNION ALL at the top, PostgreSQL would push a reader's function through the barrier.
	return "SELECT * FROM ((" + strings.Join(parts, ")\nUNION ALL (") + ")) AS parts"
}

// selectItem gives a column the same type and collation whoever has a mask on it, but for its length.
func selectItem(c shownColumn, branches []terms) string {
	name := sql.Quote(c.name)
	anyMasked := false
	choice := choose(branches, func(branch terms) string {
		m, masked := branch.maskOf(c.name)
		if !masked {
			return name
		}
		anyMasked = true
		value := "CAST((" + m.Expression + ") AS " + c.baseType + ")"
		// A reader's comparison may be made before the filter, and an error in a custom mask would quote a hidden row.
		if m.MaskType == catalog.CustomMask && branch.RowFilter != "" {
			return "CASE WHEN (" + branch.RowFilter + ") THEN " + value + " END"
		}
		return value
	})
	collate := ""
	if c.collation != noCollation {
		collate = " COLLATE " + c.collation
	}
	switch {
	case anyMasked:
		return choice + " END" + collate + " AS " + name
	case c.isDomain:
		return "CAST(" + name + " AS " + c.baseType + ")" + collate + " AS " + name
	}
	return name
}

// choose writes a CASE, without its end, that has one arm for each distinct value. It leaves out a branch whose value is empty.
func choose(branches []terms, valueOf func(terms) string) string {
	var values []string
	numbers := map[string][]string{}
	for i, branch := range branches {
		value := valueOf(branch)
		if value == "" {
			continue
		}
		if numbers[value] == nil {
			values = append(values, value)
		}
		numbers[value] = append(numbers[value], strconv.Itoa(i+1))
	}
	var text strings.Builder
	text.WriteString("CASE")
	for _, value := range values {
		text.WriteString("\n    WHEN " + branchNumber + " IN (" + strings.Join(numbers[value], ", ") + ") THEN " + value)
	}
	return text.String()
}

// readersRow writes who reads which of a view's branches, and until when: the values of slots, branch, ends and leased.
// Someone whose terms the view has no branch for reads nothing.
func (g *governed) readersRow(digests []string) string {
	slotOf := make([]string, len(g.table.answers))
	var branch, ends, leased []string
	for i, a := range g.table.answers {
		number, found := slices.BinarySearch(digests, a.digest)
		if !a.reads() || !found {
			slotOf[i] = "0"
			continue
		}
		end := "infinity"
		if !a.ValidUntil.IsZero() {
			end = a.ValidUntil.UTC().Truncate(time.Microsecond).Format(time.RFC3339Nano)
		}
		branch = append(branch, strconv.Itoa(number+1))
		ends = append(ends, end)
		leased = append(leased, strconv.FormatBool(a.ReadsClock))
		slotOf[i] = strconv.Itoa(len(branch))
	}
	slots := make([]string, len(g.table.answerOf))
	for i, index := range g.table.answerOf {
		slots[i] = slotOf[index]
	}
	return strings.Join([]string{array(slots), array(branch), array(ends), array(leased)}, ", ")
}

// array is for items that need no quotes.
func array(items []string) string { return "'{" + strings.Join(items, ",") + "}'" }
