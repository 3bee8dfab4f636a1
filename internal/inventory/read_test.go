package inventory

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	tables  = "table_catalog,table_schema,table_name,table_type,comment\n"
	columns = "table_catalog,table_schema,table_name,column_name,data_type,ordinal_position,comment\n"
)

func read(t *testing.T, text string, opts Options) *Inventory {
	t.Helper()
	inv, err := Read("f.csv", strings.NewReader(text), opts)
	if err != nil {
		t.Fatal(err)
	}
	return inv
}

// wantObjects compares what would be sent, written as: TYPE fullName #comment (column type #comment)...
func wantObjects(t *testing.T, inv *Inventory, want ...string) {
	t.Helper()
	describe := func(name, detail, comment string) string {
		return strings.TrimSpace(strings.TrimSuffix(name+" "+detail+" #"+comment, "#"))
	}
	var got []string
	for batch := range inv.batches(nil) {
		for _, o := range batch {
			line := describe(string(o.Type), o.FullName, o.Comment)
			for _, c := range o.Columns {
				line += " (" + describe(c.Name, c.DataType, c.Comment) + ")"
			}
			got = append(got, line)
		}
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

func TestEveryWayOfWritingAFileGivesTheSameObjects(t *testing.T) {
	const (
		head  = "table_catalog,table_schema,table_name,column_name\n"
		clean = head + "c,s,t,a\nc,s,t,b\n"
	)
	for name, text := range map[string]string{
		"clean":             clean,
		"gzip":              zip(t, clean),
		"byte order mark":   zip(t, utf8Mark+clean),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"no last line end":  strings.TrimSpace(clean),
		"empty rows":        "\n" + head + ",,,\nc,s,t,a\n\n  \nc,s,t,b\n",
		"padding":           head + "c, s, t , a\nc,s,t,b\n",
		"case and order":    "Column Name,TABLE_NAME,is_nullable,tableSchema,Table-Catalog\na,t,YES,s,c\nb,t,NO,s,c\n",
		"short headings":    "database,schema,table,column\nc,s,t,a\nc,s,t,b\n",
		"long heading wins": "database,table_catalog,schema,table,column\nx,c,s,t,a\nx,c,s,t,b\n",
		"title":             "Columns of production\nDatabase,c\n" + clean,
		"joined exports":    zip(t, clean) + zip(t, clean),
	} {
		t.Run(name, func(t *testing.T) {
			inv, err := Read(name, iotest.OneByteReader(strings.NewReader(text)), Options{})
			if err != nil || len(inv.Warnings) > 0 {
				t.Fatal(err, inv)
			}
			wantObjects(t, inv, "CATALOG c", "SCHEMA c.s", "TABLE c.s.t (a) (b)")
		})
	}
}

func TestCatalogOptionFillsOnlyWhatTheFileLacks(t *testing.T) {
	opts := Options{Catalog: "given"}
	wantObjects(t, read(t, "schema,table\ns,t\n", opts), "CATALOG given", "SCHEMA given.s", "TABLE given.s.t")
	wantObjects(t, read(t, "catalog,schema,table\nown,s,t\n,s,t\n", opts),
		"CATALOG own", "SCHEMA own.s", "TABLE own.s.t", "CATALOG given", "SCHEMA given.s", "TABLE given.s.t")
	if _, err := Read("f.csv", strings.NewReader("schema,table\ns,t\n"), Options{Catalog: " x"}); err == nil || !strings.HasPrefix(err.Error(), "--catalog: ") {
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
		{"", "1: found no header", catalog.BadInput},
		{"c,s,t\n", "1: found no header", catalog.BadInput},
		{strings.Repeat("title\n", maxTitleRows+1) + tables + "c,s,t,,\n", "1: found no header", catalog.BadInput},
		{"\n" + tables, "2: no rows follow", catalog.BadInput},
		{"schema,table\n", "1: the header lacks table_catalog", catalog.BadInput},
		{"catalog,table\n", "1: the header lacks table_schema", catalog.BadInput},
		{"catalog,schema\n", "1: the header lacks table_name", catalog.BadInput},
		{"catalog,schema,table,TABLE\n", "1: the header has table twice", catalog.BadInput},
		{columns + "c,s,t,a,NUMBER(10,2),1,\n", "2: the row has 8 cells", catalog.BadInput},
		{tables + "c,s,t,,\"a\nb\"\n\nc,s\n", "5: the row has 2 cells", catalog.BadInput},
		{tables + "c,s,t,,\"open\nc,s,u,,\n", "2: a quote is out of place", catalog.BadInput},
		{tables + ",s,t,,\n", "2: the row names no catalog", catalog.BadInput},
		{tables + "c,,t,,\n", "2: the schema name is empty", catalog.BadInput},
		{tables + "c,s,,,\n", "2: the table name is empty", catalog.BadInput},
		{tables + "c,s,t,COLUMN,\n", "2: the column name is empty", catalog.BadInput},
		{tables + "c,s,t\x1b,,\n", `2: the table name "t\x1b" holds a control`, catalog.BadInput},
		{columns + "c,s,t," + strings.Repeat("n", 256) + ",,,\n", "2: the column name", catalog.BadInput},
		{tables + "c,s,t,,caf\xe9\n", `2: the comment "caf\xe9" is not valid UTF-8`, catalog.BadInput},
		{tables + "c,s,t,INDEX,\n", `2: the table_type "INDEX"`, catalog.BadInput},
		{tables + "c,s,t,SCHEMA,\n", "2: the row is a schema", catalog.BadInput},
		{tables + "c,s,t,TABLE,\nc,s,t,VIEW,\n", "3: view c.s.t is a table in an earlier row", catalog.BadInput},
		{"catalog,schema,table,column,table_type\nc,s,t,a,TOPIC\n", "2: topic c.s.t has the column", catalog.BadInput},
		{columns + "c,s,t,a,,-1,\n", `2: the ordinal_position "-1"`, catalog.BadInput},
		{gzipMagic, "1: the file is cut short", catalog.BadInput},
		{zipped[:len(zipped)-4], "3: the file is cut short", catalog.BadInput},
		{zipped[:len(zipped)-1] + "\xff", "3: the file cannot be read (gzip: invalid checksum)", catalog.BadInput},
		{tables + "c,s,t,,x" + long + "\n", "2: the comment has 65537 bytes", catalog.LimitExceeded},
		{columns + "c,s,t,a,x" + long + ",,\n", "2: the data type has 65537 bytes", catalog.LimitExceeded},
		{columns + numbered("c,s,t,c%d,,,\n", catalog.MaxColumns+1), "20002: table c.s.t has 20001 columns", catalog.LimitExceeded},
		{columns + numbered("c,s,t,c%d,,,"+long+"\n", 256), "2: table c.s.t takes", catalog.LimitExceeded},
	} {
		inv, err := Read("f.csv", strings.NewReader(c.text), Options{})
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
	file, err := os.ReadFile("../../../shared/data/warehouse.csv.gz")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the warehouse inventory is absent")
	}
	if err != nil {
		t.Fatal(err)
	}
	before := liveBytes()
	inv, err := Read("warehouse.csv.gz", bytes.NewReader(file), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if held := liveBytes() - before; held > 32<<20 {
		t.Errorf("the inventory holds %d MiB", held>>20)
	}
	if want := (Counts{Catalogs: 152, Schemas: 272, Tables: 7860, Columns: 522_268}); inv.Counts != want || len(inv.Warnings) > 0 {
		t.Errorf("got %+v and %q, want %+v", inv.Counts, inv.Warnings, want)
	}

	unsent := map[string][]columnInput{}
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
		unsent[table] = append(unsent[table], columnInput{Name: cells[3], DataType: cells[4]})
	}
	for batch := range inv.batches(nil) {
		for _, o := range batch {
			if !slices.Equal(o.Columns, unsent[o.FullName]) {
				t.Fatalf("%s has other columns than in the file", o.FullName)
			}
			delete(unsent, o.FullName)
		}
	}
	if len(unsent) > 0 {
		t.Errorf("%d tables are in no batch", len(unsent))
	}
}

func BenchmarkReadMillionTables(b *testing.B) {
	text := columns + numbered("lake,sales,orders_%d,id,bigint,1,\n", 1_000_000)
	for b.Loop() {
		if inv, err := Read("f.csv", strings.NewReader(text), Options{}); err != nil || inv.Counts.Tables != 1_000_000 {
			b.Fatal(err)
		}
	}
}
