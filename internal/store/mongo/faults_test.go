package mongo_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	driver "go.mongodb.org/mongo-driver/v2/mongo"
	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/internal/store/storetest"
)

// Faults for MongoDB's failCommand fail point.
var (
	hangUp      = bson.M{"closeConnection": true}
	conflict    = bson.M{"errorCode": 112}
	forbidden   = bson.M{"errorCode": 13}
	steppedDown = bson.M{"errorCode": 189}
	tooLarge    = bson.M{"errorCode": 388}
	unconfirmed = bson.M{"writeConcernError": bson.M{"code": 64, "errmsg": "waiting for replication timed out"}} // the command does run
	aborted     = bson.M{"errorCode": 251, "errorLabels": bson.A{"TransientTransactionError"}}
)

const always = 1 << 20

// inject has the server fail that many of the store's commands, in place of any earlier fault.
func inject(t *testing.T, db *driver.Database, command string, times int, fault bson.M) {
	t.Helper()
	data := bson.M{"failCommands": bson.A{command}, "appName": "precept/" + db.Name()}
	maps.Copy(data, fault)
	must(t, db.Client().Database("admin").RunCommand(t.Context(), bson.D{
		{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: bson.M{"times": times}}, {Key: "data", Value: data},
	}).Err())
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestInjectedFaults(t *testing.T) {
	set := mongotest.StartReplicaSet(t, 1, "--setParameter", "enableTestCommands=1")
	start := func(t *testing.T) (store.Store, *driver.Database) {
		uri := set.URI()
		s := open(t, uri)
		must(t, storetest.Increment(t.Context(), s, lake, "first"))
		return s, database(t, uri)
	}

	t.Run("FirstStartOutlastsAnElection", func(t *testing.T) {
		uri := set.URI()
		inject(t, database(t, uri), "create", 2, steppedDown)
		s := open(t, uri)
		must(t, storetest.Increment(t.Context(), s, lake, "a"))
		wantCount(t, s, 1)
	})

	t.Run("WriteIsAppliedOnce", func(t *testing.T) {
		s, db := start(t)
		for i, c := range []struct {
			command string
			fault   bson.M
		}{
			{"findAndModify", hangUp},
			{"find", hangUp},
			{"find", conflict},
			{"insert", conflict},
			{"update", hangUp},
			{"commitTransaction", hangUp},
			{"commitTransaction", unconfirmed},
			{"commitTransaction", aborted},
		} {
			t.Log(c.command, c.fault)
			inject(t, db, c.command, 2, c.fault)
			must(t, storetest.Increment(t.Context(), s, lake, fmt.Sprint(i)))
			wantCount(t, s, int64(i+2))
		}
	})

	t.Run("ReceiptSettlesACommitThatWasStoredAndThenDenied", func(t *testing.T) {
		uri := set.URI()
		db, commits := database(t, uri), 0
		s := open(t, uri, beforeCommands(func(name string, _ bson.Raw) {
			if name != "commitTransaction" {
				return
			}
			if faults := []bson.M{unconfirmed, aborted}; commits < len(faults) {
				inject(t, db, name, 1, faults[commits])
			}
			commits++
		}))
		must(t, storetest.Increment(t.Context(), s, lake, "a"))
		wantCount(t, s, 1)
		if commits != 3 {
			t.Errorf("%d commits were sent, want the two that failed and one that confirms the receipt", commits)
		}
	})

	t.Run("DecideThatHidesAFailedReadRunsAgain", func(t *testing.T) {
		s, db := start(t)
		inject(t, db, "find", 1, conflict)
		must(t, s.Write(t.Context(), lake, func(r store.Reader) (*store.Commit, error) {
			if count, _ := storetest.Count(t.Context(), r); count == 0 {
				return nil, errors.New("there is no count")
			}
			return nil, nil
		}))
	})

	t.Run("UnconfirmedCommitHasAnUnknownOutcome", func(t *testing.T) {
		uri := set.URI()
		ctx, giveUp := context.WithCancel(t.Context())
		defer giveUp()
		s := open(t, uri, beforeCommands(func(name string, _ bson.Raw) {
			if name == "commitTransaction" {
				giveUp()
			}
		}))
		inject(t, database(t, uri), "commitTransaction", always, unconfirmed)
		err := storetest.Increment(ctx, s, lake, "a")
		wantError(t, err, store.ErrOutcomeUnknown)
		if errors.Is(err, store.ErrUnavailable) {
			t.Errorf("the error also says that nothing was written: %v", err)
		}
	})

	t.Run("UnconfirmedRefusalIsWithheld", func(t *testing.T) {
		s, db := start(t)
		inject(t, db, "commitTransaction", always, unconfirmed)
		err := s.Write(briefly(t), lake, func(store.Reader) (*store.Commit, error) { return nil, errors.New("refused") })
		wantError(t, err, store.ErrUnavailable)
	})

	t.Run("LastingFailureIsNotRetried", func(t *testing.T) {
		s, db := start(t)
		inject(t, db, "insert", 1, forbidden)
		if err := storetest.Increment(t.Context(), s, lake, "a"); err == nil || errors.Is(err, store.ErrUnavailable) {
			t.Errorf("got error %v, want the server's own", err)
		}
		wantCount(t, s, 1)
	})

	t.Run("WriteThatOutgrowsTheCacheSaysSo", func(t *testing.T) {
		s, db := start(t)
		inject(t, db, "insert", 1, tooLarge)
		if err := storetest.Increment(t.Context(), s, lake, "a"); catalog.CodeOf(err) != catalog.LimitExceeded || !errors.Is(err, store.ErrTooLarge) || !strings.Contains(err.Error(), "WiredTiger cache") {
			t.Errorf("got error %v, want a limit that names the cache", err)
		}
		wantCount(t, s, 1)
	})

	t.Run("InterruptedReclaimRemembersTheMetalake", func(t *testing.T) {
		s, db := start(t)
		must(t, s.Write(t.Context(), lake, func(store.Reader) (*store.Commit, error) { return &store.Commit{Remove: true}, nil }))
		inject(t, db, "delete", 1, hangUp)
		wantError(t, s.Reclaim(t.Context()), store.ErrUnavailable)
		must(t, s.Reclaim(t.Context()))
		if left := count(t, db.Collection("records")) + count(t, db.Collection("removed")); left != 0 {
			t.Errorf("%d documents are left", left)
		}
	})

	t.Run("AcknowledgedWriteSurvivesACrash", func(t *testing.T) {
		s, _ := start(t)
		wantCount(t, s, 1)
		set.Members[0].Kill()
		time.Sleep(mongo.DefaultLease)
		_, err := s.Read(briefly(t), lake)
		wantError(t, err, store.ErrUnavailable)
		wantError(t, storetest.Increment(briefly(t), s, lake, "a"), store.ErrUnavailable)

		set.Members[0].Restart(t)
		set.Primary(t)
		wantCount(t, s, 1)
	})
}

func TestFailoverLosesAndRepeatsNothing(t *testing.T) {
	const writers, each = 4, 25
	set := mongotest.StartReplicaSet(t, 3)
	uri := set.URI()
	stores := []store.Store{open(t, uri), open(t, uri)}
	first := set.Primary(t)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	var done atomic.Int64
	var group errgroup.Group
	for w := range writers {
		group.Go(func() error {
			for i := range each {
				if err := storetest.Increment(ctx, stores[w%2], lake, fmt.Sprint(w, "/", i)); err != nil {
					return err
				}
				if done.Add(1) == each {
					first.Kill()
				}
			}
			return nil
		})
	}
	must(t, group.Wait())
	wantCount(t, stores[0], writers*each)

	// The primary goes on answering for seconds after it has lost its majority. The store may do so only until its lease ends.
	second := set.Primary(t)
	for _, member := range set.Members {
		if member != second {
			member.Kill()
		}
	}
	time.Sleep(mongo.DefaultLease)
	_, err := stores[0].Read(briefly(t), lake)
	wantError(t, err, store.ErrUnavailable)
}
