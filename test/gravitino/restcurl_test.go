package gravitino

import (
	"os"
	"os/exec"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

// A script written for Gravitino asks for its media type, and writes the types of objects in either case.
func TestCurlCreatesAttachesAndListsAPolicyOverTLS(t *testing.T) {
	t.Parallel()
	harness.NeedPrograms(t, "curl")
	authority := harness.NewAuthority(t)
	server := authority.Launch(authority.Issue("localhost"), "serve")
	admin := server.NewLake(t)
	admin.Register(orders)

	curl := func(path string, flags ...string) gjson.Result {
		t.Helper()
		command := exec.CommandContext(t.Context(), "curl", "--silent", "--show-error", "--cacert", authority.CertFile,
			"--header", "Authorization: Bearer "+admin.Token, "--header", "Accept: application/vnd.gravitino.v1+json",
			server.URL+"/api/metalakes/"+admin.Metalake+path)
		command.Args = append(command.Args, flags...)
		// Neither a proxy nor the user's .curlrc takes part.
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "CURL_HOME=" + t.TempDir()}
		return gjson.Parse(harness.Finish(t, command).Succeeded(t))
	}
	post := func(path, body string) gjson.Result {
		t.Helper()
		return curl(path, "--header", "Content-Type: application/json", "--data", body)
	}

	created := post("/policies", `{
		"policyType": "custom", "name": "nightly_copy", "enabled": true, "comment": "Copied to the second site",
		"content": {
			"supportedObjectTypes": ["CATALOG", "SCHEMA", "TABLE"], "properties": {"team": "storage"}, "customRules": {"copies": 2}
		}
	}`)
	is(t, created.Get("[code,policy.name,policy.content.supportedObjectTypes]"), `[0, "nightly_copy", ["catalog", "schema", "table"]]`)
	is(t, post("/objects/catalog/lake/policies", `{"policiesToAdd": ["nightly_copy"]}`), `{"code": 0, "names": ["nightly_copy"]}`)
	is(t, curl("/policies/nightly_copy/objects"), `{"code": 0, "metadataObjects": [{"type": "catalog", "fullName": "lake"}]}`)
	are(t, admin.Effective(orders), "nightly_copy*")
}
