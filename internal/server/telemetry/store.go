package telemetry

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/precept-gql/precept/internal/store"
)

// Store returns s with its commands timed and counted, and traced where they serve a request.
func (o *Observer) Store(s store.Store) store.Store { return watchedStore{s, o} }

// command starts one of some size, or 0 if it has none. Pass its error to done.
func (o *Observer) command(ctx context.Context, name string, size int) (_ context.Context, done func(error) error) {
	began := time.Now()
	var span trace.Span
	if trace.SpanFromContext(ctx).IsRecording() {
		ctx, span = o.tracer.Start(ctx, "store "+name, trace.WithSpanKind(trace.SpanKindClient),
			trace.WithAttributes(attribute.Int("precept.batch.size", size)))
	}
	if size > 0 {
		o.batch.WithLabelValues(name).Observe(float64(size))
	}
	return ctx, func(err error) error {
		o.storeSeconds.WithLabelValues(name).Observe(time.Since(began).Seconds())
		o.noteDamage(ctx, name, err)
		// Any other error may be a mutation's own refusal.
		failed := errors.Is(err, store.ErrUnavailable) || errors.Is(err, store.ErrOutcomeUnknown)
		if failed {
			o.storeFailures.WithLabelValues(name).Inc()
		}
		if span != nil {
			if failed {
				span.SetStatus(codes.Error, "")
			}
			span.End()
		}
		return err
	}
}

// noteDamage logs and counts a failed checksum, whoever met it and whatever they make of it.
func (o *Observer) noteDamage(ctx context.Context, command string, err error) {
	damage, isDamage := errors.AsType[*store.Damage](err)
	if !isDamage {
		return
	}
	// A write fails with the error of the read within it, which has been counted.
	if command == "write" && damage.What != store.DamagedHead {
		return
	}
	o.storeDamage.WithLabelValues().Inc()
	o.log.ErrorContext(ctx, "the store is damaged; run `precept verify`, and restore a backup", "error", damage.Error())
}

type watchedStore struct {
	store.Store
	observer *Observer
}

func (s watchedStore) Heads(ctx context.Context) ([]store.Head, error) {
	ctx, done := s.observer.command(ctx, "heads", 0)
	heads, err := s.Store.Heads(ctx)
	return heads, done(err)
}

func (s watchedStore) Read(ctx context.Context, name string) (store.Snapshot, error) {
	ctx, done := s.observer.command(ctx, "pin", 0)
	snapshot, err := s.Store.Read(ctx, name)
	if done(err) != nil {
		return nil, err
	}
	return watchedSnapshot{watchedReader{snapshot, s.observer}, snapshot}, nil
}

func (s watchedStore) Write(ctx context.Context, name string, decide func(store.Reader) (*store.Commit, error)) error {
	ctx, done := s.observer.command(ctx, "write", 0)
	watched := func(reader store.Reader) (*store.Commit, error) { return decide(watchedReader{reader, s.observer}) }
	return done(s.Store.Write(ctx, name, watched))
}

func (s watchedStore) AppendLog(ctx context.Context, entries []store.LogEntry) error {
	ctx, done := s.observer.command(ctx, "append_log", len(entries))
	return done(s.Store.AppendLog(ctx, entries))
}

func (s watchedStore) ReadLog(ctx context.Context, metalakeID string, query store.LogQuery) ([]store.LogEntry, error) {
	ctx, done := s.observer.command(ctx, "read_log", 0)
	entries, err := s.Store.ReadLog(ctx, metalakeID, query)
	return entries, done(err)
}

type watchedReader struct {
	store.Reader
	observer *Observer
}

func (r watchedReader) Get(ctx context.Context, keys []string) ([][]byte, error) {
	ctx, done := r.observer.command(ctx, "get", len(keys))
	values, err := r.Reader.Get(ctx, keys)
	return values, done(err)
}

func (r watchedReader) Scan(ctx context.Context, ranges []store.Range, limit int) ([][]store.Row, error) {
	ctx, done := r.observer.command(ctx, "scan", len(ranges))
	rows, err := r.Reader.Scan(ctx, ranges, limit)
	return rows, done(err)
}

type watchedSnapshot struct {
	watchedReader
	snapshot store.Snapshot
}

func (s watchedSnapshot) Close() { s.snapshot.Close() }
