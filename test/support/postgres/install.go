package postgres

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// An installation is the folder that holds postgres, initdb and psql.
type installation string

func (i installation) program(name string) string { return filepath.Join(string(i), name) }

func find(t testing.TB) installation {
	t.Helper()
	if named := os.Getenv("PRECEPT_TEST_POSTGRES"); named != "" {
		found, ok := around(named)
		if !ok {
			t.Fatalf("PRECEPT_TEST_POSTGRES is %q; name the program postgres or its folder, with initdb and psql beside it", named)
		}
		return found
	}
	candidates, _ := filepath.Glob("/usr/lib/postgresql/*/bin") // the pattern is well formed
	if onPath, err := exec.LookPath("postgres"); err == nil {
		candidates = append(candidates, onPath)
	}
	for _, candidate := range slices.Backward(candidates) {
		if found, ok := around(candidate); ok {
			return found
		}
	}
	t.Skip("this test needs PostgreSQL 13 or later: install your system's or conda-forge's postgresql package, " +
		"and put postgres on PATH or name it in PRECEPT_TEST_POSTGRES")
	return ""
}

// around takes the path of postgres, of a link to it, or of its folder.
func around(path string) (installation, bool) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "postgres")
	}
	path, err := filepath.EvalSymlinks(path)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	found := installation(filepath.Dir(path))
	for _, name := range []string{"postgres", "initdb", "psql"} {
		_, missing := exec.LookPath(found.program(name))
		err = errors.Join(err, missing)
	}
	return found, err == nil
}
