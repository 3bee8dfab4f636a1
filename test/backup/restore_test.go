package backup

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/backup"
	"github.com/precept-gql/precept/test/support/harness"
)

// row has text as its value, in JSON as every real one is.
func row(key, text string) store.Row { return store.Row{Key: key, Value: []byte(`"` + text + `"`)} }

// small returns a backup of two metalakes that have these keys, and a log.
func small(t *testing.T, keys ...string) []byte {
	s := harness.Embedded(t)
	for _, name := range []string{"a", "b"} {
		for _, key := range keys {
			put(t, s, name, row(key, "value of "+key))
			must(t, s.AppendLog(t.Context(), []store.LogEntry{{MetalakeID: name, Position: store.LogPosition(time.Now(), key), Value: []byte("{}")}}))
		}
	}
	return taken(t, s)
}

func TestUnsoundFileIsRefusedBeforeTheStoreIsOpened(t *testing.T) {
	t.Parallel()
	file := small(t, "k1", "k2")
	restore := func(file []byte) error {
		_, err := backup.Restore(t.Context(), bytes.NewReader(file), func(context.Context) (store.Restorer, error) {
			t.Fatalf("the store was opened for %q", file)
			return nil, nil
		})
		return err
	}
	for length := range file {
		fails(t, restore(file[:length]), "cut off")
	}
	const gzipHeader = 10 // no sum covers it, and nothing in it is used
	for i := gzipHeader; i < len(file); i++ {
		changed := slices.Clone(file)
		changed[i] ^= 0xff
		fails(t, restore(changed), "backup")
	}
	fails(t, restore(slices.Concat(file, file)), "more follows")

	reader, err := gzip.NewReader(bytes.NewReader(file))
	must(t, err)
	plain, err := io.ReadAll(reader)
	must(t, err)
	fails(t, restore(plain), "not a backup")
	body, last, _ := strings.Cut(string(plain), `{"sha256"`)
	pack := func(text string) []byte {
		var packed bytes.Buffer
		writer := gzip.NewWriter(&packed)
		_, err := io.WriteString(writer, text)
		must(t, errors.Join(err, writer.Close()))
		return packed.Bytes()
	}
	fails(t, restore(pack(body)), "cut off")
	fails(t, restore(pack(strings.Replace(body, "value of", "other of", 1)+`{"sha256"`+last)), "checksum")
	for _, edit := range [][3]string{
		{`"version":1`, `"version":2`, "upgrade Precept"},
		{fmt.Sprint(`"format":`, store.Format), fmt.Sprint(`"format":`, store.Format+1), "upgrade Precept"},
		{`"key":"k2"`, `"key":"k1"`, "line 4"},
		{`"id":"b"`, `"id":"a"`, "line 7"},
		{`"name":"b"`, `"name":"a"`, "line 7"},
		{`"\"value of k1\""`, `""`, "line 3"},
	} {
		edited := strings.Replace(body, edit[0], edit[1], 1)
		fails(t, restore(pack(fmt.Sprintf("%s{\"sha256\":\"%x\"}\n", edited, sha256.Sum256([]byte(edited))))), edit[2])
	}
}

func TestStoreWithDataOrItsRemainsIsRefusedAndLeftAlone(t *testing.T) {
	t.Parallel()
	eachPlace(t, func(t *testing.T, p place) {
		file := small(t, "k")
		must(t, p.fill(t, file))
		fails(t, p.fill(t, small(t, "other")), "already has data")
		s := p.opened(t)
		harness.Equal(t, taken(t, s), file)

		// Reclaim would take the rows of a restored metalake of the same id.
		for _, name := range []string{"a", "b"} {
			must(t, s.Write(t.Context(), name, func(store.Reader) (*store.Commit, error) { return &store.Commit{Remove: true}, nil }))
		}
		must(t, errors.Join(s.ExpireLog(t.Context(), time.Now().Add(time.Hour)), s.Close()))
		fails(t, p.fill(t, file), "already has data")
	})
}

// A stopped restorer does all but the last step.
type stopped struct {
	store.Restorer
	instead func() error
}

func (s stopped) Finish(ctx context.Context, heads []store.Head) error {
	if err := s.instead(); err != nil {
		return err
	}
	return s.Restorer.Finish(ctx, heads)
}

func (p place) fillUpToTheEnd(t *testing.T, file []byte, then func() error) error {
	_, err := backup.Restore(t.Context(), bytes.NewReader(file), func(ctx context.Context) (store.Restorer, error) {
		into, err := p.restore(ctx)
		return stopped{into, then}, err
	})
	return err
}

func TestInterruptedRestoreServesNothingAndLeavesNothingToTheNext(t *testing.T) {
	t.Parallel()
	eachPlace(t, func(t *testing.T, p place) {
		fails(t, p.fillUpToTheEnd(t, small(t, "left", "over"), func() error { return context.Canceled }), "did not finish")
		run(t, append([]string{"serve", "--listen", "127.0.0.1:0"}, p.flags...)...).Failed(t, "restore that did not finish", "precept restore")
		run(t, append([]string{"backup", "file"}, p.flags...)...).Failed(t, "restore that did not finish")

		file := small(t, "k")
		must(t, p.fill(t, file))
		harness.Equal(t, taken(t, p.opened(t)), file)
	})
}

func TestRunningServerSeesNothingOfARestoreUntilItIsWhole(t *testing.T) {
	t.Parallel()
	p, overtaking := mongoPlace(t), small(t, "k")
	running := p.opened(t)
	fails(t, p.fillUpToTheEnd(t, small(t, "slow"), func() error {
		_, err := running.Read(t.Context(), "a")
		fails(t, err, store.ErrNoMetalake.Error())
		return p.fill(t, overtaking)
	}), "another restore")
	harness.Equal(t, taken(t, running), overtaking)
}

func TestMetalakeMadeDuringARestoreIsKept(t *testing.T) {
	t.Parallel()
	p, file := mongoPlace(t), small(t, "k")
	running := p.opened(t)
	fails(t, p.fillUpToTheEnd(t, file, func() error { put(t, running, "new", row("k", "v")); return nil }), "during the restore")
	before := taken(t, running)
	fails(t, p.fill(t, file), "already has data")
	harness.Equal(t, taken(t, p.opened(t)), before)
}

func TestWarmCacheIsNotTrustedAtARestoredRevisionOfTheSameNumber(t *testing.T) {
	t.Parallel()
	lost := &swapped{Store: harness.Embedded(t)}
	admin := harness.Start(t, harness.On(lost)).NewLake(t)
	admin.CreatePolicy("p")
	p := embeddedPlace(t)
	must(t, p.fill(t, taken(t, lost.Store)))
	admin.Mutate("updatePolicy", M{"name": "p", "comment": "lost"})
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "lost"}`)

	restored := p.opened(t)
	harness.Start(t, harness.On(restored)).Caller(t, admin.Metalake, harness.Admin).Mutate("updatePolicy", M{"name": "p", "comment": "kept"})
	lost.reads.Store(&restored)
	harness.Is(t, admin.Policy("p", "comment"), `{"comment": "kept"}`)
}

// A swapped store is one whose database is replaced under a running server.
type swapped struct {
	store.Store
	reads atomic.Pointer[store.Store]
}

func (s *swapped) Read(ctx context.Context, name string) (store.Snapshot, error) {
	if other := s.reads.Load(); other != nil {
		return (*other).Read(ctx, name)
	}
	return s.Store.Read(ctx, name)
}
