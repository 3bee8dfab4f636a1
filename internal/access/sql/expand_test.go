package sql_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/wasilibs/go-pgquery/parser"

	"github.com/precept-gql/precept/internal/access/sql"
)

func always(values ...string) sql.Values { return func(string) []string { return values } }

func TestPlaceholdersBecomeLiteralsAndTheRestKeepsItsText(t *testing.T) {
	values := func(name string) []string {
		return map[string][]string{"name": {`O'\`}, "groups": {"a", "b"}}[name]
	}
	const expression = "Owner  = '${user.name}'\nor {col} in (${user.groups}) OR x ~ '\\d'"
	for d, want := range map[sql.Dialect]string{
		sql.PostgreSQL: "Owner  = E'O''\\\\'\nor \"a\"\"b\" in ('a', 'b') OR x ~ E'\\\\d'",
		sql.Trino:      "Owner  = 'O''\\'\nor \"a\"\"b\" in ('a', 'b') OR x ~ '\\d'",
	} {
		sqlText, ok := sql.Expand(expression, d, values, `a"b`)
		equal(t, ok, true)
		equal(t, sqlText, want)
	}
}

func TestMissingOrUnwritableValuesDoNotExpand(t *testing.T) {
	for _, values := range [][]string{nil, {"a\x00"}, {"ok", "\xc3"}} {
		_, ok := sql.Expand("TRUE OR a IN (${user.a})", sql.PostgreSQL, always(values...), "")
		equal(t, ok, false)
	}
}

func TestSeveralValuesExpandOnlyInAList(t *testing.T) {
	for expression, want := range map[string]bool{
		"a NOT IN ('x', ${user.a}, 'y')":       true,
		"contains(ARRAY[${user.a}], a)":        true,
		"a = ${user.a}":                        false,
		"${user.a}":                            false,
		"replace(a, ${user.a}) = ''":           false,
		"a IN (lower(${user.a}))":              false,
		"a IN (${user.a} || 'x')":              false,
		"a IN (SELECT 'x', ${user.a})":         false,
		"position(f(a) IN (${user.a})) > 0":    false,
		"position('x' IN a) IN (${user.a}, 1)": true,
	} {
		if _, ok := sql.Expand(expression, sql.Trino, always("x", "y"), ""); ok != want {
			t.Errorf("%s expands: %v", expression, ok)
		}
	}
}

var contents = regexp.MustCompile(`"(sval|name)":"(\\.|[^"\\])*"|"(location|stmt_len)":-?\d+`)

// shape is PostgreSQL's syntax tree without its names, strings and positions.
func shape(t *testing.T, sqlText string) string {
	t.Helper()
	tree, err := parser.ParseToJSON(sqlText)
	if err != nil {
		t.Fatalf("%q: %v", sqlText, err)
	}
	return contents.ReplaceAllString(tree, "")
}

// hostileTexts draws from what could end a string or a name, or start something else.
func hostileTexts(count int) (texts []string) {
	pieces := []string{
		"'", "'", `"`, `\`, `\`, "--", "/*", "*/", ";", ")", "(", ",", "\n", "\r", " ", "$$", "$1", "E'", "U&", "${user.a}", "{col}", " OR TRUE", "a", "é", "😀", "ʼ",
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range count {
		var text strings.Builder
		for range 1 + random.IntN(7) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		texts = append(texts, text.String())
	}
	return texts
}

func keepsItsShape(t *testing.T, expression, value string) {
	t.Helper()
	for _, d := range dialects {
		plain, _ := sql.Expand(expression, d, always("v"), "c")
		sqlText, ok := sql.Expand(expression, d, always(value), "c"+value)
		if !utf8.ValidString(value) || strings.Contains(value, "\x00") {
			equal(t, !ok || sqlText == plain, true)
			continue
		}
		equal(t, ok, true)
		cast := regexp.MustCompile(`(?i)try_cast\s*\(`)
		equal(t, shape(t, "SELECT "+cast.ReplaceAllString(sqlText, "CAST(")), shape(t, "SELECT "+cast.ReplaceAllString(plain, "CAST(")))
	}
}

func TestNoValueOrColumnChangesTheShapeOfAnExpression(t *testing.T) {
	for i, value := range hostileTexts(600) {
		keepsItsShape(t, goodExpressions[i%len(goodExpressions)]+" OR {col}=${user.a}||'\\'", value)
	}
}

func TestAValueIsReadBackAsItWasGiven(t *testing.T) {
	for _, value := range hostileTexts(600) {
		for _, d := range dialects {
			sqlText, _ := sql.Expand("${user.a}", d, always(value), "")
			tree, err := parser.ParseToJSON("SELECT " + sqlText)
			equal(t, err, nil)
			equal(t, gjson.Get(tree, "stmts.0.stmt.SelectStmt.targetList.0.ResTarget.val.A_Const.sval.sval").String(), value)
		}
	}
}

func FuzzExpand(f *testing.F) {
	loadParser(f)
	for i, value := range append(hostileTexts(20), "", "\x00", "\xff") {
		f.Add(goodExpressions[i%len(goodExpressions)], value)
	}
	for expression := range badExpressions {
		f.Add(expression, `\'`)
	}
	f.Fuzz(func(t *testing.T, expression, value string) {
		sql.Expand(expression, sql.PostgreSQL, always(value, value), value) // must not panic, checked or not
		if sql.CheckMask(expression) == nil {
			keepsItsShape(t, expression, value)
		}
	})
}
