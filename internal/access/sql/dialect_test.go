package sql

import (
	"reflect"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestEveryDialectHasAllItsTraits(t *testing.T) {
	for d, dialect := range dialects {
		checkFilled(t, string(d), reflect.ValueOf(dialect))
	}
}

// checkFilled passes over flags, for which false is a value, and over the nil that stands for no queries.
func checkFilled(t *testing.T, path string, value reflect.Value) {
	t.Helper()
	value = reflect.Indirect(value)
	if !value.IsValid() || value.Kind() == reflect.Bool {
		return
	}
	if value.IsZero() {
		t.Errorf("%s is not set", path)
	}
	if value.Kind() != reflect.Struct || value.Type().PkgPath() == "regexp" {
		return
	}
	for i := range value.NumField() {
		checkFilled(t, path+"."+value.Type().Field(i).Name, value.Field(i))
	}
}

func TestAnUnknownDialectCloses(t *testing.T) {
	for _, d := range []Dialect{"", "trino", "ORACLE"} {
		if _, err := Parse("SELECT 1", d, "lake", "sales"); err == nil || !strings.Contains(err.Error(), "is unknown") {
			t.Errorf("Parse in %q gives %v", d, err)
		}
		if sql, ok := Expand("TRUE", d, nil, ""); ok {
			t.Errorf("Expand in %q gives %s", d, sql)
		}
		if sql, applied := Mask(d, catalog.ShowLast4, "c", "text"); sql != "NULL" || applied != catalog.Nullify {
			t.Errorf("Mask in %q gives %s: %s", d, applied, sql)
		}
		if sql := NullUnless(d, "TRUE", "c", ""); sql != "NULL" {
			t.Errorf("NullUnless in %q gives %s", d, sql)
		}
	}
}

func TestNamesAreCaseSensitiveUnlessTheEngineIsKnownToFoldThem(t *testing.T) {
	for d, want := range map[Dialect]bool{PostgreSQL: true, Trino: false, "ORACLE": true} {
		if got := d.CaseSensitiveNames(); got != want {
			t.Errorf("%s: %v", d, got)
		}
	}
}

func TestADialectForFiltersAndMasksQuotesEverythingItsOwnWay(t *testing.T) {
	const d Dialect = "BRACKETS"
	dialects[d] = &traits{
		engine:      "Brackets",
		quoteName:   func(name string) string { return "[" + name + "]" },
		quoteString: func(value string) string { return "<" + value + ">" },
		masks:       dialects[Trino].masks,
	}
	t.Cleanup(func() { delete(dialects, d) })

	expanded, _ := Expand(`f({col}, "a""b", 'it''s', ${user.name})`, d, func(string) []string { return []string{"ana"} }, "c")
	hashed, _ := Mask(d, catalog.Hash, "c", "text")
	nullified, _ := Mask(d, catalog.Nullify, "c", "text")
	for _, c := range []struct{ got, want string }{
		{expanded, `f([c], [a"b], <it's>, <ana>)`},
		{hashed, "lower(to_hex(sha256(to_utf8(CAST([c] AS varchar)))))"},
		{nullified, "CASE WHEN FALSE THEN [c] END"},
		{NullUnless(d, "p", "c", ""), "CASE WHEN (p) THEN [c] END"},
	} {
		if c.got != c.want {
			t.Errorf("got %s; want %s", c.got, c.want)
		}
	}
	if _, err := Parse("SELECT 1", d, "lake", "sales"); err == nil || !strings.Contains(err.Error(), "cannot be rewritten") {
		t.Errorf("Parse gives %v", err)
	}
}
