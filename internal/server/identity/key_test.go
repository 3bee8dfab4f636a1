package identity

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestRacingFirstUsesAgreeOnOnePrivateKey(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	path := filepath.Join(dir, "token.key")
	keys := make([]Key, 16)
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() {
			var err error
			if keys[i], err = LoadKey(path); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, key := range keys {
		if !bytes.Equal(key.secret, keys[0].secret) {
			t.Fatal("two callers got different keys")
		}
	}
	for name, want := range map[string]fs.FileMode{dir: 0o700, path: 0o600} {
		if got := must(os.Stat(name)).Mode().Perm(); got != want {
			t.Errorf("%s has mode %o, want %o", name, got, want)
		}
	}
	if entries := must(os.ReadDir(dir)); len(entries) != 1 {
		t.Errorf("drafts were left behind: %v", entries)
	}
}

func keyFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(path, []byte(text), 0o400); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestKeySurvivesBeingPasted(t *testing.T) {
	key := newKey(t)
	if pasted := must(LoadKey(keyFile(t, " "+string(key.secret)+"\r\n"))); !bytes.Equal(pasted.secret, key.secret) {
		t.Error("white space changed the key")
	}
}

func TestShortKeyIsRefusedAndKept(t *testing.T) {
	for _, text := range []string{"", strings.Repeat("k", 31) + "\n"} {
		path := keyFile(t, text)
		if _, err := LoadKey(path); err == nil || !strings.Contains(err.Error(), "at least 32") {
			t.Errorf("%q: got %v", text, err)
		}
		if string(must(os.ReadFile(path))) != text {
			t.Errorf("%q was replaced", text)
		}
	}
}

func TestKeyDoesNotPrint(t *testing.T) {
	key := newKey(t)
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%x"} {
		if got := fmt.Sprintf(verb, Config{Key: key}); strings.Contains(got, fmt.Sprintf(verb, key.secret)) {
			t.Errorf("%s shows the secret", verb)
		}
	}
}
