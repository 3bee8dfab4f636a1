package cli

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/precept-gql/precept/test/support/harness"
)

const sampleBundle = `version: 1
tags:
  - name: pii
    attachedObjects:
      - {type: COLUMN, fullName: lake.sales.orders.email, value: high}
policies:
  - name: mask_pii
    comment: |
      Données
      privées
    content:
      columnMask:
        masks:
          - audience: {groups: [public]}
            maskType: HASH
    attachedTags: [{tag: pii}]
roles:
  - name: analysts
    members: [{type: GROUP, name: analysts}]
    grants:
      - on: {type: CATALOG, name: lake}
        privileges: [USE_CATALOG]
`

func saved(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func lakeWithOrders(t *testing.T, server *harness.Server) *harness.Caller {
	t.Helper()
	admin := server.NewLake(t)
	admin.RegisterObjects(harness.Ref("TABLE lake.sales.orders", harness.Columns("id", "email")))
	return admin
}

func TestApplyShowsAPlanOfWhatDiffers(t *testing.T) {
	admin := lakeWithOrders(t, harness.Start(t))
	harness.Holds(t, admin.Run(t, "apply", saved(t, "a.yaml", sampleBundle), "--reason", "first").Succeeded(t), `+ policy "mask_pii"`, "Applied;", "revision 3")
	admin.CreatePolicy("stray")
	edited := saved(t, "b.yaml", strings.NewReplacer("HASH", "NULLIFY", "high", "low", "USE_CATALOG", "USE_SCHEMA", "GROUP", "USER").Replace(sampleBundle))
	harness.Equal(t, admin.Run(t, "apply", edited, "--prune", "--dry-run").Succeeded(t), `~ policy "mask_pii"
    - content.masks[0].maskType: "HASH"
    + content.masks[0].maskType: "NULLIFY"
- policy "stray"
~ column lake.sales.orders.email
    - tag "pii" = "high"
    + tag "pii" = "low"
~ role "analysts"
    - grant ALLOW USE_CATALOG on catalog lake
    + grant ALLOW USE_SCHEMA on catalog lake
    - member group "analysts"
    + member user "analysts"

This was a dry run; metalake "`+admin.Metalake+`" is still at revision 4
`)
	admin.Run(t, "apply", edited, "--expected-revision", "3").Failed(t, "revision 4, not 3")
}

func TestABundleMeansTheSameHoweverItWasSaved(t *testing.T) {
	admin := lakeWithOrders(t, harness.Start(t))
	admin.Run(t, "apply", saved(t, "clean.yaml", sampleBundle)).Succeeded(t)
	encoded := func(as encoding.Encoding) string {
		text, err := as.NewEncoder().String(strings.ReplaceAll(sampleBundle, "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(sampleBundle)); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		encoded(unicode.UTF8BOM), encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)), encoded(charmap.Windows1252), zipped.String(),
		strings.NewReplacer("HASH", `"HASH"`, "name: pii", `'name': 'pii'`).Replace(sampleBundle),
		admin.Run(t, "export").Succeeded(t), admin.Run(t, "export", "--json").Succeeded(t),
	} {
		command := admin.Command(t, "apply", "-", "--prune")
		command.Stdin = strings.NewReader(text)
		harness.Holds(t, harness.Finish(t, command).Succeeded(t), "Nothing to change")
	}
}

func TestEveryProblemHasItsFileAndLine(t *testing.T) {
	admin := lakeWithOrders(t, harness.Start(t))
	first := saved(t, "first.yaml", strings.NewReplacer("orders.email", "orders.mail", "maskType: HASH", "maskType: CUSTOM", "    members:", "    name: twice\n    member:").Replace(sampleBundle))
	second := saved(t, "second.json", "{\"version\": 1, \"role\": [],\n\"tags\": [\n{\"name\": \"PII\"}]}")
	outcome := admin.Run(t, "apply", first, second, saved(t, "empty.yaml", "# nothing\n"), "--prune")
	outcome.Failed(t,
		first+`:5: tag "pii": column lake.sales.orders.mail is not registered`,
		first+`:14: policy "mask_pii": masks[0]: a CUSTOM mask needs an expression`,
		first+`:19: the key "name" is repeated from line 18`,
		first+`:20: role "analysts": the key "member" is unknown`,
		second+`:1: the key "role" is unknown`,
		second+`:3: tag "PII": an earlier tag has the name`,
		"empty.yaml:1: the file is empty", "the 7 problems above")
	admin.Run(t, "apply", saved(t, "good.yaml", sampleBundle), "missing.yaml").Failed(t, "missing.yaml", "nothing was changed")
	blank := saved(t, "blank.yaml", "version: 1\npolicies:\n- name: p\n  content:\n    rowFilter:\n      filters:\n      - audience: {users: [ann]}\n        expression: # id > 1\n")
	admin.Run(t, "apply", blank).Failed(t, "blank.yaml:8: expression has nothing after it")
	admin.Run(t, "apply", saved(t, "none.yaml", "version: 1"), "--expected-revision", "0").Failed(t, "revision 2, not 0")
	gravitino := saved(t, "keep.json", `{"name": "keep", "policyType": "custom", "content": {"supportedObjectTypes": ["table"]}}`)
	admin.Run(t, "apply", gravitino, "--prune").Failed(t, "add a bundle")
	harness.Is(t, admin.Lake("revision"), `{"revision": "2"}`)
}

func TestTheJSONSchemaAdmitsAnExportAndRefusesATypo(t *testing.T) {
	compiled, err := jsonschema.NewCompiler().Compile(saved(t, "schema.json", run(t, "schema", "--bundle").Succeeded(t)))
	if err != nil {
		t.Fatal(err)
	}
	demo := harness.Start(t, func(s *harness.Settings) { s.Demo = true }).Caller(t, "demo", harness.Admin)
	exported := demo.Run(t, "export", "--json").Succeeded(t)
	for text, valid := range map[string]bool{
		exported: true, strings.Replace(exported, `"priority"`, `"priorty"`, 1): false, strings.Replace(exported, `"USER"`, `"user"`, 1): false, `{"version": 2}`: false,
	} {
		value, _ := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err := compiled.Validate(value); (err == nil) != valid {
			t.Errorf("%s\ngave %v", text, err)
		}
	}
}

func TestTwoThousandPoliciesApplyAsOneRevision(t *testing.T) {
	admin := harness.Start(t).NewLake(t)
	admin.RegisterTables("lake", 2000)
	text := "version: 1\npolicies:\n"
	for i := range 2000 {
		text += fmt.Sprintf("- {name: p%d, content: {custom: {supportedObjectTypes: [TABLE]}}, attachedObjects: [{type: TABLE, fullName: lake.s%d.t%d}]}\n", i, i/1000, i)
	}
	harness.Holds(t, admin.Run(t, "apply", saved(t, "many.yaml", text)).Succeeded(t), "is at revision 4")
	harness.Are(t, admin.Effective("TABLE lake.s1.t1999"), "p1999")
}
