// Package mongotest runs real MongoDB servers for tests, on the loopback interface.
// A test that needs one is skipped where mongod is not installed.
//
// URI and OpenCounting share one server among the tests of a package, which ends it:
//
//	func TestMain(m *testing.M) {
//		defer mongotest.Stop()
//		m.Run()
//	}
package mongotest

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

var shared struct {
	sync.Mutex
	set *ReplicaSet
}

// URI returns the address of an empty database on the shared server, which it
// starts if need be. The database is dropped when the test ends.
func URI(t testing.TB) string {
	t.Helper()
	server := sharedServer(t)
	database := freshDatabase()
	t.Cleanup(func() {
		err := server.connect(func(ctx context.Context, client *mongo.Client) error { return drop(ctx, client, database) })
		if err != nil {
			t.Errorf("drop test database %s: %v", database, err)
		}
	})
	return "mongodb://" + server.Addr + "/" + database
}

// drop first ends the transactions that a killed Precept has left open, which it would wait for a minute or more.
func drop(ctx context.Context, client *mongo.Client, database string) error {
	admin := client.Database("admin")
	cursor, err := admin.Aggregate(ctx, []bson.M{
		{"$currentOp": bson.M{"idleSessions": true}},
		{"$match": bson.M{"appName": "precept/" + database, "transaction": bson.M{"$exists": true}}},
		{"$project": bson.M{"id": "$lsid.id"}},
	})
	if err != nil {
		return err
	}
	var sessions []bson.Raw
	if err := cursor.All(ctx, &sessions); err != nil {
		return err
	}
	if len(sessions) > 0 { // an empty list would mean every session
		if err := admin.RunCommand(ctx, bson.M{"killSessions": sessions}).Err(); err != nil {
			return err
		}
	}
	return client.Database(database).Drop(ctx)
}

// Stop ends the shared server and deletes its files. It leaves no goroutine, so
// call it before checking for leaks.
func Stop() {
	shared.Lock()
	defer shared.Unlock()
	if shared.set != nil {
		shared.set.remove()
		shared.set = nil
	}
}

func sharedServer(t testing.TB) *Server {
	t.Helper()
	binary := findMongod(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.set == nil {
		set, err := startReplicaSet(binary, 1, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		shared.set = set
	}
	return shared.set.Members[0]
}

func findMongod(t testing.TB) string {
	t.Helper()
	if path := os.Getenv("PRECEPT_TEST_MONGOD"); path != "" {
		return path
	}
	path, err := exec.LookPath("mongod")
	if err != nil {
		t.Skip("this test needs mongod: install MongoDB Community Server, or conda-forge's mongodb package, " +
			"and put mongod on PATH or name it in PRECEPT_TEST_MONGOD")
	}
	return path
}

func freshDatabase() string {
	return "test_" + rand.Text()
}
