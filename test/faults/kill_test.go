package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

const (
	minKills = 3
	writers  = 4
)

func TestKillLosesNoAcknowledgedWrite(t *testing.T) {
	// This test runs alone, as it gives each transaction on MongoDB only a second.
	t.Run("embedded", func(t *testing.T) {
		server := harness.Serve(t)
		killUnderWrites(t, server, func(int) { server.Kill() })
	})
	t.Run("mongodb", func(t *testing.T) {
		// Otherwise most rounds would wait ten seconds for the lock of the dead server's transaction,
		// and a restart of mongod would replay a minute of writes.
		set := mongotest.StartReplicaSet(t, 1, "--setParameter", "transactionLifetimeLimitSeconds=1", "--syncdelay", "2")
		server := harness.Serve(t, "--mongodb-uri", set.URI())
		killUnderWrites(t, server, func(round int) {
			if round%25 != 1 {
				server.Kill()
				return
			}
			set.Members[0].Kill()
			server.Kill()
			set.Members[0].Restart(t)
			set.Primary(t)
		})
	})
}

// A ledger is what the writers were told. Each write makes one catalog, with a schema and two tables.
type ledger struct {
	mu           sync.Mutex
	acknowledged map[int64]string // the catalog that each revision made
	count        atomic.Int64
}

func killUnderWrites(t *testing.T, server *harness.Process, kill func(round int)) {
	admin := server.NewLake(t)
	told := &ledger{acknowledged: map[int64]string{}}
	kills, checked := max(minKills, *rounds), int64(1)
	for round := range kills {
		var writing sync.WaitGroup
		enough := told.count.Load() + 2*writers
		for writer := range writers {
			writing.Go(func() { told.writeUntilGone(t, admin, fmt.Sprintf("r%d_w%d", round, writer)) })
		}
		harness.Eventually(t, "writes are acknowledged", func() bool { return told.count.Load() >= enough })
		time.Sleep(rand.N(50 * time.Millisecond))
		kill(round)
		writing.Wait()
		server.Restart()
		// This waits for a commit that the dead server had sent, and shows that writes go on.
		admin.Register(wholeWrite(fmt.Sprintf("r%d_after", round))...)
		checked = told.check(t, admin, checked)
	}
	// No later kill may have undone what an earlier round found.
	harness.Equal(t, told.check(t, admin, 1), checked)
	harness.Equal(t, int64(len(admin.Objects(nil, 1000))), 4*(checked-1))
	t.Logf("%d kills, %d writes acknowledged, %d more stored whose answer was lost", kills, told.count.Load(), checked-1-int64(kills)-told.count.Load())
}

func wholeWrite(catalog string) []string {
	return []string{"CATALOG " + catalog, "SCHEMA " + catalog + ".s", "TABLE " + catalog + ".s.a", "TABLE " + catalog + ".s.b"}
}

func (l *ledger) writeUntilGone(t *testing.T, admin *harness.Caller, prefix string) {
	for i := 0; ; i++ {
		name := fmt.Sprintf("%s_%d", prefix, i)
		var objects []M
		for _, target := range wholeWrite(name) {
			objects = append(objects, harness.Ref(target))
		}
		response, err := admin.TrySend(http.MethodPost, "/graphql", admin.Body(admin.Operation("mutation", "registerMetadataObjects", M{"objects": objects}, "revision")))
		if err != nil || response.JSON().Get("errors.0.extensions.code").String() == "UNAVAILABLE" {
			return
		}
		revision := response.JSON().Get("data.*.revision").Int()
		l.mu.Lock()
		other, taken := l.acknowledged[revision]
		l.acknowledged[revision] = name
		l.mu.Unlock()
		if revision == 0 || taken {
			t.Errorf("the write of %s got %s; that revision was given to %q", name, response.Body, other)
			return
		}
		l.count.Add(1)
	}
}

// check wants each revision after one to be a whole write, and the acknowledged one if there is such. It returns the last.
func (l *ledger) check(t *testing.T, admin *harness.Caller, revision int64) int64 {
	t.Helper()
	for head := admin.Lake("revision").Get("revision").Int(); revision < head; {
		changes := admin.Lake(fmt.Sprintf("changes(afterRevision: %d) { revision items(first: 5) { nodes { name } } }", revision)).Get("changes").Array()
		if len(changes) == 0 {
			t.Fatalf("the history ends at revision %d of %d", revision, head)
		}
		for _, change := range changes {
			revision++
			harness.Equal(t, change.Get("revision").Int(), revision)
			names := slices.Sorted(slices.Values(harness.Strings(change.Get("items.nodes.#.name"))))
			name, acknowledged := l.acknowledged[revision]
			if !acknowledged {
				name, _, _ = strings.Cut(change.Get("items.nodes.0.name").String(), ".")
			}
			harness.Are(t, names, name, name+".s", name+".s.a", name+".s.b")
			harness.Are(t, admin.Objects(M{"under": harness.Ref("CATALOG " + name), "types": "TABLE"}, 10), name+".s.a", name+".s.b")
		}
	}
	for acknowledged, name := range l.acknowledged {
		if acknowledged > revision {
			t.Fatalf("revision %d, which made %s, was acknowledged, but the metalake is at %d", acknowledged, name, revision)
		}
	}
	return revision
}
