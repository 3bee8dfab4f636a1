// Package inventory reads an export of information_schema.
//
// Text becomes records in one of two ways: as a table (table.go), whose lines are delimited or
// aligned, or as JSON (json.go). A header says which cell is which field (header.go). Each record
// is checked (entry.go), and gathered into objects (builder.go).
package inventory

import (
	"bufio"
	"fmt"
	"regexp"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// MaxBytes is the limit to open an inventory with.
const MaxBytes = catalog.MaxInventoryBytes

var errLongRow = catalog.Errorf(catalog.LimitExceeded, "the row is longer than %d bytes; "+
	"look for a quote that is never closed, or export fewer columns", catalog.MaxRowBytes)

// Options supply what a file may lack.
type Options struct {
	Catalog string // for rows that name none
}

// jsonStart does not match a title such as "[Draft] Tables".
var jsonStart = regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*([\[\]{"]|$))`)

// Read reads and checks a whole file. A fault in it is a *textfile.Error, and each warning
// starts with the file's name as well.
func Read(file *textfile.File, opts Options) (*Inventory, error) {
	if opts.Catalog != "" {
		if err := catalog.CheckName("catalog", opts.Catalog); err != nil {
			return nil, fmt.Errorf("--catalog: %w", err)
		}
	}
	text := bufio.NewReader(file)
	b := newBuilder(file, opts)
	read := readTable
	// The file repeats a failure to the read that gets that far.
	start, _ := text.Peek(text.Size())
	if jsonStart.Match(start) {
		read = readJSON
	}
	if err := read(text, b); err != nil {
		return nil, err
	}
	return b.finish()
}
