// Package docs runs the examples in the README and the manual.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/cli/demo"
	"github.com/precept-gql/precept/internal/formats/policyfiles"
	"github.com/precept-gql/precept/test/support/harness"
)

// now is a Wednesday morning in Berlin.
var now = time.Date(2030, time.January, 2, 9, 30, 0, 0, time.UTC)

func pages(t *testing.T) map[string]string {
	t.Helper()
	root := harness.Root(t)
	paths, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	examples, err := filepath.Glob(filepath.Join(root, "examples", "*", "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	texts := map[string]string{}
	for _, path := range append(append(paths, examples...), filepath.Join(root, "README.md"), filepath.Join(root, "CONTRIBUTING.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// An example is a GraphQL operation, and perhaps directly after it the answer.
var example = regexp.MustCompile("(?s)```graphql\n((?:\\{|query|mutation).*?)```\\s*(?:```json\n(.*?)```)?")

// Each page's examples run in order, as the admin of a new demo.
func TestGraphQLExamplesGiveTheAnswersShown(t *testing.T) {
	readme, answers := filepath.Join(harness.Root(t), "README.md"), map[string]int{}
	for path, text := range pages(t) {
		// The gateway's queries are run by the federation tests.
		if filepath.Base(path) == "federation.md" || filepath.Base(filepath.Dir(path)) == "federation" || !example.MatchString(text) {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			admin := harness.Start(t, func(s *harness.Settings) { s.Demo, s.Now = true, func() time.Time { return now } }).Caller(t, demo.Metalake, harness.Admin)
			for _, found := range example.FindAllStringSubmatch(text, -1) {
				answer := admin.Raw(found[1], nil)
				if found[2] != "" {
					harness.Is(t, answer, found[2])
					answers[path]++
				} else if answer.Get("errors").Exists() {
					t.Fatalf("%s\nfailed: %s", found[1], answer.Raw)
				}
			}
		})
	}
	if answers[readme] == 0 {
		t.Fatal("no example with an answer was found in the README")
	}
}

var bundleExample = regexp.MustCompile("(?s)```yaml\n(version: 1\n.*?)```")

func TestBundleExamplesApplyToTheDemo(t *testing.T) {
	admin, found := harness.Start(t, func(s *harness.Settings) { s.Demo = true }).Caller(t, demo.Metalake, harness.Admin), 0
	for _, text := range pages(t) {
		for _, example := range bundleExample.FindAllStringSubmatch(text, -1) {
			var files policyfiles.Set
			files.Read("-", strings.NewReader(example[1]))
			bundle := files.Bundle()
			harness.Are(t, files.Problems())
			found += len(admin.Mutate("applyPolicyBundle", harness.M{"bundle": bundle}, "items { name }").Get("items").Array())
		}
	}
	if found == 0 {
		t.Fatal("no example of a bundle changed anything")
	}
}

var link = regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)

func TestLinksLeadToFilesAndHeadings(t *testing.T) {
	for path, text := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := filepath.Join(filepath.Dir(path), found[1])
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			content, _ := os.ReadFile(target)
			if heading := strings.ReplaceAll(strings.TrimPrefix(found[2], "#"), "-", "[ -]"); heading != "" && !regexp.MustCompile("(?im)^#+ "+heading+"$").Match(content) {
				t.Errorf("%s: %s has no heading for %s", path, found[1], found[2])
			}
		}
	}
}
