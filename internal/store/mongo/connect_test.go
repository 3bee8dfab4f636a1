package mongo_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

const password = "hunter2"

func wantRefusal(t *testing.T, uri string, phrases ...string) {
	t.Helper()
	s, err := mongo.Open(t.Context(), uri)
	if err == nil {
		must(t, s.Close())
		t.Fatalf("%s was opened", uri)
	}
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: the error lacks %q: %v", uri, phrase, err)
		}
	}
	if strings.Contains(err.Error(), password) {
		t.Errorf("%s: the error shows the password: %v", uri, err)
	}
}

func withUser(uri, user string) string {
	return strings.Replace(uri, "://", "://"+user+"@", 1)
}

func TestStandaloneAndStoppedServersGetAdvice(t *testing.T) {
	server := mongotest.StartStandalone(t)
	uri := "mongodb://" + server.Addr
	wantRefusal(t, uri, server.Addr, "--replSet", "rs.initiate()")

	server.Kill()
	uri = withUser(uri, "ann:"+password) + "/?serverSelectionTimeoutMS=100"
	wantRefusal(t, uri, server.Addr, store.ErrUnavailable.Error(), "check that it is running")
}

func TestMalformedURIDoesNotShowThePassword(t *testing.T) {
	for _, uri := range []string{
		"postgres://ann:" + password + "@127.0.0.1",
		"mongodb://ann:" + password,
		"mongodb://ann:" + password + "/x@127.0.0.1",
		"mongodb://ann:x@" + password + "@127.0.0.1",
		"mongodb://ann:%zz" + password + "@127.0.0.1",
	} {
		wantRefusal(t, uri, "not valid", "percent-encode")
	}
}

func TestDatabaseIsPreceptUnlessTheURINamesOne(t *testing.T) {
	uri := mongotest.URI(t)
	server := uri[:strings.LastIndex(uri, "/")]
	db := database(t, server+"/precept")
	t.Cleanup(func() { must(t, db.Drop(context.Background())) })

	storetest.Put(t, open(t, server), lake)
	if heads := count(t, db.Collection("metalakes")); heads != 2 {
		t.Errorf("database precept has %d heads, want the metalake's and the doorkeeper", heads)
	}
}

func TestReplicasCanStartTogetherOnANewDatabase(t *testing.T) {
	uri := mongotest.URI(t)
	var group errgroup.Group
	for _, token := range []string{"a", "b", "c", "d"} {
		group.Go(func() error {
			s, err := mongo.Open(t.Context(), uri)
			if err != nil {
				return err
			}
			defer s.Close()
			return storetest.Increment(t.Context(), s, lake, token)
		})
	}
	must(t, group.Wait())
	wantCount(t, open(t, uri), 4)
}

func TestServerWithAccessControl(t *testing.T) {
	keyFile := filepath.Join(t.TempDir(), "key")
	must(t, os.WriteFile(keyFile, []byte("keyOfThisTest"), 0o600))
	server := "mongodb://" + mongotest.StartReplicaSet(t, 1, "--keyFile", keyFile).Members[0].Addr
	createUser := func(db *driver.Database, name, role string) {
		command := bson.D{{Key: "createUser", Value: name}, {Key: "pwd", Value: password}, {Key: "roles", Value: bson.A{role}}}
		must(t, db.RunCommand(t.Context(), command).Err())
	}
	createUser(database(t, server+"/admin"), "admin", "userAdminAnyDatabase")
	createUser(database(t, withUser(server, "admin:"+password)+"/admin").Client().Database("lakes"), "ann", "readWrite")

	t.Run("RefusesWithAdvice", func(t *testing.T) {
		wantRefusal(t, withUser(server, "ann:not"+password)+"/lakes", "refused the user name or password")
		wantRefusal(t, server+"/lakes", "readWrite", `"lakes"`)
	})

	t.Run("LetsAReadWriteUserEndAnAbandonedTransaction", func(t *testing.T) {
		uri := withUser(server, "ann:"+password) + "/lakes?appName=other"
		stalled, s := open(t, uri), open(t, uri)
		s.SetAbandonedAfter(300 * time.Millisecond)

		runs := 0
		must(t, stalled.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
			if runs++; runs == 1 {
				// MongoDB itself would hold the lock for a minute.
				ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
				defer cancel()
				must(t, storetest.Increment(ctx, s, lake, "a"))
			}
			return storetest.Next(r), nil
		}))
		snapshot, err := s.Read(t.Context(), lake)
		must(t, err)
		defer snapshot.Close()
		if revision := snapshot.Head().Revision; runs != 2 || revision != 2 {
			t.Errorf("the stalled writer ran %d times and the revision is %d, want 2 for both", runs, revision)
		}
	})
}

func TestLongTransactionThatKeepsWorkingIsLeftAlone(t *testing.T) {
	uri := mongotest.URI(t)
	busy := open(t, uri)
	must(t, storetest.Increment(t.Context(), busy, lake, "a"))

	// The busy writer does some work before each of its rival's looks, and idles otherwise.
	looking, worked, finished := make(chan struct{}), make(chan struct{}), make(chan struct{})
	rival := open(t, uri, beforeCommands(func(name string, _ bson.Raw) {
		if name == "aggregate" {
			select {
			case looking <- struct{}{}:
				<-worked
			case <-finished:
			}
		}
	}))
	rival.SetAbandonedAfter(10 * time.Millisecond)

	var group errgroup.Group
	runs := 0
	err := busy.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
		if runs++; runs > 1 {
			return nil, errors.New("the busy writer had to start again")
		}
		group.Go(func() error { return storetest.Increment(t.Context(), rival, lake, "b") })
		for range 5 {
			<-looking
			_, err := storetest.Count(t.Context(), r)
			worked <- struct{}{}
			if err != nil {
				return nil, err
			}
		}
		return nil, nil
	})
	close(finished)
	must(t, errors.Join(err, group.Wait()))
	wantCount(t, busy, 2)
}
