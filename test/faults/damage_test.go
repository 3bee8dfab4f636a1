package faults

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/loaders"
	"github.com/precept-gql/precept/test/support/harness"
)

// protect closes data in each of the ways that a lost or changed row could undo.
func protect(admin *harness.Caller) {
	admin.RegisterObjects(harness.Ref("TABLE c.s.open", harness.Columns("id", "ssn", "pay")), harness.Ref("TABLE c.s.denied"))
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	admin.Deny("@temps", "TABLE c.s.denied", "SELECT_TABLE")
	admin.Mutate("setMetalakeUser", harness.M{"name": "ann", "groups": "temps"})
	admin.CreateTag("pii")
	admin.Tag("COLUMN c.s.open.ssn", "pii")
	admin.Enforce("mask", "TAG pii", harness.Mask("@temps", "NULLIFY"))
	admin.Enforce("filter", "SCHEMA c.s", harness.Filter("ann", "id < 5"))
	admin.CreatePolicy("global", harness.Mask("@public", "NULLIFY", harness.M{"columns": "pay"}), harness.M{"global": true})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNoFlippedBitOfAnyRowChangesAnAnswer(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "precept.db")
	sound, err := bolt.Open(path)
	check(t, err)
	admin := harness.Start(t, harness.On(harness.Unswept{Store: sound})).NewLake(t)
	protect(admin)
	rows := harness.Rows(t, sound, admin.Metalake)
	check(t, sound.Close())
	file, err := os.ReadFile(path)
	check(t, err)
	authorizer, err := authz.New(authz.Rules)
	check(t, err)

	// answers has "error" for a question that failed. verified is false if the damage was found.
	ask := func() (answers []string, verified bool) {
		opened, err := bolt.Open(path)
		if err != nil {
			return nil, false
		}
		defer func() { check(t, opened.Close()) }()
		for _, table := range []string{"c.s.open", "c.s.denied"} {
			answers = append(answers, termsOfAnn(t, &query.Service{Store: opened, Cache: loaders.NewCache(1), Authorizer: authorizer, Now: time.Now}, admin.Metalake, table))
		}
		verified = true
		_, err = opened.Verify(t.Context(), func(*store.Damage) { verified = false })
		return answers, verified && err == nil
	}
	want, _ := ask()
	harness.Are(t, want, `[true,"(id < 5)",2]`, `[false,"FALSE",0]`)

	writable, err := os.OpenFile(path, os.O_WRONLY, 0)
	check(t, err)
	defer writable.Close()
	flipped := 0
	for _, row := range rows {
		starts, length := copiesOf(t, file, row)
		for offset := range length {
			write := func(mask byte) {
				for _, start := range starts {
					_, err := writable.WriteAt([]byte{file[start+offset] ^ mask}, int64(start+offset))
					check(t, err)
				}
			}
			write(1 << (flipped % 8))
			got, verified := ask()
			write(0)
			flipped++
			for i, answer := range got {
				if answer != "error" && answer != want[i] {
					t.Errorf("byte %d of %q made the answer %s, not %s", offset, row.Key, answer, want[i])
				}
			}
			if verified {
				t.Errorf("verifying did not find byte %d of %q", offset, row.Key)
			}
		}
	}
	t.Logf("flipped a bit in each of %d bytes of %d rows", flipped, len(rows))
}

func termsOfAnn(t *testing.T, reads *query.Service, metalake, table string) string {
	session := reads.Open(&catalog.Caller{Identity: catalog.Identity{Name: "ann"}})
	defer session.Close()
	terms, err := session.DataAccess(t.Context(), query.DataAccessInput{AccessInput: query.AccessInput{Metalake: metalake}, Table: table, Dialect: sql.PostgreSQL})
	if err != nil {
		return "error"
	}
	masks, err := terms.Masks(t.Context())
	check(t, err)
	text, err := catalog.NewJSON([]any{terms.Allowed(), terms.RowFilter(), len(masks)})
	check(t, err)
	return string(text)
}

// copiesOf returns where a row starts in the file, in pages that are in use or free, and its length with its checksums.
func copiesOf(t *testing.T, file []byte, row store.Row) (starts []int, length int) {
	const checksums = 8
	length = len(row.Key) + checksums + len(row.Value)
	for start := range len(file) - length {
		if bytes.HasPrefix(file[start:], []byte(row.Key)) && bytes.Contains(file[start+len(row.Key):start+length], row.Value) {
			starts = append(starts, start)
		}
	}
	if starts == nil {
		t.Fatalf("the file does not have the row %q", row.Key)
	}
	return starts, length
}

func TestDamageIsAnErrorALogLineAndAMetricAndFailsBackupAndVerify(t *testing.T) {
	t.Parallel()
	server := harness.Serve(t)
	admin := server.NewLake(t)
	protect(admin)
	server.Stop(syscall.SIGTERM)
	run := func(arguments ...string) harness.Outcome {
		return harness.Finish(t, harness.Command(t, append(arguments, "--data-dir", server.DataDir)...))
	}
	harness.Holds(t, run("verify").Succeeded(t), "Metalakes: 1", "damaged: 0")

	path := filepath.Join(server.DataDir, "precept.db")
	file, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, bytes.ReplaceAll(file, []byte("id < 5"), []byte("id < 7")), 0o600))
	verified := run("verify")
	verified.Failed(t, "the store is damaged", "restore")
	harness.Holds(t, verified.Stdout, `the row "policy\x1f`)
	run("backup", "file").Failed(t, "is damaged")

	server.Restart()
	admin.As("ann").Refused(catalog.Internal, "is damaged").Ask("dataAccess", harness.M{"table": "c.s.open"}, "allowed")
	harness.Holds(t, server.Stderr.String(), `"level":"ERROR","msg":"the store is damaged`)
	harness.Equal(t, strings.Contains(admin.Send(http.MethodGet, "/metrics", nil).Body, "\nprecept_store_damage_total 0"), false)
	run("verify").Failed(t, "in use", "stop the server")
}
