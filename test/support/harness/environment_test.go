package harness_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

// A watched test records how it was ended, and leaves the real test running.
type watched struct {
	testing.TB
	ending string
}

func (w *watched) Fatalf(format string, arguments ...any) { w.end("failed: "+format, arguments) }
func (w *watched) Skipf(format string, arguments ...any)  { w.end("skipped: "+format, arguments) }

func (w *watched) end(format string, arguments []any) {
	w.ending = fmt.Sprintf(format, arguments...)
	runtime.Goexit()
}

func TestOutsideDataIsOnlyWhatItsFolderHolds(t *testing.T) {
	parent := t.TempDir()
	dir := filepath.Join(parent, "data")
	if err := os.MkdirAll(filepath.Join(dir, "present"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PRECEPT_TEST_DATA", dir)
	for name, want := range map[string]string{
		"present":          "found: " + filepath.Join(dir, "present"),
		"absent.csv":       "skipped: no outside data for " + t.Name() + ": put absent.csv",
		"..":               "failed: ",
		"../absent.csv":    "failed: ",
		"present/../../up": "failed: ",
		parent:             "failed: ",
	} {
		test := &watched{TB: t}
		var running sync.WaitGroup
		running.Go(func() { test.ending = "found: " + harness.OutsideData(test, name) })
		running.Wait()
		harness.Holds(t, test.ending, want)
	}
}
