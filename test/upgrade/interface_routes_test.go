package upgrade

import (
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/internal/server/compat/gravitino"
	"github.com/precept-gql/precept/internal/server/compat/polaris"
	"github.com/precept-gql/precept/internal/server/compat/trino"
	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/shape"
)

func TestTheRoutesOnlyGrow(t *testing.T) {
	t.Parallel()
	record := shape.Released(t, "routes")
	released, err := record.Read()
	if err != nil {
		t.Fatal(err)
	}
	record.Check(t, probeRoutes(t, append(patternsInTheSource(t), slices.Collect(maps.Keys(released))...)))
}

func TestARouteThatIsNoLongerServedIsSeen(t *testing.T) {
	t.Parallel()
	patterns := patternsInTheSource(t)
	without := probeRoutes(t, patterns, func(s *harness.Settings) { s.NoConsole, s.NoIntrospection = true, true })
	harness.Are(t, shape.Compare(probeRoutes(t, patterns), without).Breaks, "GET / is gone", "GET /playground is gone", "POST /console/link is gone")
}

var patternLiteral = regexp.MustCompile(`"((?:[A-Z]+ )?/[\w/{}$.-]*)"`)

// patternsInTheSource returns whatever could be a route, as an http.ServeMux cannot list its own.
func patternsInTheSource(t *testing.T) []string {
	t.Helper()
	patterns := slices.Collect(maps.Keys(gravitino.Protocol().Routes))
	patterns = slices.AppendSeq(patterns, maps.Keys(trino.Protocol(trino.Settings{}).Routes))
	patterns = slices.AppendSeq(patterns, maps.Keys(polaris.Protocol(polaris.Settings{}).Routes))
	err := filepath.WalkDir(filepath.Join(harness.Root(t), "internal", "server"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		for _, found := range patternLiteral.FindAllStringSubmatch(string(source), -1) {
			patterns = append(patterns, found[1])
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return patterns
}

// wildcards name things that the demo has, so that a 404 can only mean that there is no route.
var wildcards = strings.NewReplacer("{$}", "", "{metalake}", demo.Metalake, "{policy}", "retention_30d", "{type}", "table", "{fullName}", "lake.sales.orders",
	"{tag}", "pii", "{catalog}", "lake", "{schema}", "sales", "{name}", "orders")

// probeRoutes tries each method on each path, and returns those that a new server answers.
func probeRoutes(t *testing.T, patterns []string, options ...harness.Option) shape.Set {
	t.Helper()
	admin := harness.Start(t, append(options, func(s *harness.Settings) { s.Demo = true })...).Caller(t, demo.Metalake, harness.Admin)
	paths := map[string]bool{}
	for _, pattern := range patterns {
		_, path, _ := strings.Cut(wildcards.Replace(pattern), "/")
		path = "/" + path
		if strings.Contains(path, "{") {
			t.Fatalf("%s has a new wildcard; add a value for it to wildcards", pattern)
		}
		// A server redirects such a path to its clean form.
		if !strings.Contains(path, "//") && !strings.Contains(path+"/", "./") {
			paths[path] = true
		}
	}
	set := shape.Set{}
	// DELETE is last, as it takes away what the others ask for. Likewise, a path comes before those above it.
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		for _, path := range slices.Backward(slices.Sorted(maps.Keys(paths))) {
			text := "open"
			if admin.WithToken("").Send(method, path, nil).Status == http.StatusUnauthorized {
				text = "needs a credential"
			}
			if status := admin.Send(method, path, nil).Status; status != http.StatusNotFound && status != http.StatusMethodNotAllowed {
				set[method+" "+path] = shape.Shape{Text: text}
			}
		}
	}
	return set
}
