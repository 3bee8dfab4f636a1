package inventory

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestEveryWayOfWritingAFileGivesTheSameObjects(t *testing.T) {
	const (
		head  = "table_catalog,table_schema,table_name,column_name\n"
		clean = head + "c,s,t,a\nc,s,t,b\n"
		a     = `{"table_catalog": "c", "table_schema": "s", "table_name": "t", "column_name": "a"}`
		b     = `{"Column": "b", "TABLE": " t ", "schema": "\u0073", "database": "c", "comment": null, "other": {"table": [1]}}`
	)
	with := func(separator string) string { return strings.ReplaceAll(clean, ",", separator) }
	for name, text := range map[string]string{
		"clean":                  clean,
		"gzip":                   zip(t, clean),
		"byte order mark":        "\ufeff" + clean,
		"mixed line ends":        head + "c,s,t,a\rc,s,t,b\r\n",
		"no last line end":       strings.TrimSpace(clean),
		"empty rows":             "\n,,,\n" + head + ",,,\nc,s,t,a\n\n  \n\"\",\"\"\nc,s,t,b\n,,,\n",
		"padding":                head + "c, s, t , a\nc, \"s\" ,t,b\u00a0\n",
		"semicolons":             with(";"),
		"tabs":                   with("\t"),
		"bars":                   with("|") + "(2 rows)\n",
		"stated separator":       "sep=;\n" + with(";"),
		"stated rare separator":  "\"sep=^\"\n" + with("^"),
		"trailing separator":     strings.ReplaceAll(clean, "\n", ",\n"),
		"case and order":         "Column Name,TABLE_NAME ,is_nullable,tableSchema,Table-Catalog\na,t,YES,s,c\nb,t,NO,s,c\n",
		"short headings":         "database,schema,table,column\nc,s,t,a\nc,s,t,b\n",
		"named headings":         "database_name,schema_name,table_name,column_name\nc,s,t,a\nc,s,t,b\n",
		"long heading wins":      "database,table_catalog,schema,table,column\nx,c,s,t,a\nx,c,s,t,b\n",
		"title":                  "[Draft] Columns, of production\n\"Disks of 3.5\nDatabase,c,Schema,s\n\n" + with(";"),
		"rule and count":         head + "-----,----,----,---\nc,s,t,a\nc,s,t,b\n\n(2 rows affected)\n",
		"written nulls":          columns + "c,s,t,a,NULL,NULL,NULL\nc,s,t,b,\\N,\\N,\\N\n",
		"positions as fractions": columns + "c,s,t,b,,1.0E+01,\nc,s,t,a,,9.0,\n",
		"joined exports":         zip(t, "\ufeff"+clean) + zip(t, "\ufeff"+clean),
		"joined, another order":  head + "c,s,t,a\nCOLUMN_NAME,TABLE_NAME,TABLE_SCHEMA,TABLE_CATALOG\nb,t,s,c\n",
		"code block":             "```csv\n" + clean + "```\n",
		"aligned":                " catalog | schema | table | column\n---------+--------+-------+--------\n c       | s      | t     | a\n c       | s      | t     | b\n(2 Zeilen)\n\n",
		"boxed":                  "+--+\n| catalog | schema | table | column |\n+---------+--------+-------+--------+\n| c | s | t | a |\n| c | s | t | b |\n+--+\n",
		"Markdown":               "|catalog|schema|table|column|\n|:--|:--|--|--|\n|c|s|t|a|\n|c|s|t|b|\n",
		"JSON array":             "\n [" + a + ",\n{}," + b + "]\n",
		"JSON Lines":             a + "\r\n \r\n" + b,
		"joined JSON arrays":     "[" + a + "]\n[]\n[" + b + "]",
	} {
		t.Run(name, func(t *testing.T) {
			inv := read(t, text, Options{})
			wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.t (a) (b)")
			if len(inv.Warnings) > 0 {
				t.Error(inv.Warnings)
			}
		})
	}
}

func TestAwkwardCellsSurviveEveryFormat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{",", ";", "\t", "|", `"`, `""`, "\n", " ", "--", "(2 rows)", "é", "名", "😀", `\`, "+", "\x1b[0m", "<b>"}
	rows, want := [][]string{{"catalog", "schema", "table", "comment"}}, []string{"CATALOG c", "SCHEMA c.s"}
	var objects []map[string]string
	for i := range 300 {
		comment := "x"
		for range random.IntN(6) {
			comment += pieces[random.IntN(len(pieces))]
		}
		name, comment := fmt.Sprint("t", i), comment+"x"
		rows, want = append(rows, []string{"c", "s", name, comment}), append(want, "TABLE c.s."+name+" #"+comment)
		objects = append(objects, map[string]string{"catalog": "c", "schema": "s", "table": name, "comment": comment})
	}
	for _, separator := range ",;\t|" {
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma, w.UseCRLF = separator, true
		if err := w.WriteAll(rows); err != nil {
			t.Fatal(err)
		}
		wantObjects(t, read(t, text.String(), Options{}), want...)
	}
	text, err := json.MarshalIndent(objects, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	wantObjects(t, read(t, string(text), Options{}), want...)
}

func TestFileCutInsideAQuotedCellOrAJSONValueIsRefused(t *testing.T) {
	for whole, inside := range map[string]string{
		tables + "c,s,t,,\nc,s,u,,":     "\"two\nlines, and more\"",
		"[" + jsonRow:                   ",\n" + jsonRow + "]",
		jsonRow + "\n":                  jsonRow,
		"catalog;schema;table\nc;s;t\n": `"c;s;u"`,
	} {
		for cut := 1; cut < len(inside); cut++ {
			if _, err := tryRead(whole+inside[:cut], Options{}); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%q: got %v", whole+inside[:cut], err)
			}
		}
	}
}

func TestAlignedCellsMayHoldBarsQuotesAndLines(t *testing.T) {
	wantObjects(t, read(t, ` catalog | schema | table |  comment
---------+--------+-------+-----------
 c       | 名|前  | a|b   | "x" | y
 c       | s      | C++   | about C++
 c       | s      | t     | one      +
         |        |       |   two
`, Options{}), "CATALOG c", "SCHEMA c.名|前", `TABLE c.名|前.a|b #"x" | y`, "SCHEMA c.s", "TABLE c.s.C++ #about C++", "TABLE c.s.t #one\n  two")
}

func TestRowsThatLookLikeMarkupAreStillData(t *testing.T) {
	inv := read(t, "schema\ttable\tcolumn\tcomment\ntable_schema\ttable_name\tNULL\t5\" disks\n", Options{Catalog: "c"})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.table_schema", `TABLE c.table_schema.table_name (NULL #5" disks)`)
	wantObjects(t, read(t, `{"catalog": "c", "schema": 2024, "table": 1.50}`, Options{}), "CATALOG c", "SCHEMA c.2024", `TABLE c.2024."1.50"`)
}

func TestTableCommentMayStandBesideColumns(t *testing.T) {
	inv := read(t, "catalog,schema,table,column,column_comment,table_comment\nc,s,t,a,first,whole\nc,s,t,b,,whole\n", Options{})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.t #whole (a #first) (b)")
}

func TestEnginesTableTypesAreTablesOrViews(t *testing.T) {
	for want, cells := range map[catalog.ObjectType][]string{
		catalog.Table: {"BASE TABLE", "base\u00a0table", "FOREIGN", "LOCAL TEMPORARY", "EXTERNAL TABLE", "EVENT TABLE", "MANAGED", "STREAMING_TABLE", "MANAGED_SHALLOW_CLONE"},
		catalog.View:  {"VIEW", "MATERIALIZED VIEW", "system view"},
	} {
		for _, cell := range cells {
			if got, err := parseTableType(cell); got != want {
				t.Errorf("%q: got %q and %v", cell, got, err)
			}
		}
	}
}

func TestGuessedEncodingAndUnusedCatalogAreWarnedOf(t *testing.T) {
	inv := read(t, tables+"c,s,caf\xe9,,\n", Options{Catalog: "other"})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.café")
	if diff := cmp.Diff([]string{
		"f.csv:2: the file is not UTF-8, and is read as Windows-1252; if it is in another encoding, name that with --encoding",
		`f.csv: --catalog "other" is not used, as every row names another`,
	}, inv.Warnings); diff != "" {
		t.Error(diff)
	}
}

func TestRepeatedRowsAreNotAllKept(t *testing.T) {
	inv := read(t, columns+strings.Repeat("c,s,t,a,,,\n", 10*catalog.MaxColumns), Options{})
	if kept := inv.objects[2].columns; len(kept) != 1 || cap(kept) > 3*catalog.MaxColumns {
		t.Errorf("got %d columns, with room for %d", len(kept), cap(kept))
	}
}

func FuzzAnyTextGivesObjectsOrAPlacedError(f *testing.F) {
	for _, seed := range []string{columns + "c,s,t,a,\"x\",1,\n", "[" + jsonRow + ",]", "sep=^\nschema^table\ns^t", "schema|table\n---+---\n s+| t|\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		inv, err := tryRead(text, Options{Catalog: "c"})
		if err == nil && len(inv.objects) == 0 || err != nil && !strings.HasPrefix(err.Error(), "f.csv:") {
			t.Errorf("got %v and %v", inv, err)
		}
	})
}
