package record

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store"
)

// Past starts the rows that hold what was overwritten. The value of a key at some revision is in
// its first such row that lasted until a later one. If there is none, it is the present value.
const Past = "was" + sep

// pastSep sorts before all that a key can hold, so that past rows are in the order of their keys.
const pastSep = "\x01"

// Absent is the past value of a row that did not exist.
const Absent = "null"

// PastKey is the key of the value that a row had until a revision replaced it.
func PastKey(key string, until int64) string { return Past + key + pastSep + numberPart(until) }

// KeepPast adds to a commit of this batch what it overwrites or deletes. Housekeeping
// counts as part of the next revision, and of two writes to a key only the first keeps anything.
func (b *Batch) KeepPast(ctx context.Context, before store.Reader, commit *store.Commit) error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(b.rows)), func(key string) bool { return !b.hasPast(key) })
	until := before.Head().Revision + 1
	asked := make([]string, 0, 2*len(keys))
	for _, key := range keys {
		asked = append(asked, key, PastKey(key, until))
	}
	// The mutation has read these rows, and was charged for decoding them.
	values, err := before.Get(memory.Uncounted(ctx), asked)
	if err != nil {
		return err
	}
	for i, key := range keys {
		old := values[2*i]
		alreadyKept := values[2*i+1] != nil
		if alreadyKept || bytes.Equal(old, b.rows[key]) {
			continue
		}
		if old == nil {
			old = []byte(Absent)
		}
		commit.Put = append(commit.Put, store.Row{Key: PastKey(key, until), Value: old})
	}
	return nil
}

// hasPast is false for the change record, which is never rewritten, and for tombstones, which no reader sees.
func (b *Batch) hasPast(key string) bool {
	table, _, _ := strings.Cut(key, sep)
	return table != "change" && table != "item" && table != "tombstone" && !b.newborn[key]
}

// noteBirth spares a new object's other rows their past, which halves what an import writes.
// They count only while the object's own row exists, so at an earlier revision they lead nowhere.
func (b *Batch) noteBirth(object *catalog.Object) {
	if b.newborn == nil {
		b.newborn = map[string]bool{}
	}
	b.newborn[Place(object.ID).Text] = true
	b.newborn[Columns(object.ID).Text] = true
	for key := range objectIndexes(object) {
		b.newborn[key.Text] = true
	}
}
