package feed

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestFeedStartsAfterTheRevisionOrElseNow(t *testing.T) {
	t.Parallel()
	onEachStoreOverEach(t, func(t *testing.T, s store.Store, follow follower) {
		admin := harness.Start(t, harness.On(s)).NewLake(t)
		admin.CreatePolicy("keep")
		whole, resumed, level, now := follow(admin, 0), follow(admin, "1"), follow(admin, 2), follow(admin, nil)
		for _, comment := range []string{"one", "two\r\n\ndata: lines"} {
			admin.Mutate("updatePolicy", M{"name": "keep", "comment": comment})
		}
		expect(t, whole, 1, 4)
		expect(t, resumed, 2, 4)
		expect(t, level, 3, 4)
		recorded := admin.Lake("changes(afterRevision: 2) { revision author mutation items { nodes { name after } } }").Get("changes").Array()
		harness.Equal(t, len(recorded), 2)
		for _, change := range recorded {
			harness.Is(t, now.Next(), `{"data": {"metalakeChanged": `+change.Raw+`}}`)
		}
		follow(admin, 5).Fails(catalog.Conflict, "at revision 4", "from 5")
	})
}

func TestResumingAcrossReplicasAmidWritesHasNoGapOrRepeat(t *testing.T) {
	t.Parallel()
	const writesEach = 12
	overEach(t, func(t *testing.T, follow follower) {
		uri := mongotest.URI(t)
		var replicas []*Caller
		for range 2 {
			opened, err := mongo.Open(t.Context(), uri)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = opened.Close() })
			replicas = append(replicas, harness.Start(t, harness.On(opened)).Caller(t, "shared", harness.Admin))
		}
		replicas[0].Mutate("createMetalake", M{"name": "shared"})
		steady := follow(replicas[1], nil)

		var writers sync.WaitGroup
		defer writers.Wait()
		for r, replica := range replicas {
			writers.Go(func() {
				for i := range writesEach {
					body := replica.Body(replica.Operation("mutation", "createMetalakeRole", M{"name": fmt.Sprint("r", r, "_", i)}, "revision"))
					if answer, err := replica.TrySend(http.MethodPost, "/graphql", body); err != nil || answer.JSON().Get("errors").Exists() {
						t.Errorf("a write failed: %v, %s", err, answer.Body)
					}
				}
			})
		}
		for last := int64(1); last <= 2*writesEach; last += 3 {
			stream := follow(replicas[last%2], last)
			expect(t, stream, last+1, last+3)
			stream.Close()
		}
		expect(t, steady, 2, 2*writesEach+1)
		replicas[0].CreatePolicy("while_idle")
		expect(t, steady, 2*writesEach+2, 2*writesEach+2)
	})
}

func TestFeedNeedsTheRightToAuditAtEveryEvent(t *testing.T) {
	t.Parallel()
	onEachStoreOverEach(t, func(t *testing.T, s store.Store, follow follower) {
		admin := harness.Start(t, harness.On(s)).NewLake(t)
		follow(admin.WithToken(""), 0).Fails(catalog.Unauthenticated, "needs a token")
		follow(admin.As("ann"), 0).Fails(catalog.NotFound, "does not exist, or you may not see it")
		admin.Allow("ann", "METALAKE", "USE_CATALOG")
		follow(admin.As("ann"), 99).Fails(catalog.Forbidden, "VIEW_AUDIT")

		role := admin.Allow("ann", "METALAKE", "VIEW_AUDIT")
		stream := follow(admin.As("ann"), 0)
		expect(t, stream, 1, revision(admin))
		admin.Mutate("deleteMetalakeRole", M{"name": role})
		stream.Fails(catalog.Forbidden, "VIEW_AUDIT")
	})
}

func TestFeedEndsWithItsMetalakeThoughANamesakeFollows(t *testing.T) {
	t.Parallel()
	onEachStoreOverEach(t, func(t *testing.T, s store.Store, follow follower) {
		server := harness.Start(t, harness.On(s))
		gone, replaced := server.NewLake(t), server.NewLake(t)
		streams := []*harness.Stream{follow(gone, nil), follow(replaced, nil)}
		gone.Mutate("deleteMetalake", M{"name": gone.Metalake})
		replaced.Query(`mutation($m: String!) { deleteMetalake(input: {name: $m}) { revision } createMetalake(input: {name: $m}) { revision } }`, nil)
		for _, stream := range streams {
			stream.Fails(catalog.NotFound, "was deleted")
		}
	})
}

// A switched store reads from another database, as a server does once its own has been restored.
type switched struct {
	store.Store
	to atomic.Pointer[bolt.Store]
}

func (s *switched) Read(ctx context.Context, name string) (store.Snapshot, error) {
	if other := s.to.Load(); other != nil {
		return other.Read(ctx, name)
	}
	return s.Store.Read(ctx, name)
}

func openFile(t *testing.T, path string) *bolt.Store {
	t.Helper()
	opened, err := bolt.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened
}

func TestFeedEndsWhenTheDatabaseIsRestored(t *testing.T) {
	t.Parallel()
	for name, writesSince := range map[string]int{"behind": 0, "level": 1, "ahead": 2} {
		t.Run(name, func(t *testing.T) {
			live, backup := t.TempDir(), t.TempDir()
			s := &switched{Store: openFile(t, filepath.Join(live, "db"))}
			admin := harness.Start(t, harness.On(s)).NewLake(t)
			if err := os.CopyFS(backup, os.DirFS(live)); err != nil {
				t.Fatal(err)
			}
			restored := openFile(t, filepath.Join(backup, "db"))
			other := harness.Start(t, harness.On(restored)).Caller(t, admin.Metalake, harness.Admin)
			for i := range writesSince {
				other.CreatePolicy(fmt.Sprint("since", i))
			}

			admin.CreatePolicy("lost")
			stream := admin.OverEvents(changes, M{"after": 0})
			expect(t, stream, 1, 2)
			s.to.Store(restored)
			stream.Fails(catalog.Conflict, "restored")
		})
	}
}

func TestConsumerThatReturnsLateIsToldOfARestore(t *testing.T) {
	t.Parallel()
	const (
		follow = `subscription($m: String!, $after: BigInt, $stamp: String) {
			metalakeChanged(metalake: $m, afterRevision: $after, afterStamp: $stamp) { revision } }`
		page = `query($m: String!, $after: BigInt, $stamp: String) {
			metalake(name: $m) { changes(afterRevision: $after, afterStamp: $stamp) { revision stamp } } }`
	)
	live, backup := t.TempDir(), t.TempDir()
	admin := harness.Start(t, harness.On(openFile(t, filepath.Join(live, "db")))).NewLake(t)
	kept := M{"after": 1, "stamp": admin.Lake("stamp").Get("stamp").String()}
	if err := os.CopyFS(backup, os.DirFS(live)); err != nil {
		t.Fatal(err)
	}
	admin.CreatePolicy("lost")
	lost := M{"after": 2, "stamp": admin.Query(page, kept).Get("changes.0.stamp").String()}

	restored := harness.Start(t, harness.On(openFile(t, filepath.Join(backup, "db")))).Caller(t, admin.Metalake, harness.Admin)
	for i := range 3 {
		restored.OverEvents(follow, lost).Fails(catalog.Conflict, "restored")
		restored.Refused(catalog.Conflict, "restored").Query(page, lost)
		restored.CreatePolicy(fmt.Sprint("since", i))
	}
	harness.Holds(t, restored.OverEvents(follow, kept).Next().Raw, `"revision":"2"`)
}

func TestFeedEndsWhenTheTokenExpires(t *testing.T) {
	t.Parallel()
	overEach(t, func(t *testing.T, follow follower) {
		clock, expire := withTokenClock()
		s := harness.Embedded(t)
		server := harness.Start(t, harness.On(s), clock)
		quiet, busy := server.NewLake(t), server.NewLake(t)
		idle, active := follow(quiet, nil), follow(busy, nil)
		expire()
		harness.Start(t, harness.On(s)).Caller(t, busy.Metalake, harness.Admin).CreatePolicy("too_late")
		active.Fails(catalog.Unauthenticated, "expired")
		idle.Fails(catalog.Unauthenticated, "expired")
	})
}
