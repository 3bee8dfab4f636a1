package docs

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// defaultURL stands for the test's server. No example is ever sent to it.
const defaultURL = "http://127.0.0.1:8090"

// A script is an sh example.
type script struct {
	statements []string
	shown      string // the text block directly after it
}

var (
	shellExample = regexp.MustCompile("(?s)```sh\n(.*?)```\\s*(?:```text\n(.*?)```)?")
	statement    = regexp.MustCompile(`(?s)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[ \t]*#[^\n]*|[^\n])+`)
	comment      = regexp.MustCompile(`(^|\s)#[^'"\n]*$`)
	// The binary under test stands in for these.
	goBuild = regexp.MustCompile(`^go (install \./cmd/precept|test \./\.\.\.)$`)
)

func scripts(page string) (all []script) {
	for _, found := range shellExample.FindAllStringSubmatch(page, -1) {
		s := script{shown: found[2]}
		for _, text := range statement.FindAllString(found[1], -1) {
			text = strings.TrimSpace(comment.ReplaceAllString(text, ""))
			if text != "" && !goBuild.MatchString(text) {
				s.statements = append(s.statements, strings.Replace(text, "go run ./cmd/precept", "precept", 1))
			}
		}
		all = append(all, s)
	}
	return all
}

var (
	program = regexp.MustCompile(`(?:^|[|(&;]) *(?:\w+=[^\s$]* +)*([^\s|(&;)]+)`)
	// An address that is not the test's, a variable that the reader must set, or a file in their home or above the folder.
	outside   = regexp.MustCompile(`\w+://[^\s/'"]*|\$\{?\w+|~/|\.\./|\b(?:localhost|[\w.-]*[a-z\d]\.[\w-]+):\d+`)
	listening = regexp.MustCompile(`(--(?:engine-)?listen[ =]|PRECEPT_(?:ENGINE_)?LISTEN=)\S+`)
)

// need returns what a script needs besides precept, curl and the test's server, or "".
func (s script) need() string {
	for _, text := range s.statements {
		for _, found := range program.FindAllStringSubmatch(withoutText(text), -1) {
			if !slices.Contains([]string{"precept", "curl", "export"}, found[1]) {
				return found[1]
			}
		}
		if strings.Contains(text, "curl") && !strings.Contains(text, defaultURL) && !strings.Contains(text, "$PRECEPT_URL") {
			return "another server"
		}
		for _, found := range outside.FindAllString(listening.ReplaceAllString(text, ""), -1) {
			if !slices.Contains([]string{defaultURL, "$PRECEPT_URL", "$PRECEPT_TOKEN"}, found) {
				return found
			}
		}
	}
	return ""
}

func TestOnlyExamplesThatStayOnTheTestsServerAreRun(t *testing.T) {
	for text, want := range map[string]string{
		"export PRECEPT_TOKEN=$(precept token admin)  # a comment; with more\nprecept export > a.yaml": "",
		"curl " + defaultURL + "/graphql \\\n  -d '{(a|b)\n}'":                                         "",
		"precept serve --engine-listen 127.0.0.1:8091 &":                                               "",
		"precept schema | node types.js":                                                               "node",
		"precept serve --mongodb-uri 'mongodb://db1/precept'":                                          "mongodb://db1",
		"precept export --url http://127.0.0.1:8091":                                                   "http://127.0.0.1:8091",
		"precept serve --otlp-endpoint localhost:4318":                                                 "localhost:4318",
		"curl precept/readyz":                                                                          "another server",
		`precept serve --mongodb-uri "$URI"`:                                                           "$URI",
		"precept completion fish > ~/precept.fish":                                                     "~/",
	} {
		harness.Equal(t, scripts("```sh\n" + text + "\n```")[0].need(), want)
	}
}
