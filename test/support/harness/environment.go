package harness

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
)

// Main runs a package's tests, and then ends the MongoDB server that they shared.
func Main(m *testing.M) {
	defer mongotest.Stop()
	m.Run()
}

// Root returns the folder of the module.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatalf("no go.mod above the working folder (%v)", err)
	return ""
}

// OutsideData returns the path of a file that is no part of the project, and skips the test where
// it is absent. Such files are in the folder that PRECEPT_TEST_DATA names, or in shared/data beside the module.
// A name that leads out of that folder fails the test.
func OutsideData(t testing.TB, name string) string {
	t.Helper()
	if !filepath.IsLocal(name) {
		t.Fatalf("%q is not inside the folder of outside data; keep what else a test needs in its testdata", name)
	}
	dir := os.Getenv("PRECEPT_TEST_DATA")
	if dir == "" {
		dir = filepath.Join(Root(t), "..", "shared", "data")
	}
	path := filepath.Join(dir, name)
	_, err := os.Stat(path)
	if os.IsNotExist(err) {
		// .ci/run allows a skip only with these first words and the test's name.
		t.Skipf("no outside data for %s: put %s in a folder, and name that in PRECEPT_TEST_DATA", t.Name(), name)
	}
	if err != nil {
		t.Fatalf("looking for outside data: %v", err)
	}
	return path
}

// NeedPrograms skips the test unless the programs are on PATH.
func NeedPrograms(t testing.TB, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := exec.LookPath(name); err != nil {
			t.Skipf("this test needs %s: install it, and put it on PATH", name)
		}
	}
}

// Installed returns the path of something that .ci/engines installs, and fails a test that was not run by that script.
func Installed(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("PRECEPT_TEST_PROGRAMS")
	if folder == "" {
		t.Fatal("run this test with .ci/engines, which installs what it needs")
	}
	return filepath.Join(folder, name)
}
