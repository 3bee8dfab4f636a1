package mongo_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/event"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestEveryCommandOfAWriteHasTheStoresTimeout(t *testing.T) {
	var mu sync.Mutex
	left := map[string]time.Duration{}
	monitor := &event.CommandMonitor{Started: func(ctx context.Context, started *event.CommandStartedEvent) {
		deadline, limited := ctx.Deadline()
		if !limited {
			deadline = time.Now().Add(time.Hour)
		}
		mu.Lock()
		defer mu.Unlock()
		left[started.CommandName] = max(left[started.CommandName], time.Until(deadline))
	}}
	s := open(t, mongotest.URI(t), options.Client().SetMonitor(monitor))
	storetest.Put(t, s, lake)
	must(t, storetest.Increment(t.Context(), s, lake, "a"))
	must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) { return &store.Commit{Head: r.Head(), Remove: true}, nil }))
	mu.Lock()
	defer mu.Unlock()
	for _, name := range []string{"findAndModify", "find", "insert", "update", "delete", "commitTransaction"} {
		if left[name] <= 0 || left[name] > 10*time.Second {
			t.Errorf("%s could take %v", name, left[name])
		}
	}
}

func TestRunningStoreStopsWhenTheFormatIsRaised(t *testing.T) {
	uri := mongotest.URI(t)
	s := open(t, uri)
	storetest.Put(t, s, lake)
	_, err := database(t, uri).Collection("metalakes").UpdateMany(t.Context(), bson.M{}, bson.M{"$inc": bson.M{"format": 1}})
	must(t, err)
	_, err = s.Read(t.Context(), lake)
	wantError(t, err, store.ErrNewerFormat)
	wantError(t, s.Ping(t.Context()), store.ErrNewerFormat)
	wantError(t, storetest.Increment(t.Context(), s, lake, "a"), store.ErrNewerFormat)
	wantError(t, storetest.Increment(t.Context(), s, "new", "a"), store.ErrNewerFormat)
}

func TestServerOfFormat1CanNeitherReadAHeadNorLockOne(t *testing.T) {
	uri := mongotest.URI(t)
	storetest.Put(t, open(t, uri), lake)
	heads := database(t, uri).Collection("metalakes")
	for _, name := range []string{lake, "", "new"} {
		var head struct{ Revision int64 }
		if err := heads.FindOne(t.Context(), bson.M{"_id": name}).Decode(&head); err == nil {
			t.Errorf("head %q was read as %v", name, head)
		}
		_, err := heads.UpdateOne(t.Context(), bson.M{"_id": name}, bson.M{"$inc": bson.M{"lock": 1}}, options.UpdateOne().SetUpsert(true))
		if err == nil {
			t.Errorf("head %q was locked", name)
		}
	}
}

func TestChangedDocumentIsDamage(t *testing.T) {
	set := func(field string, value any) func(*driver.Collection, bson.M) error {
		return func(collection *driver.Collection, which bson.M) error {
			_, err := collection.UpdateOne(t.Context(), which, bson.M{"$set": bson.M{field: value}})
			return err
		}
	}
	move := func(collection *driver.Collection, which bson.M) error {
		var document bson.M
		must(t, collection.FindOneAndDelete(t.Context(), which).Decode(&document))
		document["_id"] = document["_id"].(string) + "x"
		_, err := collection.InsertOne(t.Context(), document)
		return err
	}
	for _, collection := range []string{"metalakes", "records", "access_log"} {
		for name, change := range map[string]func(*driver.Collection, bson.M) error{"value": set("v", "{}"), "sum": set("sum", nil), "key": move} {
			t.Run(collection+"/"+name, func(t *testing.T) {
				uri := mongotest.URI(t)
				s := open(t, uri)
				storetest.Put(t, s, lake)
				must(t, storetest.Increment(t.Context(), s, lake, "a"))
				must(t, s.AppendLog(t.Context(), storetest.Entries("a", 0, 1)))
				must(t, change(database(t, uri).Collection(collection), bson.M{"_id": bson.M{"$ne": ""}}))

				wantError(t, readAll(t, s), store.ErrDamaged)
				found := 0
				_, err := s.Verify(t.Context(), func(*store.Damage) { found++ })
				must(t, err)
				harness.Equal(t, found, 1)
			})
		}
	}
}

func readAll(t *testing.T, s store.Store) error {
	if _, err := s.Heads(t.Context()); err != nil {
		return err
	}
	snapshot, err := s.Read(t.Context(), lake)
	must(t, err)
	defer snapshot.Close()
	if _, err := snapshot.Scan(t.Context(), []store.Range{{}}, 0); err != nil {
		return err
	}
	_, err = s.ReadLog(t.Context(), "a", store.LogQuery{})
	return err
}

func TestFilteredLogExaminesOnlyItsMatches(t *testing.T) {
	uri := mongotest.URI(t)
	s := open(t, uri)
	db := database(t, uri)
	entries := storetest.Entries("a", 0, 3000)
	for i := range entries {
		entries[i].Value = fmt.Appendf(nil, `{"time":"2026-01-02T03:04:05Z","user":"u%d","object":"o%[1]d","violated":%t}`, min(i, 3), i == 0)
	}
	must(t, s.AppendLog(t.Context(), entries))
	must(t, db.RunCommand(t.Context(), bson.M{"profile": 2}).Err())
	filters := []store.LogFilter{
		{User: new("u3")}, {User: new("u1")}, {Object: new("o1")}, {Violated: new(true)},
		{User: new("u3"), Violated: new(true)}, {User: new("u3"), Object: new("o1")}, {User: new("u1"), Object: new("o3")},
	}
	for _, filter := range filters {
		_, err := s.ReadLog(t.Context(), "a", store.LogQuery{Filter: filter, Limit: 10})
		must(t, err)
	}
	must(t, db.RunCommand(t.Context(), bson.M{"profile": 0}).Err())
	frugal, err := db.Collection("system.profile").CountDocuments(t.Context(), bson.M{"ns": db.Name() + ".access_log", "keysExamined": bson.M{"$lte": 12}})
	must(t, err)
	harness.Equal(t, int(frugal), len(filters))

	// An auditor's own query finds fields, and a time that is a date.
	found, err := db.Collection("access_log").CountDocuments(t.Context(), bson.M{"user": "u1", "time": bson.M{"$lt": time.Now()}})
	must(t, err)
	harness.Equal(t, found, 1)
}
