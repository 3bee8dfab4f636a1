package bench

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// BenchmarkOPA asks Precept and Open Policy Agent which policies reach some tables. OPA holds
// the data in memory, indexed for the question, and checks no token.
func BenchmarkOPA(b *testing.B) {
	binary, err := exec.LookPath("opa")
	if err != nil {
		b.Skip("this benchmark needs opa on PATH: go install github.com/open-policy-agent/opa@latest")
	}
	l := governedLake(b)
	url := startOPA(b, binary, l)
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin, _ := l.load(b, serve())
		atEachPageSize(b, l, func(b *testing.B, pages [][]string) {
			bodies := make([]M, len(pages))
			for i, page := range pages {
				paths := make([][]string, len(page))
				for j, table := range page {
					paths[j] = strings.Split(table, ".")
				}
				bodies[i] = M{"input": M{"user": reader, "tables": paths}}
			}
			precept, opa := policyLoad(b, admin, pages), newLoad(b, url+"/v1/data/governance/page", "", `"result":[[`, bodies)
			sameAnswers(b, precept, entityPolicies, opa, "result")
			compare(b, side{"precept", precept.rate}, side{"opa", opa.rate})
		})
	})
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
	return M{"catalogs": catalogs, "users": M{reader: M{"catalogs": usable, "policies": set(l.readable)}}}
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
