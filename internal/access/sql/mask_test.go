package sql_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

var masks = []catalog.MaskType{catalog.Redact, catalog.ShowFirst4, catalog.ShowLast4, catalog.Hash, catalog.DateShowYear, catalog.Nullify}

func TestAMaskThatDoesNotFitTheTypeNullifies(t *testing.T) {
	text, short, year := masks[:4], masks[:3], masks[4:5]
	for dataType, fits := range map[string][]catalog.MaskType{
		"": text, "STRING": text, "character  varying (64)": text, "varchar(63)": short, "Char(2)": short,
		"date": year, "timestamp(9) with time zone": year, "timestamp_tz": year,
		"bigint": nil, "time": nil, "text[]": nil, "varchar(9)[]": nil, "array(varchar)": nil, "varchar(-1)": nil, "varchar(1); DROP TABLE t": nil,
	} {
		for _, d := range dialects {
			for _, mask := range masks {
				want := catalog.Nullify
				if slices.Contains(fits, mask) {
					want = mask
				}
				sqlText, applied := sql.Mask(d, mask, "c", dataType)
				if applied != want || (applied == catalog.Nullify) != (sqlText == `CASE WHEN FALSE THEN "c" END`) {
					t.Errorf("%s of %q in %s is %s: %s", mask, dataType, d, applied, sqlText)
				}
			}
		}
	}
}

func TestNoNameOrTypeChangesTheShapeOfAMask(t *testing.T) {
	for i, text := range hostileTexts(300) {
		d, mask := dialects[i/len(masks)%2], masks[i%len(masks)]
		for _, dataType := range []string{"char(70)", "timestamptz"} {
			plain, _ := sql.Mask(d, mask, "c", dataType)
			named, _ := sql.Mask(d, mask, text, dataType)
			equal(t, shape(t, "SELECT "+named), shape(t, "SELECT "+plain))
			if typed, applied := sql.Mask(d, mask, "c", dataType+text); applied != catalog.Nullify {
				equal(t, typed, plain)
			}
		}
	}
}

func BenchmarkMaskOf1269Columns(b *testing.B) {
	types := []string{"text", "character varying(255)", "bigint", "timestamp(6) with time zone"}
	names := make([]string, 1269)
	for i := range names {
		names[i] = "column_" + strconv.Itoa(i)
	}
	for b.Loop() {
		for i, name := range names {
			sql.Mask(sql.PostgreSQL, masks[i%len(masks)], name, types[i%len(types)])
		}
	}
}
