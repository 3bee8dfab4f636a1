package mongo_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

func TestLogTakesFewCommands(t *testing.T) {
	s, counter := mongotest.OpenCounting(t)
	must(t, s.AppendLog(t.Context(), storetest.Entries("a", 0, 6000)))
	wantCommands(t, counter, "AppendLog", "insert")
	_, err := s.ReadLog(t.Context(), "a", store.LogQuery{Limit: 1000})
	must(t, err)
	wantCommands(t, counter, "ReadLog", "find find")
	must(t, s.ExpireLog(t.Context(), storetest.Second(0)))
	wantCommands(t, counter, "ExpireLog of nothing", "find find")
	must(t, s.ExpireLog(t.Context(), storetest.Second(6000)))
	wantCommands(t, counter, "ExpireLog of two steps", "find find delete find delete find")
}

func TestLogQueriesExamineLittleMoreThanTheyTouch(t *testing.T) {
	uri := mongotest.URI(t)
	s, db := open(t, uri), database(t, uri)
	must(t, s.AppendLog(t.Context(), slices.Concat(storetest.Entries("a", 0, 1000), storetest.Entries("b", 0, 1000))))

	must(t, db.RunCommand(t.Context(), bson.M{"profile": 2}).Err())
	for _, before := range []string{"", store.LogPosition(storetest.Second(500), "")} {
		_, err := s.ReadLog(t.Context(), "a", store.LogQuery{Before: before, Limit: 10})
		must(t, err)
	}
	must(t, s.ExpireLog(t.Context(), storetest.Second(10)))
	must(t, db.RunCommand(t.Context(), bson.M{"profile": 0}).Err())

	var queries []struct {
		Plan string `bson:"planSummary"`
		Keys int    `bson:"keysExamined"`
	}
	cursor, err := db.Collection("system.profile").Find(t.Context(), bson.M{"ns": db.Name() + ".access_log"})
	must(t, err)
	must(t, cursor.All(t.Context(), &queries))
	if len(queries) == 0 {
		t.Fatal("the profiler saw no query")
	}
	for _, query := range queries {
		if !strings.Contains(query.Plan, "IXSCAN") || query.Keys > 11 {
			t.Errorf("a query with plan %q examined %d keys, want an index and at most 11", query.Plan, query.Keys)
		}
	}
}

func TestLogWorksInADatabaseThatLacksItsCollection(t *testing.T) {
	uri := mongotest.URI(t)
	s := open(t, uri)
	must(t, database(t, uri).Collection("access_log").Drop(t.Context()))
	for n := range 2 {
		entries, err := s.ReadLog(t.Context(), "a", store.LogQuery{})
		must(t, err)
		if len(entries) != n {
			t.Errorf("read %d entries, want %d", len(entries), n)
		}
		must(t, s.AppendLog(t.Context(), storetest.Entries("a", n, n+1)))
	}
}

func TestAppendUnderFaults(t *testing.T) {
	uri := mongotest.StartReplicaSet(t, 1, "--setParameter", "enableTestCommands=1").URI()
	var concern string
	s := open(t, uri+"?w=0&journal=false", beforeCommands(func(name string, command bson.Raw) {
		if name == "insert" {
			concern = command.Lookup("writeConcern").String()
		}
	}))
	db := database(t, uri)

	for i, fault := range []bson.M{hangUp, unconfirmed} {
		inject(t, db, "insert", 2, fault)
		must(t, s.AppendLog(t.Context(), storetest.Entries("a", 3*i, 3*i+3)))
		if got := count(t, db.Collection("access_log")); got != 3*i+3 {
			t.Errorf("after %v there are %d entries, want %d", fault, got, 3*i+3)
		}
	}
	if want := `{"w": "majority","j": true}`; concern != want {
		t.Errorf("the write concern is %s, want %s", concern, want)
	}

	// Each attempt after the first finds a duplicate, which no majority has confirmed.
	inject(t, db, "insert", always, unconfirmed)
	wantError(t, s.AppendLog(briefly(t), storetest.Entries("b", 0, 1)), store.ErrUnavailable)

	inject(t, db, "insert", 1, forbidden)
	if err := s.AppendLog(t.Context(), storetest.Entries("c", 0, 1)); err == nil || errors.Is(err, store.ErrUnavailable) {
		t.Errorf("got error %v, want the server's lasting refusal", err)
	}
}
