package bolt

import (
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"go.etcd.io/bbolt"

	"github.com/precept-gql/precept/internal/store/storetest"
)

func TestDamagedHeadersAreRefusedWithTheAdviceForTheirFile(t *testing.T) {
	path := newPath(t)
	s := open(t, path)
	storetest.Put(t, s, "lake")
	must(t, s.Close())
	size, order := os.Getpagesize(), binary.NativeEndian

	for file, advice := range map[string]string{path: "keep token.key", logPath(path): "that one file"} {
		whole, err := os.ReadFile(file)
		must(t, err)
		refused := func(offset int, with []byte, cause string) {
			t.Helper()
			changed := slices.Clone(whole)
			copy(changed[offset:], with)
			must(t, os.WriteFile(file, changed, 0o600))
			s, err := Open(path)
			if err == nil {
				must(t, s.Close())
			}
			if err == nil || !strings.Contains(err.Error(), file+" is damaged ("+cause) || !strings.Contains(err.Error(), advice) {
				t.Errorf("at offset %d got error %v, want %q and %q", offset, err, cause, advice)
			}
		}
		var newer metaPage
		for page, cause := range []string{"page 0 does not match", "page 1 does not match"} {
			for offset := page*size + 16; offset < page*size+80; offset += 4 {
				refused(offset, []byte{whole[offset] ^ 1}, cause)
			}
			var meta metaPage
			_, err := binary.Decode(whole[page*size:], order, &meta)
			must(t, err)
			if meta.TxID >= newer.TxID {
				newer = meta
			}
		}
		root, freelist := int(newer.Root)*size, int(newer.Freelist)*size
		refused(root+12, order.AppendUint32(nil, 1<<24), "a page is longer")
		refused(freelist+12, order.AppendUint32(nil, 1<<30), "its list of free pages")
		refused(freelist+10, order.AppendUint64([]byte{0xff, 0xff, 0, 0, 0, 0}, 1<<28), "its list of free pages")
		must(t, os.WriteFile(file, whole, 0o600))
	}
	open(t, path)
}

func TestFirstStartRecoversFromACrashAtEachStep(t *testing.T) {
	empty := func(path string) { must(t, os.WriteFile(path, nil, 0o600)) }
	bare := func(path string) {
		db, err := bbolt.Open(path, 0o600, nil)
		must(t, err)
		must(t, db.Close())
	}
	formatted := func(path string) {
		must(t, open(t, path).Close())
		must(t, os.Remove(logPath(path)))
	}
	for step, crash := range []func(string){
		empty, bare, formatted,
		func(path string) { formatted(path); empty(logPath(path)) },
		func(path string) { formatted(path); bare(logPath(path)) },
	} {
		path := newPath(t)
		crash(path)
		if _, lost := open(t, path).LostLog(); lost {
			t.Errorf("after step %d the log counts as lost", step)
		}
	}
}
