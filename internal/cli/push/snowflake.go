package push

import (
	"fmt"
	"slices"
)

var snowflake = service{
	user: "CURRENT_USER()",
	before: func(seconds int64) string {
		return fmt.Sprintf("DATE_PART(EPOCH_SECOND, CURRENT_TIMESTAMP()) < %d", seconds)
	},
	secure:     secureInSnowflake,
	keepsApart: true,
}

func secureInSnowflake(n *native) []string {
	alter := "ALTER TABLE " + n.table()
	unmask := func(c column) string {
		return alter + " MODIFY COLUMN " + n.dialect.QuoteName(c.Name) + " UNSET MASKING POLICY"
	}
	current := n.inSchema("precept_rows_" + digest(n.table()))
	next := n.inSchema("precept_next_" + digest(n.table()))
	attach := "ADD ROW ACCESS POLICY " + next + " ON " + n.list(n.filter.arguments)

	statements := []string{
		"ALTER ROW ACCESS POLICY IF EXISTS " + current + " SET BODY -> FALSE",
		"CREATE OR REPLACE ROW ACCESS POLICY " + next + " AS " + n.signature(n.filter) + " RETURNS BOOLEAN -> FALSE",
	}
	for _, c := range n.filter.arguments {
		statements = append(statements, unmask(c))
	}
	// A table has one row access policy, and only a single statement swaps it without a moment in which there is none.
	swap := "BEGIN " + alter + " " + attach + "; EXCEPTION WHEN STATEMENT_ERROR THEN " +
		alter + " DROP ROW ACCESS POLICY " + current + ", " + attach + "; END"
	statements = append(statements,
		"EXECUTE IMMEDIATE "+n.dialect.QuoteString(swap),
		"DROP ROW ACCESS POLICY IF EXISTS "+current,
		"ALTER ROW ACCESS POLICY "+next+" RENAME TO "+current)

	for _, c := range n.columns {
		f, masked := n.masks[c.Name]
		if !masked {
			if !slices.Contains(n.filter.arguments, c) {
				statements = append(statements, unmask(c))
			}
			continue
		}
		name := n.nameFor("mask", f)
		statements = append(statements,
			"CREATE MASKING POLICY IF NOT EXISTS "+name+" AS "+n.signature(f)+" RETURNS "+c.DataType+" -> CAST("+f.body+" AS "+c.DataType+")",
			alter+" MODIFY COLUMN "+n.dialect.QuoteName(c.Name)+" SET MASKING POLICY "+name+" USING "+n.list(f.arguments)+" FORCE")
	}
	return append(statements, "ALTER ROW ACCESS POLICY "+current+" SET BODY -> "+n.filter.body)
}
