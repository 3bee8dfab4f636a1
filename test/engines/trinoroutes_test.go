//go:build engines

package engines_test

import (
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// asThePluginWould reads a table with the filters and masks that the routes give, for the types that Trino reports.
func (l *lake) asThePluginWould(t *testing.T, tb table) result {
	t.Helper()
	name := l.catalog + "/" + tb.schema + "/" + tb.name
	raw := l.must(t, "SELECT * FROM "+tb.name+" LIMIT 0")
	columns := make([]string, len(raw.Names))
	for i := range columns {
		columns[i] = raw.Names[i] + " " + raw.Types[i]
	}
	list := l.admin.TrinoMasks(name, columns)
	for i, mask := range list {
		list[i] = strings.TrimPrefix(mask+" AS ", " AS ") + raw.Names[i]
	}
	return l.must(t, "SELECT "+strings.Join(list, ", ")+" FROM "+tb.name+" WHERE "+strings.Join(append(l.admin.TrinoFilters(name), "TRUE"), " AND ")+" ORDER BY id")
}

func routesGiveSQLThatRuns(t *testing.T, open engine) {
	l := newLake(t, open)
	for _, maskType := range allMasks {
		raw, want := l.maskedSamples(t, maskType)
		// What the registry says of the types must not matter.
		l.admin.RegisterObjects(harness.Ref("TABLE "+raw.fullName(l.catalog), harness.Columns("c0 bigint", "c1 date")))
		l.filter(raw, "id > 0 AND ${user.name} = 'sam'")
		want.Rows = want.Rows[1:]
		harness.Equal(t, l.asThePluginWould(t, raw), want)
	}

	nested := table{schema: "sales", name: "nested"}
	l.must(t, `CREATE TABLE nested AS SELECT 1 AS id, ARRAY[1] AS a, MAP(ARRAY['k'], ARRAY[1.5]) AS m, CAST(ROW(1) AS ROW("from" integer)) AS r, CAST('secret' AS varchar(6)) AS s`)
	want := l.must(t, "SELECT * FROM nested")
	l.admin.Register("TABLE " + nested.fullName(l.catalog))
	l.mask(nested, "HASH", "", "a", "m", "r")
	l.mask(nested, "CUSTOM", "'withheld'", "s")
	want.Rows = [][]string{{"1", null, null, null, "withhe"}}
	harness.Equal(t, l.asThePluginWould(t, nested), want)

	l.admin.Deny("sam", "CATALOG "+l.catalog, "SELECT_TABLE")
	harness.Equal(t, len(l.asThePluginWould(t, nested).Rows), 0)
}
