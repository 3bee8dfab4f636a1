//go:build engines

package real

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

var (
	awkward = []string{
		"", "a", "abcd", "abcde", "Ab-12 cd3456", "(555) 010-9999, a@b.c", "größe 名前 ٣４", "😀𝟗𠀀😀x😀1😀", "e\u0301e\u0301e\u0301",
		"one\ntwo\r\n3\n", "  both  ", `it's \1 $1 "q" [^]`, `\' OR 1=1 --`, "${env:HOME} &x <% y %>", "\t\u00a0\u2028/+*`", `\u0041\%`,
	}
	instants  = []string{"2020-12-31 23:30:00", "2021-01-01 00:00:00", "1969-12-31 23:59:59.5", "2024-02-29 12:00:00", "1900-06-01 00:00:00"}
	maskTypes = []string{"REDACT", "SHOW_FIRST_4", "SHOW_LAST_4", "HASH", "DATE_SHOW_YEAR", "NULLIFY"}
)

// An engine says how it spells the columns of the sample, and how each is shown for comparing.
type engine struct {
	dialect string
	decode  string // from hex
	types   [6]string
	shown   [6]string
}

var (
	inPostgres = engine{"POSTGRESQL", "convert_from(decode('%s', 'hex'), 'UTF8')",
		[6]string{"text", "varchar(30)", "char(70)", "date", "timestamp", "timestamptz"},
		[6]string{"%s", "%s", "rtrim(%s)", "(%s)::text", "to_char(%s, 'YYYY-MM-DD HH24:MI:SS')", "extract(epoch FROM %s)::bigint::text"}}
	inSpark = engine{"DATABRICKS", "decode(unhex('%s'), 'UTF-8')",
		[6]string{"string", "varchar(30)", "char(70)", "date", "timestamp_ntz", "timestamp"},
		[6]string{"%s", "%s", "rtrim(%s)", "string(%s)", "string(%s)", "string(unix_seconds(%s))"}}
	sampleColumns = [6]string{"te`xt\"", "sized", "padded", "day", "local", "instant"}
)

// statements returns those that make the sample, and then one that reads it for each mask and each value of an attribute.
func (e engine) statements(t *testing.T, quote func(string) string, using string) (setup, reads []string) {
	admin := harness.Start(t).NewLake(t)
	var columns []M
	var definitions, rows []string
	for i, name := range sampleColumns {
		columns = append(columns, M{"name": name, "dataType": e.types[i]})
		definitions = append(definitions, quote(name)+" "+e.types[i])
	}
	for i, value := range awkward {
		text := fmt.Sprintf(e.decode, hex.EncodeToString([]byte(value)))
		at := instants[i%len(instants)]
		rows = append(rows, fmt.Sprintf("SELECT %d, %s, %[2]s, %[2]s, DATE '%.10[3]s', CAST('%[3]s' AS %[4]s), CAST('%[3]s+00:00' AS %[5]s)", i, text, at, e.types[4], e.types[5]))
	}
	setup = []string{"CREATE TABLE t (id int, " + strings.Join(definitions, ", ") + ")" + using,
		"INSERT INTO t " + strings.Join(rows, " UNION ALL ") + " UNION ALL SELECT 99, NULL, NULL, NULL, NULL, NULL, NULL"}
	admin.RegisterObjects(harness.Ref("TABLE c.s.t", M{"columns": columns}))
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for _, maskType := range maskTypes {
		admin.Enforce(maskType, "CATALOG c", harness.Mask(maskType, maskType))
		var list []string
		for i, mask := range admin.As(maskType).Ask("dataAccess", M{"table": "c.s.t", "dialect": e.dialect}, "masks { expression }").Get("masks").Array() {
			list = append(list, fmt.Sprintf(e.shown[i], mask.Get("expression").Str))
		}
		reads = append(reads, "SELECT "+strings.Join(list, ", ")+" FROM t ORDER BY id")
	}
	admin.Enforce("own", "CATALOG c", harness.Filter("sam", "\"te`xt\"\"\" IN (${user.value}) OR sized = 'it''s \\1 $1 \"q\" [^]'"))
	for _, value := range awkward {
		subject := M{"user": "sam", "attributes": M{"value": value}}
		filter := admin.Ask("dataAccess", M{"table": "c.s.t", "dialect": e.dialect, "subject": subject}, "rowFilter").Get("rowFilter").Str
		reads = append(reads, "SELECT sized FROM t WHERE "+filter+" ORDER BY id")
	}
	return setup, reads
}

func python(t *testing.T, script, input string) gjson.Result {
	t.Helper()
	command := exec.Command("python", filepath.Join("testdata", script))
	command.Env = append(os.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_USER=sam", "TMPDIR="+t.TempDir())
	command.Stdin = strings.NewReader(input)
	return gjson.Parse(harness.Finish(t, command).Succeeded(t))
}

func spark(t *testing.T, statements []string) []gjson.Result {
	input, _ := json.Marshal(statements)
	return python(t, "spark.py", string(input)).Array()
}

func TestDatabricksMasksAndFiltersGiveOnSparkWhatPostgreSQLsDo(t *testing.T) {
	setup, reads := inSpark.statements(t, func(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }, " USING parquet")
	got := spark(t, append(setup, reads...))[len(setup):]

	url := postgres.URL(t)
	setup, reads = inPostgres.statements(t, func(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }, "")
	postgres.Exec(t, url, strings.Join(setup, ";"))
	db := postgres.Connect(t, url, "")
	for i, read := range reads {
		rows, _ := db.Query(t.Context(), read)
		want, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
		harness.Equal(t, err, nil)
		harness.Equal(t, len(want) > 0, true)
		encoded, _ := json.Marshal(want)
		harness.Is(t, got[i], string(encoded))
	}
}

// script has a stored user for each awkward value, and sam, who reads the rows of one of them.
func script(t *testing.T, dialect, textType string) string {
	admin := harness.Start(t).NewLake(t)
	columns := []string{"id int", "region " + textType, "day date", "at timestamp_tz"}
	for _, maskType := range maskTypes {
		columns = append(columns, strings.ToLower(maskType)+" "+textType)
	}
	if dialect == "databricks" {
		columns[3] = "at timestamp"
	}
	admin.RegisterObjects(harness.Ref("TABLE spark_catalog.default.t", harness.Columns(columns...)))
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Enforce("own", "CATALOG spark_catalog", harness.Filter("@public", "region IN (${user.region})"))
	admin.Enforce("year", "CATALOG spark_catalog", harness.Mask("@public", "DATE_SHOW_YEAR", M{"columns": []string{"day", "at"}}))
	admin.Enforce("until", "CATALOG spark_catalog", harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": "now < timestamp('2999-01-01T00:00:00Z')"}}}))
	for _, maskType := range maskTypes {
		admin.Enforce(maskType, "CATALOG spark_catalog", harness.Mask("sam", maskType, M{"columns": maskType}))
	}
	admin.Mutate("setMetalakeUser", M{"name": "sam", "attributes": M{"region": "EU"}})
	for i, value := range awkward {
		admin.Mutate("setMetalakeUser", M{"name": fmt.Sprint("o'", i), "attributes": M{"region": value}})
	}
	return admin.Run(t, "push", "--script", "--dialect", dialect, "--catalog", "spark_catalog").Succeeded(t)
}

// Spark has Databricks' functions, but cannot attach them to a table.
func TestFunctionsOfADatabricksScriptRunOnSparkTwice(t *testing.T) {
	text := script(t, "databricks", "string")
	functions := regexp.MustCompile(`(?ms)^CREATE FUNCTION.*?;$`).FindAllString(text, -1)
	called := func(statement string) string {
		return regexp.MustCompile(statement + ` (\S+?);? `).FindStringSubmatch(strings.ReplaceAll(text, ";\n", "; "))[1]
	}
	filters := regexp.MustCompile("SET ROW FILTER (\\S+) ON \\(`region`\\)").FindStringSubmatch(text)
	query := fmt.Sprintf("SELECT %s('EU'), %[1]s('a'), %s('Ab-12')", filters[1], called("`redact` SET MASK"))
	results := spark(t, append(append(functions, functions...), query))
	harness.Is(t, results[len(results)-1], `[[true, false, "xx-nn"]]`)
}

func TestSnowflakeScriptIsReadBackByAnotherParser(t *testing.T) {
	text := script(t, "snowflake", "varchar(80)")
	found := python(t, "snowflake.py", text)
	harness.Equal(t, int(found.Get("statements").Int()), strings.Count(text, ";\n"))
	harness.Are(t, harness.Strings(found.Get("columns")), "at", "date_show_year", "day", "hash", "nullify", "redact", "region", "show_first_4", "show_last_4")
	read := harness.Strings(found.Get("strings"))
	for _, value := range append(awkward, "o'3") {
		if !slices.Contains(read, value) {
			t.Errorf("%q is not among %q", value, read)
		}
	}
}
