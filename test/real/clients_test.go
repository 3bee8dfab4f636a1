//go:build engines

package real

import (
	"archive/zip"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
	"github.com/precept-gql/precept/test/support/trino"
)

// benchmarkTexts returns the TPC-H and TPC-DS queries of Trino's product tests, by the catalog that they read.
func benchmarkTexts(t *testing.T) map[string][]string {
	jars, _ := filepath.Glob(filepath.Join(harness.Installed(t, "queries"), "*.jar"))
	jar, err := zip.OpenReader(jars[0])
	harness.Equal(t, err, nil)
	defer jar.Close()
	texts := map[string][]string{}
	for name, folder := range map[string]string{"tpch": "hive_tpch", "tpcds": "tpcds"} {
		files, _ := fs.Glob(jar, "sql-tests/testcases/"+folder+"/*.sql")
		for _, file := range files {
			text, err := fs.ReadFile(jar, file)
			harness.Equal(t, err, nil)
			texts[name] = append(texts[name], string(text))
		}
	}
	return texts
}

func TestBenchmarkQueriesThatPostgreSQLTakesAreRewrittenAsTheyStand(t *testing.T) {
	server := trino.Start(t, map[string]string{
		"catalog/tpch.properties":  "connector.name=tpch\ntpch.column-naming=STANDARD\n",
		"catalog/tpcds.properties": "connector.name=tpcds\n",
	})
	for name, texts := range benchmarkTexts(t) {
		url := postgres.URL(t)
		db := postgres.Connect(t, url, "")
		definitions := trino.Session{Server: server, Catalog: name}.Must(t, `SELECT format('CREATE TABLE %s (%s)', table_name,
			array_join(array_agg(column_name || ' ' || replace(data_type, 'double', 'numeric')), ', '))
			FROM information_schema.columns WHERE table_schema = 'tiny' GROUP BY table_name`)
		for _, row := range definitions.Rows {
			postgres.Exec(t, url, strings.Trim(string(row[0]), `"`))
		}
		admin := harness.Start(t).NewLake(t)
		admin.Run(t, "sync", url).Succeeded(t)
		admin.Enforce("some", "CATALOG "+db.Config().Database, harness.Filter("@public", "1 < 2"))
		admin.Enforce("hide", "CATALOG "+db.Config().Database, harness.Mask("@public", "REDACT", M{"columns": "*name"}))
		valid := 0
		for _, text := range texts {
			if _, err := db.PgConn().Prepare(t.Context(), "", text, nil); err != nil {
				t.Log("PostgreSQL refuses a text itself:", err)
				continue
			}
			valid++
			input := M{"sql": text, "defaultCatalog": db.Config().Database, "defaultSchema": "public"}
			postgres.Exec(t, url, "EXPLAIN "+admin.Ask("rewriteQuery", input, "sql").Get("sql").Str)
		}
		t.Logf("%d of the %d texts of %s are valid, and were rewritten", valid, len(texts), name)
		harness.Equal(t, valid > len(texts)/2, true)
	}
}

// The script asks each ORM the same of a raw table through rewriteQuery, and of a copy that holds only what is permitted.
func TestWhatSQLAlchemyAndDjangoSendIsRewritten(t *testing.T) {
	url := postgres.URL(t)
	postgres.Exec(t, url, `CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE SCHEMA permitted;
		CREATE TABLE people (id int PRIMARY KEY, region text, email text, note text, born date, mood mood, doc jsonb);
		CREATE TABLE orders (id int PRIMARY KEY, person_id int, amount numeric);
		INSERT INTO people SELECT n, (ARRAY['EU', 'US'])[1 + n % 2], n || '@example.org', n || '% of the cats', DATE '1990-01-01' + 400 * n,
			(enum_range(NULL::mood))[1 + n % 3 % 2], jsonb_build_object('k', n % 4) FROM generate_series(1, 20) n;
		INSERT INTO orders SELECT n, n % 9, n * 1.5 FROM generate_series(1, 40) n;
		CREATE TABLE permitted.people (LIKE people INCLUDING ALL); CREATE TABLE permitted.orders AS TABLE orders;
		INSERT INTO permitted.people SELECT id, region, NULL, note, born, mood, doc FROM people WHERE region = 'EU'`)
	name := postgres.Exec(t, url, "SELECT current_database()")
	admin := harness.Serve(t, "--sql-allow-type", "mood").NewLake(t)
	admin.Run(t, "sync", url, "--schema", "public").Succeeded(t)
	admin.Enforce("eu", fmt.Sprintf("TABLE %s.public.people", name), harness.Filter("@public", "region = 'EU'"))
	admin.Enforce("hide", "CATALOG "+name, harness.Mask("@public", "NULLIFY", M{"columns": "email"}))
	command := exec.Command("python", filepath.Join("testdata", "orms.py"), url)
	command.Env = admin.Command(t).Env
	harness.Holds(t, harness.Finish(t, command).Succeeded(t), "22 queries gave the permitted rows")
}
