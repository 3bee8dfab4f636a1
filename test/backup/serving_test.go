package backup

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/internal/store/mongo"
	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

// A watched store calls between after each page that a snapshot gives.
type watched struct {
	store.Store
	between func(ctx context.Context, page []store.Row) error
}

func (w watched) Read(ctx context.Context, name string) (store.Snapshot, error) {
	snapshot, err := w.Store.Read(ctx, name)
	return watchedSnapshot{snapshot, w}, err
}

type watchedSnapshot struct {
	store.Snapshot
	of watched
}

func (w watchedSnapshot) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	rows, err := w.Snapshot.Scan(ctx, ranges, limit)
	if err == nil {
		err = w.of.between(ctx, rows[0])
	}
	return rows, err
}

func TestBackupReadsBoundedPagesOfOneStateWhileOthersWriteAndSweep(t *testing.T) {
	t.Parallel()
	harness.EachStore(t, func(t *testing.T, s store.Store) {
		large := strings.Repeat("x", 2<<20)
		put(t, s, "a", row("k1", large), row("k2", large), row("k3", "old"), row("k4", "to sweep"))
		want := taken(t, s)
		put(t, s, "b", row("k", "of a metalake that is deleted meanwhile"))

		var file bytes.Buffer
		var pages []int
		_, err := backup.Write(t.Context(), watched{s, func(ctx context.Context, page []store.Row) error {
			pages = append(pages, len(page))
			put(t, s, "a", row("k3", "new"), row("k5", "new"))
			return errors.Join(
				s.Write(ctx, "a", func(r store.Reader) (*store.Commit, error) {
					return &store.Commit{Head: r.Head(), Delete: []string{"k4"}}, nil
				}),
				s.Write(ctx, "b", func(store.Reader) (*store.Commit, error) { return &store.Commit{Remove: true}, nil }))
		}}, &file, time.Unix(0, 0))
		must(t, err)
		harness.Equal(t, pages, []int{2, 2, 0})
		harness.Equal(t, bytes.Equal(file.Bytes(), want), true)
	})
}

func TestBackupThatOutlastsMongoDBsHistoryFailsWithAdvice(t *testing.T) {
	t.Parallel()
	s, err := mongo.Open(t.Context(), mongotest.StartReplicaSet(t, 1, "--setParameter", "minSnapshotHistoryWindowInSeconds=0").URI())
	must(t, err)
	defer s.Close()
	put(t, s, "a", row("k", "v"))
	var file bytes.Buffer
	_, err = backup.Write(t.Context(), watched{s, func(ctx context.Context, _ []store.Row) error {
		pinned, err := s.Read(ctx, "a")
		must(t, err)
		harness.Eventually(t, "MongoDB forgets the snapshot", func() bool {
			put(t, s, "a", row("later", "v"))
			_, err := pinned.Get(ctx, []string{"k"})
			return err != nil
		})
		return nil
	}}, &file, time.Now())
	fails(t, err, "minSnapshotHistoryWindowInSeconds")
	_, err = backup.Verify(t.Context(), &file)
	fails(t, err, "cut off")
}

// bulky returns a store whose backup is too large to be held back until it is whole.
func bulky(t *testing.T) store.Store {
	s, noise := harness.Embedded(t), make([]byte, 600<<10)
	_, _ = rand.Read(noise) // it never fails
	put(t, s, "a", row("k", hex.EncodeToString(noise)))
	return s
}

func TestBackupThatFailsHalfWayCannotPassForWhole(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t, harness.On(watched{bulky(t), func(_ context.Context, page []store.Row) error {
		if len(page) == 0 {
			return store.ErrUnavailable
		}
		return nil
	}})).Caller(t, "", harness.Admin)
	response, err := admin.TrySend(http.MethodGet, "/backup", nil)
	harness.Equal(t, response.Status, http.StatusOK)
	fails(t, err, io.ErrUnexpectedEOF.Error())

	dir := t.TempDir()
	admin.Run(t, "backup", filepath.Join(dir, "file")).Failed(t, "broke off", "nothing was saved")
	left, err := os.ReadDir(dir)
	must(t, err)
	harness.Equal(t, len(left), 0)
}

func TestBackupOfAStoreThatCannotBeReachedAsksToTryAgain(t *testing.T) {
	t.Parallel()
	s := watched{bulky(t), func(context.Context, []store.Row) error { return store.ErrUnavailable }}
	response := harness.Start(t, harness.On(s)).Caller(t, "", harness.Admin).Send(http.MethodGet, "/backup", nil)
	harness.Equal(t, response.Status, http.StatusServiceUnavailable)
	harness.Equal(t, response.JSON().Get("errors.0.extensions.code").String(), "UNAVAILABLE")
	harness.Equal(t, response.Header.Get("Retry-After"), "1")
}

func TestRouteIsForOneServiceAdminAtATimeAndEndsOnShutdown(t *testing.T) {
	t.Parallel()
	reading, ended := make(chan struct{}), make(chan error, 1)
	s := watched{bulky(t), func(ctx context.Context, page []store.Row) error {
		// The server also reads between requests, for its indexes.
		if len(page) == 0 && ctx.Value(http.ServerContextKey) != nil {
			close(reading)
			<-ctx.Done()
		}
		return ctx.Err()
	}}
	// The server stops as this ends, and fails it if a request outlasts the grace.
	t.Run("serving", func(serving *testing.T) {
		admin := harness.Start(serving, harness.On(s)).Caller(t, "", harness.Admin).In(t)
		status := func(caller *harness.Caller) string {
			response := caller.In(serving).Send(http.MethodGet, "/backup", nil)
			return fmt.Sprint(response.Status, " ", response.JSON().Get("errors.0.extensions.code"))
		}
		go func() {
			_, err := admin.TrySend(http.MethodGet, "/backup", nil)
			ended <- err
		}()
		<-reading
		harness.Are(serving, []string{status(admin.WithToken("")), status(admin.WithToken("forged")), status(admin.As("ann")), status(admin)},
			"401 UNAUTHENTICATED", "401 UNAUTHENTICATED", "403 FORBIDDEN", "503 UNAVAILABLE")
	})
	fails(t, <-ended, io.ErrUnexpectedEOF.Error())
}
