package bench

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func valuesIn(answer gjson.Result) (count int) {
	if answer.Type != gjson.JSON {
		return 1
	}
	for _, inner := range answer.ForEach {
		count += valuesIn(inner)
	}
	return count
}

// BenchmarkSelections gives what a value costs in other selections, over what it costs in the names of effective policies.
func BenchmarkSelections(b *testing.B) {
	l := governedLake(b)
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		admin, _ := l.load(b, serve())
		admin.CreateTag("pii")
		admin.Tag("CATALOG c0", "pii")
		admin.Allow(reader, "METALAKE", "VIEW_TAG")
		wide := prepareForTrino(admin, l)
		asking := func(selection string) *load {
			return newLoad(b, admin.Server.URL+"/graphql", admin.As(reader).Token, `"data"`, []M{admin.Body("query($m: String!) {"+selection+"}", nil)})
		}
		tables := func(selection string) *load {
			return asking("metadataObjects(metalake: $m, filter: {types: TABLE}) { nodes {" + selection + "} }")
		}
		valueRate := func(of *load) func(*testing.B) float64 {
			answer, _ := of.once(b, 0)
			return func(b *testing.B) float64 { return of.rate(b) * float64(valuesIn(answer)) }
		}
		loads := map[string]*load{
			"names":    tables("name fullName type"),
			"details":  tables("id name comment owner { name } audit { createTime } callerOperations"),
			"tags":     tables("name effectiveTags { name inherited source { fullName } }"),
			"policies": tables("name effectivePolicies { sources { kind object { name } } policy { version owner { name } content { rules } } }"),
			"schemas":  asking("metadataObjects(metalake: $m, filter: {types: SCHEMA}, first: 10) { nodes { children { nodes { name type } } } }"),
			"columns":  entityLoad(b, admin, [][]string{wide[:20]}, "children { nodes { name dataType } }"),
		}
		names := policyLoad(b, admin, l.pages(100))
		for _, name := range slices.Sorted(maps.Keys(loads)) {
			b.Run(name, func(b *testing.B) {
				compare(b, side{"benchmark", valueRate(names)}, side{"this", valueRate(loads[name])})
			})
		}
	})
}

// BenchmarkLease compares writes under MongoDB's default lease with writes under none.
func BenchmarkLease(b *testing.B) {
	leased := harness.Serve(b, "--mongodb-uri", mongotest.URI(b)).NewLake(b)
	plain := harness.Serve(b, "--mongodb-uri", mongotest.URI(b), "--mongodb-lease", "0").NewLake(b)
	writing := func(admin *harness.Caller) func(*testing.B) float64 {
		return func(b *testing.B) float64 {
			before := admin.Lake("revision").Get("revision").Int()
			end := time.Now().Add(*roundTime)
			var writers sync.WaitGroup
			for range connections {
				writers.Go(func() {
					for time.Now().Before(end) && !b.Failed() {
						if err := tryMutate(admin, "createMetadataTag", M{"name": rand.Text()}); err != nil {
							b.Error(err)
						}
					}
				})
			}
			writers.Wait()
			return float64(admin.Lake("revision").Get("revision").Int()-before) / (*roundTime + time.Since(end)).Seconds()
		}
	}
	compare(b, side{"leased", writing(leased)}, side{"plain", writing(plain)})
	b.ReportMetric(medianOf(func() { leased.CreateTag(rand.Text()) })-medianOf(func() { plain.CreateTag(rand.Text()) }), "ms-longer")
}
