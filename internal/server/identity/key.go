package identity

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// minKeyBytes is the least that RFC 7518 allows for HS256.
const minKeyBytes = 32

// A Key signs and verifies Precept's own tokens. It never prints its secret.
type Key struct{ secret []byte }

// Format keeps the secret out of logs, whatever the verb.
func (Key) Format(f fmt.State, _ rune) { fmt.Fprint(f, "[signing key]") }

// LoadKey reads the signing key at path, and makes it if there is none. Processes that
// race to make it all get the same one. The key is the file's text, less the white
// space around it, so it survives being pasted into a secret.
func LoadKey(path string) (Key, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := createKey(path); err != nil {
			return Key{}, fmt.Errorf("cannot make the signing key %s: %w; choose a place that can be written, or put a key there",
				path, err)
		}
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return Key{}, fmt.Errorf("cannot read the signing key: %w", err)
	}
	secret := bytes.TrimSpace(text)
	if len(secret) < minKeyBytes {
		return Key{}, fmt.Errorf("the signing key %s has %d bytes and needs at least %d; "+
			"remove the file to have one made, or fill it from `openssl rand -hex 32`",
			path, len(secret), minKeyBytes)
	}
	return Key{secret}, nil
}

// createKey links a finished file into place: unlike a rename, a link never replaces
// the key of a process that came first.
func createKey(path string) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(dir, ".key-*") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())

	random := make([]byte, minKeyBytes)
	rand.Read(random)
	_, err = fmt.Fprintln(draft, hex.EncodeToString(random))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
