//go:build engines

package engines_test

import (
	"encoding/json"
	"maps"
	"strconv"
	"testing"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/test/support/trino"
)

func TestTrino(t *testing.T) {
	checks := maps.Clone(checks)
	checks["the routes give SQL that runs"] = routesGiveSQLThatRuns
	// Catalogs are fixed at start-up, and a check opens two at most.
	etc, opened := map[string]string{}, 0
	for i := range 2 * len(checks) {
		etc["catalog/lake"+strconv.Itoa(i)+".properties"] = trino.MemoryCatalog
	}
	// As docs/sql.md says, a recursive query over a filter with a subquery needs more than Trino's 150.
	etc["config.properties"] = "query.max-stage-count=400\n"
	server := trino.Start(t, etc)
	open := func(*testing.T) database {
		session := trino.Session{Server: server, Catalog: "lake" + strconv.Itoa(opened), Schema: "sales"}
		opened++
		return database{sql.Trino, session.Catalog, func(t *testing.T, sqlText string) (result, error) {
			answer, err := session.Query(t.Context(), sqlText)
			return fromTrino(answer), err
		}}
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) { check(t, open) })
	}
}

func fromTrino(answer trino.Result) (r result) {
	for _, column := range answer.Columns {
		r.Names, r.Types = append(r.Names, column.Name), append(r.Types, column.Type)
	}
	for _, values := range answer.Rows {
		row := make([]string, len(values))
		for i, value := range values {
			row[i] = null // which JSON's null leaves in place
			if json.Unmarshal(value, &row[i]) != nil {
				row[i] = string(value)
			}
		}
		r.Rows = append(r.Rows, row)
	}
	return r
}
