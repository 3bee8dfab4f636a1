// Package load tries the server with what is large but legal: roles, groups, bundles, logs and requests.
package load

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

type M = harness.M

func listOf[T any](count int, item func(int) T) []T {
	list := make([]T, count)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

// tableName is that of a table that RegisterTables made in the catalog lake.
func tableName(n int) string { return fmt.Sprintf("lake.s%d.t%d", n/1000, n) }

// A watched store counts the rows that its snapshots are asked for, and can hold their reads up.
type watched struct {
	harness.Unswept
	rows, reads atomic.Int64
	gate        atomic.Pointer[chan struct{}]
}

func watch(s store.Store) *watched { return &watched{Unswept: harness.Unswept{Store: s}} }

func (w *watched) Read(ctx context.Context, name string) (store.Snapshot, error) {
	snapshot, err := w.Store.Read(ctx, name)
	if err != nil {
		return nil, err
	}
	return watchedSnapshot{snapshot, w}, nil
}

type watchedSnapshot struct {
	store.Snapshot
	by *watched
}

func (s watchedSnapshot) pass() {
	s.by.reads.Add(1)
	if gate := s.by.gate.Load(); gate != nil {
		<-*gate
	}
}

func (s watchedSnapshot) Get(ctx context.Context, keys []string) ([][]byte, error) {
	s.pass()
	s.by.rows.Add(int64(len(keys)))
	return s.Snapshot.Get(ctx, keys)
}

func (s watchedSnapshot) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	s.pass()
	found, err := s.Snapshot.Scan(ctx, ranges, limit)
	for _, rows := range found {
		s.by.rows.Add(int64(len(rows)))
	}
	return found, err
}
