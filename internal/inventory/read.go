// Package inventory reads an export of information_schema and registers what it lists.
//
// A file passes through four stages, each of which knows only what the last one gives:
// bytes to text (decode.go), text to rows (rows.go), rows to records by their header
// (header.go), and records to objects (builder.go).
package inventory

import (
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/precept-gql/precept/internal/catalog"
)

// Options supply what a file may lack.
type Options struct {
	Catalog string // for rows that name none
}

// Read reads and checks a whole file. name is for messages: an error is a *catalog.Error
// that reads "name:line: cause", and so does each warning.
func Read(name string, r io.Reader, opts Options) (*Inventory, error) {
	if opts.Catalog != "" {
		if err := catalog.CheckName("catalog", opts.Catalog); err != nil {
			return nil, fmt.Errorf("--catalog: %w", err)
		}
	}
	text, err := decode(r)
	if err != nil {
		return nil, inFile(name, atLine(1, err))
	}
	inv, err := build(name, records(csvRows(text), opts))
	if err != nil {
		return nil, inFile(name, err)
	}
	return inv, nil
}

func build(name string, records iter.Seq2[record, error]) (*Inventory, error) {
	b := newBuilder(name)
	for rec, err := range records {
		if err != nil {
			return nil, err
		}
		if err := b.add(rec); err != nil {
			return nil, atLine(rec.line, err)
		}
	}
	return b.finish()
}

type lineError struct {
	line  int
	cause error
}

func (e *lineError) Error() string { return fmt.Sprintf("%d: %v", e.line, e.cause) }
func (e *lineError) Unwrap() error { return e.cause }

func atLine(line int, cause error) error { return &lineError{line, cause} }

// inFile completes the message of a lineError, and keeps the code of its cause if that has one.
func inFile(name string, err error) error {
	code := catalog.BadInput
	if coded, ok := errors.AsType[*catalog.Error](err); ok {
		code = coded.Code
	}
	return catalog.Errorf(code, "%s:%v", name, err)
}
