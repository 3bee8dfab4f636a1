package cli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func file(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

const inventory = `table_catalog,table_schema,table_name,column_name,data_type
lake,sales,orders,id,bigint
lake,sales,orders,total,decimal
lake,sales,returns.v2,id,bigint
`

func TestImportCreatesTheMetalakeAndCanBeRunAgain(t *testing.T) {
	admin := harness.Start(t).Caller(t, "fresh", harness.Admin)
	path := file(t, "inventory.csv", inventory)
	admin.Run(t, "import", path).Succeeded(t)
	harness.Are(t, admin.Objects(M{"types": "COLUMN"}, 100), "lake.sales.orders.id", "lake.sales.orders.total", `lake.sales."returns.v2".id`)
	harness.Is(t, admin.Object("CATALOG lake", "mirrored"), `{"mirrored": true}`)

	before := admin.Lake("revision").Raw
	harness.Holds(t, admin.Run(t, "import", path).Succeeded(t), "0 objects created, 0 updated")
	harness.Is(t, admin.Lake("revision"), before)
}

func TestImportOfAFaultyFileWritesNothing(t *testing.T) {
	admin := harness.Start(t).Caller(t, "fresh", harness.Admin)
	admin.Run(t, "import", file(t, "faulty.csv", inventory+"lake,,lost,id,bigint\n")).Failed(t, "faulty.csv", "5", "schema")
	harness.Is(t, admin.Lake("id"), "null")
}

func TestRealWarehouseImportsAndInheritsOnBothStores(t *testing.T) {
	path := harness.OutsideData(t, "warehouse.csv.gz")
	for name, flags := range map[string]func(*testing.T) []string{
		"embedded": func(*testing.T) []string { return nil },
		"mongodb":  func(t *testing.T) []string { return []string{"--mongodb-uri", mongotest.URI(t)} },
	} {
		t.Run(name, func(t *testing.T) {
			admin := harness.Serve(t, flags(t)...).Caller(t, "warehouse", harness.Admin)
			admin.Run(t, "import", path).Succeeded(t)
			tables := admin.Objects(M{"types": "TABLE"}, 1000)
			harness.Equal(t, len(tables), 7860)

			last := "TABLE " + tables[len(tables)-1]
			admin.CreatePolicy("keep")
			admin.Attach("CATALOG "+admin.Object(last, "path").Get("path.0").String(), "keep")
			harness.Are(t, admin.Effective(last), "keep*")
			harness.Are(t, admin.Effective("TABLE "+tables[0]))
		})
	}
}
