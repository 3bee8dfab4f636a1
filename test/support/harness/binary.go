package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// binaryFolder holds the one binary of a checkout. Git ignores it, and it may be deleted between runs.
const binaryFolder = ".test-bin"

var built struct {
	once sync.Once
	err  error
}

// Binary returns the path of the command, built from the checkout as it is.
//
// Every package of tests asks `go build` for the same file. Go links it for the first to ask after
// a change, and for the others finds that the build id in the file is the one that the sources give.
func Binary(t testing.TB) string {
	t.Helper()
	root := Root(t)
	dir := filepath.Join(root, binaryFolder)
	built.once.Do(func() { built.err = build(root, dir) })
	if built.err != nil {
		t.Fatalf("building precept: %v", built.err)
	}
	return filepath.Join(dir, "precept")
}

func build(root, dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	// Without the lock, packages that start together would each link, and one could run a file that another is writing.
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()

	command := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir, "./cmd/precept")
	command.Dir = root
	// The flags of the test run, such as -race, are not for the product.
	command.Env = append(os.Environ(), "GOFLAGS=")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return dependOnSources(root)
}

// dependOnSources lists every folder of the product. `go test` reuses a result until something that the test
// imported or opened changes, so it would otherwise report an old pass after a change to cmd/precept.
func dependOnSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root || !entry.IsDir() {
			return err
		}
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules" || path == filepath.Join(root, "test") {
			return filepath.SkipDir
		}
		return nil
	})
}
