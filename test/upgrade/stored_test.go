package upgrade

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// Each folder testdata/formatN holds one metalake in every stored form, with the answers that
// it gave when it was made. Its files are never made again; stored_make_test.go adds a folder.
const (
	storedLake    = "Sample"
	storedAnswers = "answers.json"
	storedBackup  = "precept.backup"
	storedMongo   = "mongodb.json.gz"
)

var storedFiles = []string{"precept.db", "precept-log.db"}

func storedFolder(format int) string { return filepath.Join("testdata", fmt.Sprint("format", format)) }

func TestEveryStoredFormatOpensAnswersAndTakesWrites(t *testing.T) {
	t.Parallel()
	forms := map[string]func(t *testing.T, folder string) (store.Store, error){
		"embedded": func(t *testing.T, folder string) (store.Store, error) {
			dir := t.TempDir()
			placeEmbedded(t, folder, dir)
			return bolt.Open(filepath.Join(dir, storedFiles[0]))
		},
		"mongodb": func(t *testing.T, folder string) (store.Store, error) {
			uri := mongotest.URI(t)
			placeInMongo(t, folder, uri)
			return mongo.Open(t.Context(), uri)
		},
		"backup": func(t *testing.T, folder string) (store.Store, error) {
			file, err := os.ReadFile(filepath.Join(folder, storedBackup))
			noError(t, err)
			path := filepath.Join(t.TempDir(), storedFiles[0])
			_, err = backup.Restore(t.Context(), bytes.NewReader(file), func(ctx context.Context) (store.Restorer, error) { return bolt.Restore(ctx, path) })
			noError(t, err)
			return bolt.Open(path)
		},
	}
	for format := 1; format <= store.Format; format++ {
		for form, open := range forms {
			t.Run(fmt.Sprint(format, "/", form), func(t *testing.T) {
				opened, err := open(t, storedFolder(format))
				noError(t, err)
				t.Cleanup(func() { noError(t, opened.Close()) })
				noError(t, opened.Upgrade(t.Context(), func(store.Progress) {}))
				_, err = opened.Verify(t.Context(), func(damage *store.Damage) { t.Error(damage) })
				noError(t, err)
				wantStoredLake(t, opened, storedFolder(format))
			})
		}
	}
}

func placeEmbedded(t *testing.T, folder, dir string) {
	for _, name := range storedFiles {
		noError(t, os.WriteFile(filepath.Join(dir, name), unpacked(t, filepath.Join(folder, name+".gz")), 0o600))
	}
}

func placeInMongo(t *testing.T, folder, uri string) {
	var collections map[string][]bson.D
	noError(t, bson.UnmarshalExtJSON(unpacked(t, filepath.Join(folder, storedMongo)), true, &collections))
	db := databaseAt(t, uri)
	for name, documents := range collections {
		noError(t, db.CreateCollection(t.Context(), name))
		if len(documents) > 0 {
			_, err := db.Collection(name).InsertMany(t.Context(), documents)
			noError(t, err)
		}
	}
}

func storedAnswersIn(t *testing.T, folder string) (answers []harness.Answer) {
	text, err := os.ReadFile(filepath.Join(folder, storedAnswers))
	noError(t, err)
	var recorded any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	noError(t, decoder.Decode(&recorded))
	correct(recorded)
	text, err = json.Marshal(recorded)
	noError(t, err)
	noError(t, json.Unmarshal(text, &answers))
	return answers
}

// correct puts right the one wrong result in the recorded answers: the owner of a view may maintain it, as it may be a materialized one.
func correct(recorded any) {
	switch value := recorded.(type) {
	case []any:
		for _, item := range value {
			correct(item)
		}
	case map[string]any:
		operations, _ := value["callerOperations"].([]any)
		if value["fullName"] == "lake.sales.totals" && len(operations) > 0 && operations[len(operations)-1] == "GOVERN" {
			value["callerOperations"] = append(operations, "COMPACT", "EXPIRE_SNAPSHOTS", "REMOVE_ORPHAN_FILES", "REWRITE_MANIFESTS")
		}
		for _, member := range value {
			correct(member)
		}
	}
}

func wantStoredLake(t *testing.T, opened store.Store, folder string) {
	answers := storedAnswersIn(t, folder)
	untidy := func() bool {
		heads, err := opened.Heads(t.Context())
		noError(t, err)
		return heads[0].Untidy
	}
	serve := func() *harness.Caller {
		return harness.Start(t, harness.On(harness.Unswept{Store: opened})).Caller(t, storedLake, harness.Admin)
	}
	harness.Equal(t, untidy(), true)
	serve().Gives(answers)

	noError(t, govern.NewSweeper(opened).Sweep(t.Context()))
	harness.Equal(t, untidy(), false)
	admin := serve()
	admin.Gives(answers)

	revision := admin.Lake("revision").Get("revision").Int()
	harness.Equal(t, admin.Mutate("rollbackPolicy", harness.M{"name": "retention", "toVersion": 1}).Get("revision").Int(), revision+1)
	harness.Is(t, admin.Policy("retention", "version content { rules }"), `{"version": 3, "content": {"rules": {"retentionDays": 30}}}`)
	admin.Register("TABLE lake.old.fresh")
	harness.Are(t, admin.Objects(harness.M{"under": harness.Ref("SCHEMA lake.old"), "types": "TABLE"}, 10), "lake.old.fresh")
}

func databaseAt(t *testing.T, uri string) *driver.Database {
	t.Helper()
	client, err := driver.Connect(options.Client().ApplyURI(uri))
	noError(t, err)
	t.Cleanup(func() { noError(t, client.Disconnect(context.Background())) })
	return client.Database(uri[strings.LastIndex(uri, "/")+1:])
}

func unpacked(t *testing.T, path string) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	noError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	noError(t, err)
	content, err := io.ReadAll(reader)
	noError(t, err)
	return content
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
