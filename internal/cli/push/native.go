package push

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// native puts a table's answers together, after it has closed those that the service cannot enforce.
func (s service) native(dialect sql.Dialect, t *table, subjects []subject) *native {
	for _, a := range t.answers {
		if a.reads() {
			a.Obstacle = unenforceable(t, a)
		}
	}
	n := &native{dialect: dialect, path: t.path, columns: t.Columns, masks: map[string]function{}}
	free := slices.DeleteFunc(slices.Clone(t.Columns), func(c column) bool { return !c.hasPlainType() })
	if s.keepsApart {
		free = freeColumns(t, free)
	}

	users := make([][]string, len(t.answers))
	for i, index := range t.answerOf {
		users[index] = append(users[index], dialect.QuoteString(subjects[i].User))
	}
	// choose gives the users of each answer that reads a value, and everyone else the last.
	choose := func(valueOf func(*answer) string, otherwise string) string {
		var arms strings.Builder
		for i, a := range t.answers {
			if a.reads() {
				arms.WriteString("\n  WHEN " + s.user + " IN (" + strings.Join(users[i], ", ") + ") THEN " + valueOf(a))
			}
		}
		if arms.Len() == 0 {
			return otherwise
		}
		return "CASE" + arms.String() + "\n  ELSE " + otherwise + " END"
	}

	n.filter.body = choose(s.filterOf, "FALSE")
	n.filter.arguments = t.columnsIn(func(a *answer) string { return a.RowFilter })
	if len(n.filter.arguments) == 0 {
		n.filter.arguments = free[:1]
	}
	for _, c := range t.maskedColumns() {
		others := t.columnsIn(func(a *answer) string {
			m, _ := a.maskOf(c.Name)
			if m.MaskType != catalog.CustomMask {
				return ""
			}
			return m.Expression
		})
		others = slices.DeleteFunc(others, func(other column) bool { return other == c })
		body := choose(func(a *answer) string {
			m, _ := a.maskOf(c.Name)
			return cmp.Or(m.Expression, dialect.QuoteName(c.Name))
		}, "NULL")
		n.masks[c.Name] = function{arguments: append([]column{c}, others...), body: body}
	}
	return n
}

func (s service) filterOf(a *answer) string {
	filter := "(" + cmp.Or(a.RowFilter, "TRUE") + ")"
	if a.ValidUntil.IsZero() {
		return filter
	}
	return filter + " AND " + s.before(a.ValidUntil.Unix())
}

func unenforceable(t *table, a *answer) string {
	lacksType := func(c column) bool { return !c.hasPlainType() && (mentions(a.RowFilter, c) || a.masksRead(c)) }
	untyped := slices.IndexFunc(t.Columns, lacksType)
	switch {
	case a.MaxRows != nil:
		return "a row filter cannot limit the number of rows"
	case a.ReadsClock:
		return "a condition reads the clock, and nothing renews a script"
	case untyped >= 0:
		return "column " + t.Columns[untyped].Name + " has no registered type that a script can name"
	}
	return ""
}

// freeColumns returns those that no mask hides or reads, after it has closed the answers whose filter needs another.
// There is always one: where masks take all, the answers that need the first are closed.
func freeColumns(t *table, typed []column) []column {
	isTaken := func(c column) bool {
		return slices.ContainsFunc(t.answers, func(a *answer) bool { return a.reads() && a.masksRead(c) })
	}
	for _, a := range t.answers {
		taken := slices.IndexFunc(t.Columns, func(c column) bool { return mentions(a.RowFilter, c) && isTaken(c) })
		if a.reads() && taken >= 0 {
			a.Obstacle = "the service cannot both filter by column " + t.Columns[taken].Name + " and give it to a mask"
		}
	}
	free := slices.DeleteFunc(slices.Clone(typed), isTaken)
	if len(free) > 0 {
		return free
	}
	for _, a := range t.answers {
		if a.reads() && a.masksRead(typed[0]) {
			a.Obstacle = "the service needs one column that no mask takes"
		}
	}
	return typed[:1]
}

func (a *answer) masksRead(c column) bool {
	return slices.ContainsFunc(a.Masks, func(m mask) bool {
		return m.Column == c.Name || m.MaskType == catalog.CustomMask && mentions(m.Expression, c)
	})
}

func mentions(expression string, c column) bool {
	return sql.MayName(catalog.Fold(expression), c.Name)
}

// columnsIn returns the columns that an expression of the answers mentions.
func (t *table) columnsIn(expressionOf func(*answer) string) []column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c column) bool {
		return !slices.ContainsFunc(t.answers, func(a *answer) bool { return a.reads() && mentions(expressionOf(a), c) })
	})
}

func (t *table) maskedColumns() []column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c column) bool {
		return !slices.ContainsFunc(t.answers, func(a *answer) bool {
			_, masked := a.maskOf(c.Name)
			return a.reads() && masked
		})
	})
}

func (n *native) table() string { return n.inSchema(n.path.Parts[2]) }

func (n *native) inSchema(name string) string {
	return n.dialect.QuoteName(n.path.Parts[0]) + "." + n.dialect.QuoteName(n.path.Parts[1]) + "." + n.dialect.QuoteName(name)
}

// nameFor differs for each table and content, so that a function in use is never replaced.
func (n *native) nameFor(kind string, f function) string {
	return n.inSchema("precept_" + kind + "_" + digest(n.table(), n.signature(f), f.body))
}

func (n *native) signature(f function) string {
	var parameters []string
	for _, c := range f.arguments {
		parameters = append(parameters, n.dialect.QuoteName(c.Name)+" "+c.DataType)
	}
	return "(" + strings.Join(parameters, ", ") + ")"
}

func (n *native) list(columns []column) string {
	var names []string
	for _, c := range columns {
		names = append(names, n.dialect.QuoteName(c.Name))
	}
	return "(" + strings.Join(names, ", ") + ")"
}
