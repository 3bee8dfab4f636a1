package push

import (
	"fmt"
	"regexp"
	"slices"
)

var databricks = service{
	user:   "session_user()",
	before: func(seconds int64) string { return fmt.Sprintf("unix_seconds(current_timestamp()) < %d", seconds) },
	secure: secureInDatabricks,
}

// sizedText matches the types that only a table's column may have.
var sizedText = regexp.MustCompile(`(?i)\b(var)?char\(\d+\)`)

func secureInDatabricks(n *native) (statements []string) {
	define := func(kind string, f function, returns string) (name string) {
		f.arguments = slices.Clone(f.arguments)
		for i, c := range f.arguments {
			f.arguments[i].DataType = sizedText.ReplaceAllString(c.DataType, "string")
		}
		returns = sizedText.ReplaceAllString(returns, "string")
		name = n.nameFor(kind, f)
		statements = append(statements,
			"CREATE FUNCTION IF NOT EXISTS "+name+n.signature(f)+" RETURNS "+returns+" RETURN CAST("+f.body+" AS "+returns+")")
		return name
	}
	alter := "ALTER TABLE " + n.table()
	closed := define("rows", function{body: "FALSE"}, "boolean")
	statements = append(statements, alter+" SET ROW FILTER "+closed+" ON ()")
	for _, c := range n.columns {
		alterColumn := alter + " ALTER COLUMN " + n.dialect.QuoteName(c.Name)
		f, masked := n.masks[c.Name]
		if !masked {
			statements = append(statements, alterColumn+" DROP MASK")
			continue
		}
		set := alterColumn + " SET MASK " + define("mask", f, c.DataType)
		if len(f.arguments) > 1 {
			set += " USING COLUMNS " + n.list(f.arguments[1:])
		}
		statements = append(statements, set)
	}
	filter := define("rows", n.filter, "boolean")
	return append(statements, alter+" SET ROW FILTER "+filter+" ON "+n.list(n.filter.arguments))
}
