package push

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

// A service is a system with row filters and masks of its own. Each of its methods writes statements that can be run twice.
type service struct {
	user string // the expression for who is asking

	// before writes the condition that a time, in seconds since 1970, has not come.
	before func(seconds int64) string

	// secure writes the statements for one table. They hide every row first, and show rows again only once the masks are set.
	secure func(n *native) []string

	// keepsApart says that a column which a mask hides or reads cannot be given to the row filter.
	keepsApart bool
}

var services = map[sql.Dialect]service{sql.Snowflake: snowflake, sql.Databricks: databricks}

// A native is the row filter and the masks of one table, for all users at once.
type native struct {
	dialect sql.Dialect
	path    catalog.Path
	columns []column // all that are registered

	filter function
	masks  map[string]function // by column; its first argument is that column
}

// A function is an expression, and the columns that it is given.
type function struct {
	arguments []column
	body      string
}

// A Script is the statements for a service, and what they leave undone.
type Script struct {
	Statements []string
	Warnings   []string
	Unsecured  []string // a line for each table that stays open
}

// Script returns statements that make Snowflake or Databricks enforce a catalog's policies for the stored users.
func (q *Questions) Script(ctx context.Context, dialect sql.Dialect, catalogName string) (*Script, error) {
	target, known := services[dialect]
	if !known {
		return nil, fmt.Errorf("--dialect is %q; a script is for snowflake or databricks", strings.ToLower(string(dialect)))
	}
	if err := q.checkCatalog(ctx, catalogName); err != nil {
		return nil, err
	}
	paths, subjects, err := q.readStored(ctx, catalogName)
	if err != nil {
		return nil, err
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("metalake %q has no stored users, so the script would hide everything from everyone; store them with setMetalakeUser", q.Metalake)
	}
	tables, err := q.ask(ctx, dialect, paths, subjects)
	if err != nil {
		return nil, err
	}
	script := &Script{}
	for _, t := range tables {
		why := unsecurable(t)
		switch {
		case t.Type == catalog.View:
			script.Warnings = append(script.Warnings, t.path.FullName()+" is a view, which shows what its tables show; its own policies are not applied")
		case why != "":
			script.Unsecured = append(script.Unsecured, t.path.FullName()+" is not secured: "+why)
		default:
			script.Statements = append(script.Statements, target.secure(target.native(dialect, t, subjects))...)
			script.Warnings = append(script.Warnings, t.obstacles(subjects)...)
		}
	}
	return script, nil
}

var (
	// A client would put one of its variables in place of these, even inside a quoted name.
	variableMark = regexp.MustCompile(`\$\{|<%|&|\{\{`)

	// A type is text from the registry, so it may hold nothing that ends an expression or starts a comment.
	plainType = regexp.MustCompile(`^(?i)[a-z]\w*( \w+)*(\(\d+(, ?\d+)?\))?$|^(?i)(array|map|struct)<([\w<>:, ]|\(\d+(, ?\d+)?\))+>$`)
)

func unsecurable(t *table) string {
	names := slices.Clone(t.path.Parts)
	for _, c := range t.Columns {
		names = append(names, c.Name)
	}
	switch {
	case len(t.path.Parts) != 3:
		return "its schema is nested"
	case !slices.ContainsFunc(t.Columns, column.hasPlainType):
		return "none of its columns is registered with its type"
	case slices.ContainsFunc(names, variableMark.MatchString):
		return "a name in it has a mark that SQL clients take for a variable"
	}
	return ""
}

func (c column) hasPlainType() bool { return plainType.MatchString(c.DataType) }

const storedQuery = `query PushStored($metalake: String!, $catalog: String!, $tables: String, $users: String) {
  tables: metadataObjects(metalake: $metalake, first: 1000, after: $tables, filter: {under: {type: CATALOG, fullName: $catalog}, types: [TABLE, VIEW]}) {
    nodes { path missing }
    pageInfo { hasNextPage endCursor }
  }
  metalake(name: $metalake) { users(first: 1000, after: $users) { nodes { user: name } pageInfo { hasNextPage endCursor } } }
}`

// readStored pages through the catalog's tables and the metalake's users together.
func (q *Questions) readStored(ctx context.Context, catalogName string) (paths []catalog.Path, subjects []subject, _ error) {
	variables := map[string]string{"metalake": q.Metalake, "catalog": catalog.Path{Type: catalog.Catalog, Parts: []string{catalogName}}.FullName()}
	for {
		var data struct {
			Tables struct {
				Nodes []struct {
					Path    []string
					Missing bool
				}
				PageInfo client.PageInfo
			}
			Metalake struct {
				Users struct {
					Nodes    []subject
					PageInfo client.PageInfo
				}
			}
		}
		if err := q.Server.DoPatiently(ctx, storedQuery, variables, &data); err != nil {
			return nil, nil, err
		}
		for _, node := range data.Tables.Nodes {
			if !node.Missing {
				paths = append(paths, catalog.Path{Type: catalog.Table, Parts: node.Path})
			}
		}
		users := data.Metalake.Users
		subjects = append(subjects, users.Nodes...)
		if !data.Tables.PageInfo.HasNextPage && !users.PageInfo.HasNextPage {
			return paths, subjects, nil
		}
		variables["tables"] = cmp.Or(data.Tables.PageInfo.EndCursor, variables["tables"])
		variables["users"] = cmp.Or(users.PageInfo.EndCursor, variables["users"])
	}
}
