package gravitino

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// curlCommand matches a command with its continued lines, and a body in single quotes.
var curlCommand = regexp.MustCompile(`curl -sS (?:\\\n|'[^']*'|[^\n'])*`)

func TestGravitinosPublishedCurlCommandsWorkAsTheyStand(t *testing.T) {
	harness.NeedPrograms(t, "sh", "curl")
	const page = "000_ed4e66a324a44eb0.txt"
	paths, _ := filepath.Glob(filepath.Join(harness.OutsideData(t, ".."), "*", page)) // the pattern is well formed
	if len(paths) == 0 {
		t.Skipf("this test needs the outside file %s, in a folder beside that of PRECEPT_TEST_DATA", page)
	}
	text, err := os.ReadFile(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	authority := harness.NewAuthority(t)
	server := authority.Launch(authority.Issue("localhost"), "serve")
	admin := server.NewLake(t)
	admin.Register("TABLE catalog1.sales.orders")

	fill := strings.NewReplacer("{gravitino_host}", strings.TrimPrefix(server.URL, "https://"), "{metalake}", admin.Metalake)
	var answers []gjson.Result
	for _, line := range curlCommand.FindAllString(string(text), -1) {
		command := exec.CommandContext(t.Context(), "sh", "-c", fill.Replace(line))
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "CURL_HOME=" + t.TempDir(), "CURL_CA_BUNDLE=" + authority.CertFile, "TOKEN=" + admin.Token}
		answers = append(answers, gjson.Parse(harness.Finish(t, command).Succeeded(t)))
	}
	harness.Equal(t, len(answers), 3)
	is(t, answers[0].Get("[code,policy.name,policy.content.supportedObjectTypes]"), `[0, "retention_30d", ["catalog", "schema", "table"]]`)
	is(t, answers[1], `{"code": 0, "names": ["retention_30d"]}`)
	is(t, answers[2], `{"code": 0, "metadataObjects": [{"type": "catalog", "fullName": "catalog1"}]}`)
	are(t, admin.Effective("TABLE catalog1.sales.orders"), "retention_30d*")
}
