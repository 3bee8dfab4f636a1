package cli

import (
	"testing"

	"golang.org/x/text/encoding/charmap"

	"github.com/precept-gql/precept/test/support/harness"
)

func inWindows1251(t *testing.T, name, text string) string {
	t.Helper()
	encoded, err := charmap.Windows1251.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return file(t, name, encoded)
}

func TestImportReadsTheEncodingThatIsNamed(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	path := inWindows1251(t, "tables.csv", "catalog,schema,table,table_type\nlake,sales,клиент,TABLE\n")
	admin.Run(t, "import", path, "--encoding", "cyrilic").Failed(t, `--encoding "cyrilic" is not an encoding`)
	admin.Run(t, "import", path, "--encoding", "utf-8").Failed(t, "tables.csv:2: ", "--encoding")
	harness.Are(t, admin.Objects(nil, 100))

	outcome := admin.Run(t, "import", path, "--encoding", "windows-1251")
	outcome.Succeeded(t)
	harness.Equal(t, outcome.Stderr, "")
	harness.Are(t, admin.Objects(nil, 100), "lake", "lake.sales", "lake.sales.клиент")
}

func TestApplyWarnsOfTheFallbackAndReadsTheEncodingThatIsNamed(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	path := inWindows1251(t, "tags.yaml", "version: 1\ntags:\n  - name: клиент\n")
	harness.Holds(t, admin.Run(t, "apply", path, "--dry-run").Stderr, "tags.yaml:3: ", "read as Windows-1252", "--encoding")
	harness.Holds(t, admin.Run(t, "apply", path, "--encoding", "windows-1251").Succeeded(t), `+ tag "клиент"`)
}
