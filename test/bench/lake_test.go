package bench

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

var tableCount = flag.Int("tables", 8000, "tables in the metalakes whose read rate is measured, 100 or more")

const (
	schemaCount = 100 // ten in each catalog
	policyCount = 200
	reader      = "rita" // owns nothing, and may select every table
)

// A lake is generated data. It has the same catalogs and schemas at every size.
type lake struct {
	tables   []string // full names, in order
	policies []string
	readable []string            // the policies that the reader may see
	attached map[string][]string // policies by the full name of their object
	chance   *rand.Rand
}

// newLake attaches policies to the catalogs and schemas, and to no table.
func newLake(b *testing.B, tables int) *lake {
	if tables < schemaCount {
		b.Fatalf("%d tables are too few for %d schemas", tables, schemaCount)
	}
	l := &lake{attached: map[string][]string{}, chance: rand.New(rand.NewPCG(1, 2))}
	for i := range policyCount {
		l.policies = append(l.policies, fmt.Sprint("policy", i))
	}
	l.readable = pick(l.chance, l.policies, policyCount*4/5)
	schemas := make([]string, schemaCount)
	for i := range schemas {
		catalog := fmt.Sprint("c", i/10)
		schemas[i] = fmt.Sprint(catalog, ".s", i%10)
		l.attach(schemas[i], 2)
		if i%10 == 0 {
			l.attach(catalog, 3)
		}
	}
	for i := range tables {
		l.tables = append(l.tables, fmt.Sprintf("%s.t%07d", schemas[i*schemaCount/tables], i))
	}
	return l
}

// governedLake has the size that -tables sets, and a policy on every other table.
func governedLake(b *testing.B) *lake {
	l := newLake(b, *tableCount)
	for _, table := range pick(l.chance, l.tables, len(l.tables)/2) {
		l.attach(table, 1)
	}
	return l
}

func (l *lake) attach(object string, count int) {
	l.attached[object] = pick(l.chance, l.policies, count)
}

// pick returns distinct items.
func pick(chance *rand.Rand, from []string, count int) []string {
	picked, taken := make([]string, 0, count), map[int]bool{}
	for len(picked) < count {
		if i := chance.IntN(len(from)); !taken[i] {
			picked, taken[i] = append(picked, from[i]), true
		}
	}
	return picked
}

// pages returns random lists of tables, 20,000 names in all.
func (l *lake) pages(size int) [][]string {
	chance, pages := rand.New(rand.NewPCG(3, 4)), make([][]string, 20_000/size)
	for i := range pages {
		pages[i] = pick(chance, l.tables, size)
	}
	return pages
}

// load fills a new metalake, and returns its owner and how long `precept import` took.
func (l *lake) load(b *testing.B, server *harness.Process) (*harness.Caller, time.Duration) {
	admin, file := server.NewLake(b), filepath.Join(b.TempDir(), "tables.csv")
	inventory := bytes.NewBufferString("table_catalog,table_schema,table_name\n")
	for _, table := range l.tables {
		inventory.WriteString(strings.ReplaceAll(table, ".", ",") + "\n")
	}
	if err := os.WriteFile(file, inventory.Bytes(), 0o600); err != nil {
		b.Fatal(err)
	}
	took := timed(func() { admin.Run(b, "import", file).Succeeded(b) })

	createPolicies(b, admin, l.policies)
	var attachments []M
	for object, policies := range l.attached {
		objectType := []string{"CATALOG ", "SCHEMA ", "TABLE "}[strings.Count(object, ".")]
		attachments = append(attachments, M{"object": harness.Ref(objectType + object), "policiesToAdd": policies})
	}
	mutateAll(b, admin, "associatePolicies", attachments)
	role := admin.Allow(reader, "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Mutate("grantPrivileges", M{"role": role, "grants": grants("POLICY", l.readable, "VIEW_POLICY")})
	return admin, took
}

func grants(securableType string, names []string, privilege string) []M {
	list := make([]M, len(names))
	for i, name := range names {
		list[i] = M{"on": M{"type": securableType, "name": name}, "privileges": privilege}
	}
	return list
}

func createPolicies(b *testing.B, admin *harness.Caller, names []string) {
	inputs := make([]M, len(names))
	for i, name := range names {
		inputs[i] = M{"name": name, "content": harness.Custom}
	}
	mutateAll(b, admin, "createPolicy", inputs)
}

// mutateAll runs a mutation for each input, in no set order: several to a request, and a few requests at once.
func mutateAll(b *testing.B, admin *harness.Caller, mutation string, inputs []M) {
	batches := slices.Collect(slices.Chunk(inputs, 20))
	var failures [3]error
	var writers sync.WaitGroup
	for writer := range failures {
		writers.Go(func() {
			for i := writer; i < len(batches) && failures[writer] == nil; i += len(failures) {
				failures[writer] = tryMutate(admin, mutation, batches[i]...)
			}
		})
	}
	writers.Wait()
	if err := errors.Join(failures[:]...); err != nil {
		b.Fatal(err)
	}
}

// tryMutate runs a mutation for each input in one request. It is safe to call from any goroutine.
func tryMutate(admin *harness.Caller, mutation string, inputs ...M) error {
	var parameters, fields string
	variables := M{}
	for i, input := range inputs {
		document, single := admin.Operation("mutation", mutation, input, "revision")
		parameter, _, _ := strings.Cut(strings.TrimPrefix(document, "mutation($i"), ")")
		name := fmt.Sprint("i", i)
		parameters += " $" + name + parameter
		fields += fmt.Sprintf(" %s: %s(input: $%[1]s) { revision }", name, mutation)
		variables[name] = single["i"]
	}
	response, err := admin.TrySend(http.MethodPost, "/graphql", admin.Body("mutation("+parameters+") {"+fields+"}", variables))
	if err == nil && (response.Status != http.StatusOK || response.JSON().Get("errors").Exists()) {
		return fmt.Errorf("%s failed with HTTP %d: %.500s", mutation, response.Status, response.Body)
	}
	return err
}
