package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/text/encoding/unicode"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	tablesExport  = "table_catalog,table_schema,table_name,table_type\nlake,sales,orders,BASE TABLE\nlake,sales,Recent,VIEW\nlake,sales,recent,TOPIC\n"
	columnsExport = "table_catalog,table_schema,table_name,column_name\nlake,sales,orders,id\nlake,sales,recent,id\n"
)

func TestImportOfColumnsKeepsTheTypeOfARegisteredView(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.Run(t, "import", file(t, "tables.csv", tablesExport)).Succeeded(t)
	var padding strings.Builder
	for i := range catalog.MaxBatch + 150 {
		fmt.Fprintf(&padding, "\nlake,sales,t%d,id", i)
	}
	outcome := admin.Run(t, "import", file(t, "columns.csv", strings.Replace(columnsExport, "\n", padding.String()+"\n", 1)))
	harness.Holds(t, outcome.Succeeded(t), "1150 objects created, 2 updated")
	harness.Holds(t, outcome.Stderr, "no table_type")
	harness.Equal(t, strings.Count(outcome.Stderr, "warning:"), 1)
	harness.Is(t, admin.Object("VIEW lake.sales.recent", "type children { nodes { name } }"), `{"type": "VIEW", "children": {"nodes": [{"name": "id"}]}}`)
}

func TestImportWarnsOfAnotherTypeInACatalogThatIsNotMirrored(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.Register("CATALOG lake")
	admin.Run(t, "import", file(t, "columns.csv", columnsExport)).Succeeded(t)
	outcome := admin.Run(t, "import", file(t, "tables.csv", tablesExport))
	outcome.Succeeded(t)
	harness.Holds(t, outcome.Stderr, "tables.csv:3: lake.sales.Recent is a view here, but stays the table")
	harness.Equal(t, strings.Count(outcome.Stderr, "warning:"), 1)
	harness.Are(t, admin.Objects(M{"types": "TABLE"}, 100), "lake.sales.orders", "lake.sales.recent")
	harness.Are(t, admin.Objects(M{"types": "TOPIC"}, 100), "lake.sales.recent")
}

func TestImportReadsASpreadsheetsTextFromStandardInput(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Stock\t\r\nSchema\tTable\r\nsales\tgröße\r\n\t\r\n")
	if err != nil {
		t.Fatal(err)
	}
	pipe := func(content string) harness.Outcome {
		command := admin.Command(t, "import", "-", "--catalog", "lake")
		command.Stdin = strings.NewReader(content)
		return harness.Finish(t, command)
	}
	pipe(saved[:len(saved)-1]).Failed(t, "standard input:5: the file is cut short")
	harness.Are(t, admin.Objects(nil, 100))
	pipe(saved).Succeeded(t)
	harness.Are(t, admin.Objects(nil, 100), "lake", "lake.sales", "lake.sales.größe")
}

func TestImportShowsProgressOnATerminalOnly(t *testing.T) {
	admin, path := harness.Start(t).NewLake(t), file(t, "tables.csv", tablesExport)
	harness.Equal(t, admin.Run(t, "import", path).Stderr, "")

	command := admin.Command(t, "import", path)
	terminal, err := pty.Start(command)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal) // a terminal ends with an error when its program does
	if err := command.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, shown)
	}
	harness.Holds(t, string(shown), "Importing", "0/5", "\r0 objects created")
}
