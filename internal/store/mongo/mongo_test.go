package mongo_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.uber.org/goleak"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

const lake = "lake"

func TestMain(m *testing.M) {
	code := m.Run()
	mongotest.Stop()
	if err := goleak.Find(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func TestContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Database {
		uri := mongotest.URI(t)
		return storetest.Database{
			Open:   func() (store.Store, error) { return mongo.Open(t.Context(), uri) },
			Shared: true,
			SetFormat: func(format int) {
				_, err := database(t, uri).Collection("meta").UpdateByID(t.Context(), "format", bson.M{"$set": bson.M{"version": format}})
				must(t, err)
			},
			CountRows: func() int { return count(t, database(t, uri).Collection("records")) },
		}
	})
}

func open(t testing.TB, uri string, opts ...*options.ClientOptions) *mongo.Store {
	t.Helper()
	s, err := mongo.Open(t.Context(), uri, opts...)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// database goes behind the store's back. The URI has no options.
func database(t testing.TB, uri string) *driver.Database {
	t.Helper()
	client, err := driver.Connect(options.Client().ApplyURI(uri))
	must(t, err)
	t.Cleanup(func() { must(t, client.Disconnect(context.Background())) })
	return client.Database(uri[strings.LastIndex(uri, "/")+1:])
}

func count(t *testing.T, collection *driver.Collection) int {
	t.Helper()
	n, err := collection.CountDocuments(t.Context(), bson.M{})
	must(t, err)
	return int(n)
}

// beforeCommands calls hook just before each command is sent, and holds the command up meanwhile.
func beforeCommands(hook func(name string, command bson.Raw)) *options.ClientOptions {
	return options.Client().SetMonitor(&event.CommandMonitor{
		Started: func(_ context.Context, e *event.CommandStartedEvent) { hook(e.CommandName, e.Command) },
	})
}

func isLinearizable(command bson.Raw) bool {
	level, _ := command.Lookup("readConcern", "level").StringValueOK()
	return level == "linearizable"
}

func wantCount(t *testing.T, s store.Store, want int64) {
	t.Helper()
	snapshot, err := s.Read(t.Context(), lake)
	must(t, err)
	defer snapshot.Close()
	got, err := storetest.Count(t.Context(), snapshot)
	must(t, err)
	if revision := snapshot.Head().Revision; got != want || revision != want {
		t.Fatalf("count is %d at revision %d, want %d for both", got, revision, want)
	}
}

func wantError(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
