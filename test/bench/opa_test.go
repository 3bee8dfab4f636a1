package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// grantedCatalogs are those in which the group analysts may read.
var grantedCatalogs = []string{"c0", "c1", "c2", "c4", "c5", "c6", "c8", "c9"}

// wideColumns are those of the tables that Trino asks about, as many as the average table of a real warehouse has.
var wideColumns = listOf(66, func(i int) string {
	return fmt.Sprintf("c%d_%s", i, []string{"name", "id", "total", "date", "code", "kind"}[i%6])
})

// BenchmarkOPA asks Precept and Open Policy Agent six questions. OPA holds the data in memory,
// indexed for the question, and checks no token.
func BenchmarkOPA(b *testing.B) {
	binary, err := exec.LookPath("opa")
	if err != nil {
		b.Skip("this benchmark needs opa on PATH: go install github.com/open-policy-agent/opa@latest")
	}
	l := governedLake(b)
	url := startOPA(b, binary, l) + "/v1/data/governance/"
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin, _ := l.load(b, serve())
		policies := func(name string, size int, selection, rule string) {
			b.Run(name, func(b *testing.B) {
				pages := l.pages(size)
				bodies := listOf(len(pages), func(i int) M {
					return M{"input": M{"user": reader, "tables": listOf(size, func(j int) []string { return strings.Split(pages[i][j], ".") })}}
				})
				precept := entityLoad(b, admin, pages, "effectivePolicies { "+selection+" }")
				opa := newLoad(b, url+rule, "", `"result":[[`, bodies)
				sameAnswers(b, precept, entityPolicies, opa, "result")
				compareWithOPA(b, precept, opa)
			})
		}
		policies("one", 1, "name inherited", "page")
		policies("names", 100, "name inherited", "page")
		policies("content", 100, "name inherited policy { policyType version content { rules } }", "content")

		wide := prepareForTrino(admin, l)
		trino := func(name, route, rule string, action func(table string) M) {
			b.Run(name, func(b *testing.B) {
				bodies := listOf(len(wide), func(i int) M { return harness.TrinoInput(action(wide[i]), "analysts") })
				precept := newLoad(b, admin.Server.URL+"/engines/trino/"+admin.Metalake+"/"+route, admin.As("engine").Token, `"result"`, bodies)
				opa := newLoad(b, url+rule, "", `"result"`, bodies)
				for i := range 20 {
					ours, _ := precept.once(b, i)
					theirs, _ := opa.once(b, i)
					answer := map[bool]string{true: "result.#.index", false: "result"}[name == "masks"]
					harness.Is(b, ours.Get(answer), theirs.Get(answer).Raw)
				}
				compareWithOPA(b, precept, opa)
			})
		}
		named := func(table string, more ...M) M {
			return harness.TrinoTable(strings.ReplaceAll(table, ".", "/"), more...)
		}
		trino("select", "allow", "allow", func(table string) M {
			return M{"operation": "SelectFromColumns", "resource": M{"table": named(table, M{"columns": wideColumns[:5]})}}
		})
		trino("filter", "batch", "batch", func(string) M {
			tables := pick(l.chance, l.tables, 200)
			return M{"operation": "FilterTables", "filterResources": listOf(200, func(i int) M { return M{"table": named(tables[i])} })}
		})
		trino("masks", "column-masks", "masks", func(table string) M {
			return M{"operation": "GetColumnMask", "filterResources": listOf(len(wideColumns), func(i int) M {
				return M{"column": named(table, M{"columnName": wideColumns[i], "columnType": "varchar"})}
			})}
		})
	})
}

func compareWithOPA(b *testing.B, precept, opa *load) {
	compare(b, side{"precept", precept.rate}, side{"opa", opa.rate})
	waits := slices.Sorted(slices.Values(precept.waits))
	b.ReportMetric(median(waits), "ms-p50")
	b.ReportMetric(median(waits[len(waits)*98/100:]), "ms-p99")
}

// prepareForTrino lets analysts read most catalogs, masks their names, and returns the tables that it gave columns.
func prepareForTrino(admin *harness.Caller, l *lake) []string {
	for _, catalog := range grantedCatalogs {
		admin.Allow("@analysts", "CATALOG "+catalog, "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	}
	admin.Allow("engine", "METALAKE", "EVALUATE_ACCESS")
	admin.CreatePolicy("names", harness.Mask("@analysts", "NULLIFY", M{"columns": "*name"}), M{"global": true})
	wide := slices.DeleteFunc(pick(l.chance, l.tables, min(500, len(l.tables))), func(table string) bool { return !slices.Contains(grantedCatalogs, table[:2]) })
	columns := harness.Columns(listOf(len(wideColumns), func(i int) string { return wideColumns[i] + " varchar" })...)
	admin.RegisterObjects(listOf(len(wide), func(i int) M { return harness.Ref("TABLE "+wide[i], columns) })...)
	return wide
}

// opaData returns the lake as a tree of objects, in which every step of the policy is a look-up by key.
func opaData(l *lake) M {
	set := func(names []string) map[string]bool {
		members := map[string]bool{}
		for _, name := range names {
			members[name] = true
		}
		return members
	}
	children := func(siblings M, name, fullName, member string) M {
		if siblings[name] == nil {
			siblings[name] = M{"policies": set(l.attached[fullName]), member: M{}}
		}
		return siblings[name].(M)[member].(M)
	}
	catalogs, usable := M{}, map[string]bool{}
	for _, table := range l.tables {
		path := strings.Split(table, ".")
		schemas := children(catalogs, path[0], path[0], "schemas")
		children(schemas, path[1], path[0]+"."+path[1], "tables")[path[2]] = set(l.attached[table])
		usable[path[0]] = true
	}
	definitions := M{}
	for _, name := range l.policies {
		definitions[name] = M{"policyType": "CUSTOM", "version": 1, "content": M{"rules": M{"retentionDays": 30}}}
	}
	return M{"policies": definitions, "groups": M{"analysts": set(grantedCatalogs)}, "catalogs": catalogs, "users": M{reader: M{"catalogs": usable, "policies": set(l.readable)}}}
}

// startOPA serves the lake on a loopback port until the benchmark ends, and returns the base URL.
func startOPA(b *testing.B, binary string, l *lake) string {
	data, err := json.Marshal(opaData(l))
	if err != nil {
		b.Fatal(err)
	}
	file := filepath.Join(b.TempDir(), "data.json")
	if err := os.WriteFile(file, data, 0o600); err != nil {
		b.Fatal(err)
	}
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	address := free.Addr().String()
	if err := free.Close(); err != nil {
		b.Fatal(err)
	}
	command := exec.Command(binary, "run", "--server", "--addr", address, "--skip-version-check",
		"--log-level", "error", "--optimize-store-for-read-speed", filepath.Join("testdata", "policies.rego"), file)
	var output harness.Output
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // it ends by being killed, or its output says why
		close(exited)
	}()
	b.Cleanup(func() {
		_ = command.Process.Kill() // fails only when it has ended already
		<-exited
	})
	harness.Eventually(b, "OPA gets ready", func() bool {
		select {
		case <-exited:
			b.Fatalf("OPA ended:\n%s", output.String())
		default:
		}
		response, err := http.Get("http://" + address + "/health")
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return "http://" + address
}
