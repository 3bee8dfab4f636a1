package inventory

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/textfile"
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	tables  = "table_catalog,table_schema,table_name,table_type,comment\n"
	jsonRow = `{"catalog": "c", "schema": "s", "table": "t"}`
	columns = "table_catalog,table_schema,table_name,column_name,data_type,ordinal_position,comment\n"
)

func tryRead(text string, opts Options) (*Inventory, error) {
	return Read(textfile.New("f.csv", strings.NewReader(text), MaxBytes, nil), opts)
}

func read(t *testing.T, text string, opts Options) *Inventory {
	t.Helper()
	inv, err := tryRead(text, opts)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// wantObjects compares what would be sent, written as: TYPE fullName #comment (column type #comment)...
func wantObjects(t *testing.T, inv *Inventory, want ...string) {
	t.Helper()
	describe := func(name, detail, comment string) string {
		return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(name+" "+detail)+" #"+comment, "#"))
	}
	var got []string
	for o := range inv.Objects() {
		line := describe(string(o.Type), o.FullName, o.Comment)
		for _, c := range o.Columns {
			line += " (" + describe(c.Name, c.DataType, c.Comment) + ")"
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func zip(t *testing.T, text string) string {
	t.Helper()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return zipped.String()
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestCatalogOptionFillsOnlyWhatTheFileLacks(t *testing.T) {
	opts := Options{Catalog: "given"}
	wantObjects(t, read(t, "schema,table\ns,t\n", opts), "CATALOG given", "SCHEMA given.s", "TABLE given.s.t")
	wantObjects(t, read(t, "catalog,schema,table\nown,s,t\n,s,t\n", opts),
		"CATALOG own", "SCHEMA own.s", "TABLE own.s.t", "CATALOG given", "SCHEMA given.s", "TABLE given.s.t")
	if _, err := tryRead("schema,table\ns,t\n", Options{Catalog: " x"}); err == nil || !strings.HasPrefix(err.Error(), "--catalog: ") {
		t.Errorf("got %v", err)
	}
}

func TestCellIsOneBareName(t *testing.T) {
	wantObjects(t, read(t, columns+`a.b,eu:retail,"say ""hi""",x.y,"NUMBER(10,2)",,"two`+"\nlines\"\n", Options{}),
		`CATALOG "a.b"`, `SCHEMA "a.b"."eu:retail"`, `TABLE "a.b"."eu:retail"."say ""hi""" (x.y NUMBER(10,2) #two`+"\nlines)")
}

func TestScatteredColumnsGatherInOrdinalOrder(t *testing.T) {
	inv := read(t, columns+"c,s,t,z,,,\nc,s,t,ten,int,10,\nc,s,u,x,,1,\nc,s,t,two,int,2.0,second\nc,s,t,y,,,\nc,s,t,,,,the table\n", Options{})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.t #the table (two int #second) (ten int) (z) (y)", "TABLE c.s.u (x)")
}

func TestTableTypeChoosesTheTypeOfObject(t *testing.T) {
	inv := read(t, tables+`c,s,a,BASE TABLE,
c,s,b,foreign,
c,s,v,,
c,s,v,MATERIALIZED_VIEW,daily
c,s,v,,
c,s,a,topic,
c,s,,SCHEMA,sales
d,,,Catalog,empty
`, Options{})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.s #sales", "TABLE c.s.a", "TABLE c.s.b", "VIEW c.s.v #daily", "TOPIC c.s.a", "CATALOG d #empty")
	if want := (Counts{Catalogs: 2, Schemas: 1, Tables: 2, Views: 1, Others: 1}); inv.Counts != want {
		t.Errorf("got %+v, want %+v", inv.Counts, want)
	}
}

func TestRowsThatDisagreeAreOneObjectWithAWarning(t *testing.T) {
	inv := read(t, columns+`c,s,Café,id,,,
c,s,CAFE`+"\u0301"+`,ID,int,,
c,s,CAFE`+"\u0301"+`,n,text,,
c,s,Café,n,date,,
c,s,Café,,,,first
c,s,Café,,,,second
`, Options{})
	wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.Café #first (id int) (n text)")
	if diff := cmp.Diff([]string{
		"f.csv:3: \"CAFE\u0301\" is taken to be table c.s.Café of line 2, as names ignore case and Unicode form",
		"f.csv:7: table c.s.Café has another comment in an earlier row, which stands",
		`f.csv:3: the column "ID" of table c.s.Café is taken to be "id" of line 2, as names ignore case and Unicode form`,
		`f.csv:5: the column "n" of table c.s.Café has another data type, comment or position on line 4, which stands`,
	}, inv.Warnings); diff != "" {
		t.Error(diff)
	}
}

func TestWarningsAreBounded(t *testing.T) {
	got := read(t, tables+numbered("c,s,t%d,,\nc,s,T%[1]d,,\n", maxWarnings+7), Options{}).Warnings
	if len(got) != maxWarnings+1 || got[maxWarnings] != "f.csv: and 7 more warnings" {
		t.Errorf("got %d warnings, the last %q", len(got), got[len(got)-1])
	}
}

func TestErrorsGiveFileLineAndCause(t *testing.T) {
	zipped, long := zip(t, tables+"c,s,t,,\n"), strings.Repeat("x", catalog.MaxTextBytes)
	for _, c := range []struct {
		text, want string
		code       catalog.Code
	}{
		{"", "1: the file is empty", catalog.BadInput},
		{"c,s,t\n", "1: found no header", catalog.BadInput},
		{strings.Repeat("title\n", maxTitleLines+1) + tables + "c,s,t,,\n", "1: found no header", catalog.BadInput},
		{"\n" + tables, "2: no rows follow", catalog.BadInput},
		{"schema,table\n", "1: the header lacks table_catalog", catalog.BadInput},
		{"catalog,table\n", "1: the header lacks table_schema", catalog.BadInput},
		{"catalog,schema\n", "1: the header lacks table_name", catalog.BadInput},
		{"catalog,schema,table,TABLE\n", "1: the header has table_name twice", catalog.BadInput},
		{columns + "c,s,t,a,NUMBER(10,2),1,\n", "2: the row has 8 cells", catalog.BadInput},
		{tables + "c,s,t,,\"a\nb\"\n\nc,s\n", "5: the row has 2 cells", catalog.BadInput},
		{tables + "c,s,t,,\"open\nc,s,u,,\n", "2: a quote is never closed", catalog.BadInput},
		{tables + ",s,t,,\n", "2: the row names no catalog", catalog.BadInput},
		{tables + "c,,t,,\n", "2: the schema name is empty", catalog.BadInput},
		{tables + "c,s,,,\n", "2: the table name is empty", catalog.BadInput},
		{tables + "c,s,t,COLUMN,\n", "2: the column name is empty", catalog.BadInput},
		{tables + "c,s,t\x1b,,\n", `2: the table name "t\x1b" holds a control`, catalog.BadInput},
		{columns + "c,s,t," + strings.Repeat("n", 256) + ",,,\n", "2: the column name", catalog.BadInput},
		{tables + "c,s,é,,\nc,s,t,,caf\xe9\n", "3: the byte 0xE9 is not UTF-8", catalog.BadInput},
		{tables + "c,s,t,,\"a\" b\n", "2: a cell goes on after its closing quote", catalog.BadInput},
		{tables + "c,s,t,,\nc;s;u;;\n", "3: the row has 1 cells", catalog.BadInput},
		{tables + "c,s,t,,\nTotal,,,,1\n", "3: the schema name is empty", catalog.BadInput},
		{"Database,c,Schema,s\ncatalog,table,column\n", "2: the header lacks table_schema", catalog.BadInput},
		{"catalog|schema|table\n--+--+--\nc|s\n", "3: the row does not line up", catalog.BadInput},
		{"catalog|schema|table\n--+--+--\nc|s|t|u\n", "3: the row does not line up", catalog.BadInput},
		{"catalog|schema|table\n---+---+---\n c | s | t+\n", "3: the file ends inside a cell", catalog.BadInput},
		{"[]", "1: the file lists nothing", catalog.BadInput},
		{"// export\n[" + jsonRow + "]", "1: found no header", catalog.BadInput},
		{"[\n" + jsonRow, "2: the JSON is cut short", catalog.BadInput},
		{"[\n" + jsonRow + ",\n]", "3: the JSON is not valid", catalog.BadInput},
		{"[\n" + jsonRow + "\n" + jsonRow + "]", "3: the JSON is not valid", catalog.BadInput},
		{"[" + jsonRow + ",\n{\n\"a\":\nNaN}]", "4: the JSON is not valid", catalog.BadInput},
		{jsonRow + "\n]", "2: the JSON is not valid", catalog.BadInput},
		{strings.Repeat(jsonRow+"\n", 500) + "{\n\"catalog\": \"c\"\n}", "501: the object lacks table_name", catalog.BadInput},
		{`{"rows": [` + jsonRow + `]}`, "1: the object lacks table_name", catalog.BadInput},
		{`[["c", "s", "t"]]`, `1: "[\"c\", \"s\", \"t\"]" is not an object`, catalog.BadInput},
		{`{"catalog": "c", "schema": "s", "table": "t", "table": "u"}`, "1: the object has table_name twice", catalog.BadInput},
		{`{"catalog": "c", "schema": ["s"], "table": "t"}`, "1: the table_schema is", catalog.BadInput},
		{`{"catalog": "c", "schema": null, "table": "t"}`, "1: the schema name is empty", catalog.BadInput},
		{zip(t, jsonRow+"\n") + "trailing bytes", "2: the file cannot be read", catalog.BadInput},
		{columns + "c,s,t,a,,1.000,\n", `2: the ordinal_position "1.000"`, catalog.BadInput},
		{columns + "c,s,t,a,,NaN,\n", `2: the ordinal_position "NaN"`, catalog.BadInput},
		{columns + "c,s,t,a,,1.5e0,\n", `2: the ordinal_position "1.5e0"`, catalog.BadInput},
		{tables + strings.Repeat("x", catalog.MaxRowBytes+1), "2: the row is longer", catalog.LimitExceeded},
		{tables + `c,s,t,,"` + strings.Repeat(long+"\n", 64), "2: the row is longer", catalog.LimitExceeded},
		{jsonRow + "\n" + `{"a": "` + strings.Repeat(long, 65), "2: the row is longer", catalog.LimitExceeded},
		{tables + "c,s,t,INDEX,\n", `2: the table_type "INDEX"`, catalog.BadInput},
		{tables + "c,s,t,SCHEMA,\n", "2: the row is a schema", catalog.BadInput},
		{tables + "c,s,t,TABLE,\nc,s,t,VIEW,\n", "3: view c.s.t is a table in an earlier row", catalog.BadInput},
		{"catalog,schema,table,column,table_type\nc,s,t,a,TOPIC\n", "2: topic c.s.t has the column", catalog.BadInput},
		{columns + "c,s,t,a,,-1,\n", `2: the ordinal_position "-1"`, catalog.BadInput},
		{zipped[:2], "1: the file is cut short", catalog.BadInput},
		{zipped[:len(zipped)-4], "3: the file is cut short", catalog.BadInput},
		{zipped[:len(zipped)-1] + "\xff", "3: the file cannot be read (gzip: invalid checksum)", catalog.BadInput},
		{tables + "c,s,t,,x" + long + "\n", "2: the comment has 65537 bytes", catalog.LimitExceeded},
		{columns + "c,s,t,a,x" + long + ",,\n", "2: the data type has 65537 bytes", catalog.LimitExceeded},
		{columns + numbered("c,s,t,c%d,,,\n", catalog.MaxColumns+1), "20002: table c.s.t has 20001 columns", catalog.LimitExceeded},
		{columns + numbered("c,s,t,c%d,,,"+long+"\n", 256), "2: table c.s.t takes", catalog.LimitExceeded},
	} {
		inv, err := tryRead(c.text, Options{})
		if inv != nil || err == nil || !strings.HasPrefix(err.Error(), "f.csv:"+c.want) || catalog.CodeOf(err) != c.code {
			t.Errorf("got %v (%s), want %s with %q", err, catalog.CodeOf(err), c.code, c.want)
		}
	}
}

func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestWarehouseIsReadWholeInLittleMemory(t *testing.T) {
	file, err := os.ReadFile(harness.OutsideData(t, "warehouse.csv.gz"))
	if err != nil {
		t.Fatal(err)
	}
	before := liveBytes()
	inv, err := Read(textfile.New("warehouse.csv.gz", bytes.NewReader(file), MaxBytes, nil), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if held := liveBytes() - before; held > 32<<20 {
		t.Errorf("the inventory holds %d MiB", held>>20)
	}
	if want := (Counts{Catalogs: 152, Schemas: 272, Tables: 7860, Columns: 522_268}); inv.Counts != want || len(inv.Warnings) > 0 {
		t.Errorf("got %+v and %q, want %+v", inv.Counts, inv.Warnings, want)
	}

	unseen := map[string][]Column{}
	unzipped, err := gzip.NewReader(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(unzipped).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, cells := range rows[1:] {
		table := catalog.Path{Type: catalog.Table, Parts: cells[:3]}.FullName()
		unseen[table] = append(unseen[table], Column{Name: cells[3], DataType: cells[4]})
	}
	for o := range inv.Objects() {
		if !slices.Equal(o.Columns, unseen[o.FullName]) {
			t.Fatalf("%s has other columns than in the file", o.FullName)
		}
		delete(unseen, o.FullName)
	}
	if len(unseen) > 0 {
		t.Errorf("%d tables are missing", len(unseen))
	}
}

func BenchmarkReadMillionTables(b *testing.B) {
	text := columns + numbered("lake,sales,orders_%d,id,bigint,1,\n", 1_000_000)
	for b.Loop() {
		if inv, err := tryRead(text, Options{}); err != nil || inv.Counts.Tables != 1_000_000 {
			b.Fatal(err)
		}
	}
}
