// Package engines_test runs the SQL that Precept's API returns on real engines.
package engines_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

func TestMain(m *testing.M) {
	defer postgres.Stop()
	harness.Main(m)
}

// null stands for NULL among values, which are otherwise compared as the engine prints them.
const null = "<null>"

type result struct {
	Names, Types []string
	Rows         [][]string
}

// A database is an empty catalog of an engine. Its session looks for tables in the schema sales.
type database struct {
	dialect sql.Dialect
	catalog string
	query   func(t *testing.T, sqlText string) (result, error)
}

// An engine opens a new database.
type engine func(t *testing.T) database

// checks hold on every engine.
var checks = map[string]func(*testing.T, engine){
	"rewritten queries see what a permitted copy holds": rewrittenQueriesMatchACopy,
	"errors do not quote hidden rows":                   errorsQuoteNoHiddenRow,
	"a query cannot supply what a filter lacks":         filtersBindToTheirOwnTable,
	"raw values have no other name":                     rawValuesHaveNoOtherName,
	"a row limit bounds what is read":                   rowLimitsBoundWhatIsRead,
	"an attribute matches itself alone":                 attributesStayText,
	"masks give the specified values and keep types":    masksGiveTheSpecifiedValues,
}

func (db database) must(t *testing.T, sqlText string) result {
	t.Helper()
	rows, err := db.query(t, sqlText)
	if err != nil {
		t.Fatalf("%v\n%s", err, sqlText)
	}
	return rows
}

// A table's columns are each a name, a colon and a type.
type table struct {
	schema, name string
	columns      []string
	rows         [][]string
}

func (tb table) fullName(catalog string) string { return catalog + "." + tb.schema + "." + tb.name }

func (db database) create(t *testing.T, tb table) {
	t.Helper()
	name := sql.Quote(db.catalog) + "." + sql.Quote(tb.schema) + "." + sql.Quote(tb.name)
	var definitions, types, rows []string
	for _, column := range tb.columns {
		column, dataType, _ := strings.Cut(column, ":")
		definitions, types = append(definitions, sql.Quote(column)+" "+dataType), append(types, dataType)
	}
	for _, row := range tb.rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = "CAST('" + strings.ReplaceAll(value, "'", "''") + "' AS " + types[i] + ")"
			if value == null {
				values[i] = "NULL"
			}
		}
		rows = append(rows, "("+strings.Join(values, ", ")+")")
	}
	db.must(t, "CREATE SCHEMA IF NOT EXISTS "+sql.Quote(tb.schema))
	db.must(t, "CREATE TABLE "+name+" ("+strings.Join(definitions, ", ")+")")
	db.must(t, "INSERT INTO "+name+" VALUES "+strings.Join(rows, ", "))
}

// A lake is a database, and a Precept that knows its tables and lets everyone read them.
type lake struct {
	database
	admin      *harness.Caller
	attributes harness.M
}

func newLake(t *testing.T, open engine, tables ...table) *lake {
	t.Helper()
	l := &lake{database: open(t), admin: harness.Start(t).NewLake(t)}
	l.admin.Register("CATALOG " + l.catalog)
	l.admin.Allow("@public", "CATALOG "+l.catalog, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for _, tb := range tables {
		l.add(t, tb)
	}
	return l
}

func (l *lake) add(t *testing.T, tb table) {
	t.Helper()
	l.create(t, tb)
	var columns []harness.M
	for _, column := range tb.columns {
		name, dataType, _ := strings.Cut(column, ":")
		columns = append(columns, harness.M{"name": name, "dataType": dataType})
	}
	l.admin.RegisterObjects(harness.Ref("TABLE "+tb.fullName(l.catalog), harness.M{"columns": columns}))
}

func (l *lake) enforce(tb table, name string, content harness.M) {
	l.admin.CreatePolicy(name, harness.M{"content": content})
	l.admin.Attach("TABLE "+tb.fullName(l.catalog), name)
}

var everyone = harness.M{"groups": []string{"public"}}

func (l *lake) filter(tb table, expression string) {
	l.enforce(tb, "rows_"+strings.ReplaceAll(tb.name, " ", "_"),
		harness.M{"rowFilter": harness.M{"filters": []harness.M{{"audience": everyone, "expression": expression}}}})
}

func (l *lake) mask(tb table, maskType, expression string, columns ...string) {
	rule := harness.M{"audience": everyone, "maskType": maskType}
	if expression != "" {
		rule["expression"] = expression
	}
	l.enforce(tb, strings.ReplaceAll(tb.name, " ", "_")+"_"+maskType,
		harness.M{"columnMask": harness.M{"columns": columns, "masks": []harness.M{rule}}})
}

func (l *lake) input(more harness.M) harness.M {
	more["dialect"], more["subject"] = l.dialect, harness.M{"user": "sam", "attributes": l.attributes}
	return more
}

func (l *lake) rewrite(t *testing.T, sqlText string) string {
	t.Helper()
	input := l.input(harness.M{"sql": sqlText, "defaultCatalog": l.catalog, "defaultSchema": "sales"})
	answer := l.admin.In(t).Ask("rewriteQuery", input, "allowed reason sql")
	if !answer.Get("allowed").Bool() {
		t.Fatalf("%s is denied: %s", sqlText, answer.Get("reason"))
	}
	return answer.Get("sql").String()
}

func lines(rows [][]string) (lines []string) {
	for _, row := range rows {
		line, _ := json.Marshal(row) // strings always encode
		lines = append(lines, string(line))
	}
	return lines
}
