package engines_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/harness"
)

// masked is the specification of the masks, written without SQL.
func masked(maskType, value string) string {
	if value == null || maskType == "NULLIFY" {
		return null
	}
	characters := []rune(value)
	hidden := characters
	switch maskType {
	case "HASH":
		return fmt.Sprintf("%x", sha256.Sum256([]byte(value)))
	case "DATE_SHOW_YEAR":
		return value[:4] + "-01-01"
	case "SHOW_FIRST_4":
		hidden = characters[min(4, len(characters)):]
	case "SHOW_LAST_4":
		hidden = characters[:max(0, len(characters)-4)]
	}
	for i, c := range hidden {
		switch {
		case '0' <= c && c <= '9':
			hidden[i] = 'n'
		case !strings.ContainsRune("(),.-@", c):
			hidden[i] = 'x'
		}
	}
	return string(characters)
}

var (
	texts = []string{
		null, "", "a", "abcd", "abcde", "Ab-12 cd3456", "(555) 010-9999, a@b.c", "größe 名前 ٣４", "😀𝟗𠀀😀x😀1😀", "e\u0301e\u0301e\u0301",
		"one\ntwo\r\n3\n", "\n\n\n\n\n", "  both  ", `it's \1 $1 "q" [^]`, "\t\u00a0\u2028/+*",
	}
	days      = []string{null, "2024-02-29", "1999-12-31", "2000-01-01", "1969-07-20", "0800-12-25"}
	textMasks = []string{"REDACT", "SHOW_FIRST_4", "SHOW_LAST_4", "HASH"}
)

// A sample is a column, and the masks that fit its type.
type sample struct {
	dataType string
	values   []string
	fits     []string
}

func samples(d sql.Dialect) []sample {
	var instants, zoned []string
	for _, day := range days[1:5] {
		instants, zoned = append(instants, day+" 23:59:59.123"), append(zoned, day+" 23:59:59.123 UTC")
	}
	year := []string{"DATE_SHOW_YEAR"}
	all := []sample{
		{"varchar", texts, textMasks}, {"varchar(64)", texts, textMasks}, {"varchar(24)", texts, textMasks[:3]},
		{"char(70)", texts, textMasks}, {"char(24)", texts, textMasks[:3]},
		{"date", days, year}, {"timestamp", instants, year}, {"timestamp(3)", instants, year}, {"timestamp(6) with time zone", zoned, year},
		{"integer", []string{"7"}, nil}, {"decimal(10,2)", []string{"1.50"}, nil}, {"double precision", []string{"NaN"}, nil}, {"boolean", []string{"true"}, nil},
	}
	if d == sql.PostgreSQL {
		all = append(all, sample{"text", texts, textMasks}, sample{"json", []string{"{}"}, nil}, sample{"text[]", []string{"{a}"}, nil})
	}
	return all
}

func (s sample) value(row int) string {
	if row < len(s.values) {
		return s.values[row]
	}
	return null
}

func (s sample) masked(maskType string, row int) string {
	value := s.value(row)
	if !slices.Contains(s.fits, maskType) {
		return null
	}
	if strings.HasPrefix(s.dataType, "char") {
		value = strings.TrimRight(value, " ")
	}
	return masked(maskType, value)
}

// masksGiveTheSpecifiedValues compares each mask with a table that was filled with the values of masked.
var allMasks = append([]string{"DATE_SHOW_YEAR", "NULLIFY"}, textMasks...)

// maskedSamples adds a table with a masked column of each type, and returns what a read of it must give.
func (l *lake) maskedSamples(t *testing.T, maskType string) (raw table, want result) {
	t.Helper()
	build := func(name string, value func(sample, int) string) table {
		tb := table{"sales", name, []string{"id:integer"}, nil}
		for row := range texts {
			tb.rows = append(tb.rows, []string{strconv.Itoa(row)})
		}
		for i, s := range samples(l.dialect) {
			tb.columns = append(tb.columns, fmt.Sprintf("c%d:%s", i, s.dataType))
			for row := range texts {
				tb.rows[row] = append(tb.rows[row], value(s, row))
			}
		}
		return tb
	}
	raw = build(strings.ToLower(maskType), sample.value)
	l.add(t, raw)
	l.mask(raw, maskType, "", "c*")
	l.create(t, build("want_"+raw.name, func(s sample, row int) string { return s.masked(maskType, row) }))
	return raw, l.must(t, "SELECT * FROM want_"+raw.name+" ORDER BY id")
}

func masksGiveTheSpecifiedValues(t *testing.T, open engine) {
	l := newLake(t, open)
	for _, maskType := range allMasks {
		raw, want := l.maskedSamples(t, maskType)

		expressions := map[string]string{}
		for _, mask := range l.admin.Ask("dataAccess", l.input(harness.M{"table": raw.fullName(l.catalog)}), "masks { column expression }").Get("masks").Array() {
			expressions[mask.Get("column").String()] = mask.Get("expression").String()
		}
		list := "id"
		for _, column := range want.Names[1:] {
			list += ", " + expressions[column] + " AS " + column
		}
		for i, s := range samples(l.dialect) {
			if oid, _, _ := strings.Cut(want.Types[i+1], "("); l.dialect == sql.PostgreSQL && !slices.Contains(s.fits, maskType) {
				want.Types[i+1] = oid + "(-1)" // PostgreSQL gives a NULL no length
			}
		}
		harness.Equal(t, l.must(t, "SELECT "+list+" FROM "+raw.name+" ORDER BY id"), want)
		harness.Equal(t, l.must(t, l.rewrite(t, "SELECT * FROM "+raw.name+" ORDER BY id")), want)
	}
}

func TestTheMasksOfTheTestsAreThoseOfTheManual(t *testing.T) {
	t.Parallel()
	var got []string
	for _, maskType := range textMasks[:3] {
		got = append(got, masked(maskType, "Ab-12 cd3456"))
	}
	harness.Are(t, got, "xx-nnxxxnnnn", "Ab-1nxxxnnnn", "xx-nnxxx3456")
}
