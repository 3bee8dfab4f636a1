//go:build fixture

package upgrade

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// After raising store.Format, run: go test -tags fixture -run MakeFixture ./test/upgrade
func TestMakeFixtureOfTheCurrentFormat(t *testing.T) {
	folder, dir := storedFolder(store.Format), t.TempDir()
	noError(t, os.Mkdir(folder, 0o755)) // one that exists must stay as it is
	save := func(name string, content []byte) {
		if filepath.Ext(name) == ".gz" {
			var packed bytes.Buffer
			writer := gzip.NewWriter(&packed)
			_, err := writer.Write(content)
			noError(t, errors.Join(err, writer.Close()))
			content = packed.Bytes()
		}
		noError(t, os.WriteFile(filepath.Join(folder, name), content, 0o644))
	}

	embedded, err := bolt.Open(filepath.Join(dir, storedFiles[0]))
	noError(t, err)
	admin := harness.Start(t, harness.On(harness.Unswept{Store: embedded})).Caller(t, storedLake, harness.Admin)
	admin.Mutate("createMetalake", harness.M{"name": storedLake})
	admin.FillSample()
	answers, err := json.MarshalIndent(admin.SampleAnswers(), "", " ")
	noError(t, err)
	save(storedAnswers, append(answers, '\n'))
	var file bytes.Buffer
	_, err = backup.Write(t.Context(), embedded, &file, time.Now())
	noError(t, err)
	save(storedBackup, file.Bytes())

	uri := mongotest.URI(t)
	_, err = backup.Restore(t.Context(), bytes.NewReader(file.Bytes()), func(ctx context.Context) (store.Restorer, error) { return mongo.Restore(ctx, uri) })
	noError(t, err)
	remote, err := mongo.Open(t.Context(), uri)
	noError(t, err)
	for _, s := range []store.Store{embedded, remote} {
		// A metalake that waits to be reclaimed, and a head as a write leaves it.
		other := harness.Start(t, harness.On(harness.Unswept{Store: s})).NewLake(t)
		other.Mutate("deleteMetalake", harness.M{"name": other.Metalake})
		noError(t, s.Write(t.Context(), "sample", func(r store.Reader) (*store.Commit, error) { return &store.Commit{Head: r.Head()}, nil }))
		noError(t, s.Close())
	}
	for _, name := range storedFiles {
		content, err := os.ReadFile(filepath.Join(dir, name))
		noError(t, err)
		save(name+".gz", content)
	}
	save(storedMongo, dump(t, uri))
}

func dump(t *testing.T, uri string) []byte {
	db, collections := databaseAt(t, uri), map[string][]bson.D{}
	names, err := db.ListCollectionNames(t.Context(), bson.D{})
	noError(t, err)
	for _, name := range names {
		cursor, err := db.Collection(name).Find(t.Context(), bson.D{})
		noError(t, err)
		var documents []bson.D
		noError(t, cursor.All(t.Context(), &documents))
		collections[name] = documents
	}
	text, err := bson.MarshalExtJSONIndent(collections, true, false, "", " ")
	noError(t, err)
	return text
}
