package shape

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var update = flag.Bool("update", false, "record what was added to the public interfaces")

const updateCommand = "go test ./test/upgrade ./cmd/precept -run OnlyGrow -update"

// A Record is the path of a file that holds a released interface: on each line, a name, a tab and a text.
type Record string

// Released returns the project's record of an interface.
func Released(t testing.TB, name string) Record {
	t.Helper()
	return Record(filepath.Join(harness.Root(t), "test", "upgrade", "testdata", "released", name+".tsv"))
}

// Read returns what is recorded.
func (r Record) Read() (Set, error) {
	content, err := os.ReadFile(string(r))
	if err != nil {
		return nil, err
	}
	set := Set{}
	for line := range strings.Lines(string(content)) {
		name, text, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		set[name] = Shape{Text: text}
	}
	return set, nil
}

// Check fails the test unless the interface is just as recorded. With -update, it records anything but a break.
func (r Record) Check(t testing.TB, now Set) {
	t.Helper()
	if err := r.check(now, *update); err != nil {
		t.Fatal(err)
	}
}

func (r Record) check(now Set, update bool) error {
	released, err := r.Read()
	if err != nil {
		return err
	}
	difference := Compare(released, now)
	grown := slices.Concat(difference.Added, difference.Widened)
	switch {
	case len(difference.Breaks) > 0:
		return fmt.Errorf("this breaks clients of what %s records:\n%s\nkeep the old form working beside the new one; -update records no break",
			r, strings.Join(difference.Breaks, "\n"))
	case len(grown) == 0:
		return nil
	case !update:
		return fmt.Errorf("%s lacks:\n%s\nif that is to be supported for good, run `%s`", r, strings.Join(grown, "\n"), updateCommand)
	}
	var content []byte
	for _, name := range slices.Sorted(maps.Keys(now)) {
		content = fmt.Appendf(content, "%s\t%s\n", name, now[name].Text)
	}
	return os.WriteFile(string(r), content, 0o644)
}
