package backup

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/precept-gql/precept/internal/store"
)

// Restore fills a store from a backup. It opens the store only once it has found the
// whole file sound, and the metalakes appear only once a second reading has too.
func Restore(ctx context.Context, file io.ReadSeeker, open func(context.Context) (store.Restorer, error)) (_ Summary, err error) {
	if _, err := Verify(ctx, file); err != nil {
		return Summary{}, err
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return Summary{}, fmt.Errorf("a backup is read twice, so it cannot come from a pipe; save it to a file: %w", err)
	}
	into, err := open(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, into.Close()) }()

	pending := &batch{into: into}
	summary, err := read(ctx, file, func(metalakeID string, l line) error { return pending.add(ctx, metalakeID, l) })
	if err == nil {
		err = pending.flush(ctx)
	}
	if err == nil {
		err = into.Finish(ctx, summary.Metalakes)
	}
	if err != nil {
		return Summary{}, fmt.Errorf("the restore did not finish, and no server starts on %s until it is run again: %w",
			into.Location(), err)
	}
	return summary, nil
}

// A batch is what has been read of one metalake, and not yet stored.
type batch struct {
	into       store.Restorer
	metalakeID string
	rows       []store.Row
	entries    []store.LogEntry
	bytes      int
}

func (b *batch) add(ctx context.Context, metalakeID string, l line) error {
	if metalakeID != b.metalakeID || len(b.rows)+len(b.entries) >= batchRows || b.bytes >= batchBytes {
		if err := b.flush(ctx); err != nil {
			return err
		}
		*b = batch{into: b.into, metalakeID: metalakeID}
	}
	b.bytes += len(l.Key) + len(l.Value)
	if l.Position != "" {
		b.entries = append(b.entries, l.entry(metalakeID))
	} else {
		b.rows = append(b.rows, store.Row{Key: l.Key, Value: []byte(l.Value)})
	}
	return nil
}

func (b *batch) flush(ctx context.Context) error {
	if len(b.rows) > 0 {
		if err := b.into.PutRows(ctx, b.metalakeID, b.rows); err != nil {
			return err
		}
	}
	return b.into.PutLog(ctx, b.entries)
}
