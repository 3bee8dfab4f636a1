package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

const shopSchema = `
CREATE SCHEMA "eu:retail";
CREATE TABLE "eu:retail"."orders.v2" (id bigint, gone int, "say ""hi""" text, "größe, 名前|x" numeric(10,2), "NULL" text[]);
ALTER TABLE "eu:retail"."orders.v2" DROP COLUMN gone;
COMMENT ON TABLE "eu:retail"."orders.v2" IS 'All orders; "final" | C++';
COMMENT ON COLUMN "eu:retail"."orders.v2"."say ""hi""" IS E'Two lines,\nit''s 5 €';
CREATE VIEW recent AS SELECT id FROM "eu:retail"."orders.v2";
COMMENT ON VIEW recent IS 'This week';
CREATE MATERIALIZED VIEW totals AS SELECT count(*) AS n FROM recent;
CREATE TABLE bare ();
CREATE TABLE events (day date) PARTITION BY RANGE (day);
CREATE INDEX ON events (day);
CREATE SEQUENCE numbers;
CREATE FOREIGN DATA WRAPPER nowhere;
CREATE SERVER far FOREIGN DATA WRAPPER nowhere;
CREATE FOREIGN TABLE remote (id int) SERVER far;`

// runWithPsql runs a line as a user would, with the database in the environment and precept and psql on PATH.
func runWithPsql(t *testing.T, admin *harness.Caller, url, line string) harness.Outcome {
	t.Helper()
	harness.NeedPrograms(t, "sh")
	like, command := admin.Command(t), exec.Command("sh", "-c", line)
	path := strings.Join([]string{filepath.Dir(like.Path), filepath.Dir(postgres.Psql(t)), os.Getenv("PATH")}, string(os.PathListSeparator))
	command.Dir, command.Env = like.Dir, like.Env
	command.Env = append(command.Env, "PATH="+path, "DATABASE_URL="+url, "PGCLIENTENCODING=UTF8")
	return harness.Finish(t, command)
}

func documentedExport(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(t), "docs", "import.md"))
	if err != nil {
		t.Fatal(err)
	}
	block := regexp.MustCompile("(?s)```sh\n(psql .*?)```").FindSubmatch(page)
	if block == nil {
		t.Fatal("docs/import.md has no command for psql")
	}
	return string(block[1])
}

// tableListing describes each table and view, and then its columns, without the name of the catalog.
func tableListing(admin *harness.Caller) (lines []string) {
	for _, name := range admin.Objects(harness.M{"types": []string{"TABLE", "VIEW"}}, 100) {
		_, short, _ := strings.Cut(name, ".")
		object := admin.Object("TABLE "+name, "type comment children { nodes { name dataType comment } }")
		lines = append(lines, strings.TrimSpace(object.Get("type").String()+" "+short+" "+object.Get("comment").String()))
		for _, column := range object.Get("children.nodes").Array() {
			lines = append(lines, strings.TrimSpace("- "+strings.Join(harness.Strings(column.Get("[name,dataType,comment]")), " ")))
		}
	}
	return lines
}

func TestDocumentedExportImportsAWholeDatabase(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	server := harness.Start(t)
	documented := documentedExport(t)
	postgres.Exec(t, url, shopSchema)
	harness.Holds(t, documented, "--csv")
	for name, format := range map[string]string{
		"as documented": "--csv",
		"semicolons":    "--csv -P csv_fieldsep=';'",
		"aligned":       "",
		"boxed":         "-P border=2 -P title=Shop",
	} {
		t.Run(name, func(t *testing.T) {
			admin := server.NewLake(t)
			outcome := runWithPsql(t, admin, url, strings.Replace(documented, "--csv", format, 1))
			outcome.Succeeded(t)
			harness.Equal(t, outcome.Stderr, "")
			harness.Are(t, tableListing(admin),
				`TABLE "eu:retail"."orders.v2" All orders; "final" | C++`,
				"- id bigint", "- say \"hi\" text Two lines,\nit's 5 €", "- größe, 名前|x numeric(10,2)", "- NULL text[]",
				"TABLE public.bare",
				"TABLE public.events", "- day date",
				"VIEW public.recent This week", "- id bigint",
				"TABLE public.remote", "- id integer",
				"VIEW public.totals", "- n bigint")
		})
	}
}

func TestWholeViewsOfInformationSchemaImportOneAfterTheOther(t *testing.T) {
	t.Parallel()
	url := postgres.URL(t)
	admin := harness.Start(t).NewLake(t)
	// information_schema fails on a foreign table whose wrapper has no handler.
	postgres.Exec(t, url, shopSchema+"DROP FOREIGN TABLE remote")
	for _, export := range []string{
		`--csv -c "SELECT * FROM information_schema.tables WHERE table_schema = 'public'"`,
		`-At -c "SELECT json_agg(c) FROM information_schema.columns c WHERE table_schema = 'public'"`,
	} {
		outcome := runWithPsql(t, admin, url, `psql "$DATABASE_URL" -X `+export+" | precept import -")
		outcome.Succeeded(t)
		harness.Equal(t, strings.Count(outcome.Stderr, "warning:"), strings.Count(export, "information_schema.columns"))
	}
	harness.Are(t, tableListing(admin), "TABLE public.bare", "TABLE public.events", "- day date",
		"VIEW public.recent", "- id bigint")
}
