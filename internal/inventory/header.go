package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// A field is something that a file can say about an object.
type field int

const (
	catalogField field = iota
	schemaField
	tableField
	columnField
	dataTypeField
	ordinalField
	commentField
	tableTypeField
	fieldCount
)

// headings lists what each field may be called. A file with two of them means the earlier.
var headings = [fieldCount][]string{
	catalogField:   {"table_catalog", "catalog", "database"},
	schemaField:    {"table_schema", "schema"},
	tableField:     {"table_name", "table"},
	columnField:    {"column_name", "column"},
	dataTypeField:  {"data_type"},
	ordinalField:   {"ordinal_position"},
	commentField:   {"comment"},
	tableTypeField: {"table_type"},
}

// maxTitleRows is how many rows may stand above the header.
const maxTitleRows = 20

// A record is a row by its fields. One that the file lacks is empty.
type record struct {
	line   int
	fields [fieldCount]string
}

type header struct {
	row
	position [fieldCount]int // -1 for a field that the file lacks
}

// records finds the header and yields each row below it, at least one. It ends at the first error.
func records(rows iter.Seq2[row, error], opts Options) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		scan := scanner{opts: opts}
		for r, err := range rows {
			if err != nil {
				yield(record{}, err)
				return
			}
			rec, ok, err := scan.next(r)
			if (ok || err != nil) && !yield(rec, err) || err != nil {
				return
			}
		}
		switch {
		case scan.header == nil:
			yield(record{}, errNoHeader)
		case !scan.found:
			yield(record{}, atLine(scan.header.line, errors.New("no rows follow the header; check the query that made the file")))
		}
	}
}

var errNoHeader = atLine(1, errors.New("found no header; the file must be comma-separated UTF-8 text whose header names table_catalog, table_schema and table_name"))

type scanner struct {
	opts   Options
	header *header
	titles int
	found  bool // a record
}

// next is not ok for a row that is a title or a header.
func (s *scanner) next(r row) (rec record, ok bool, err error) {
	switch {
	case s.header == nil:
		if s.header, err = parseHeader(r, s.opts); err != nil {
			return record{}, false, atLine(r.line, err)
		}
		if s.titles++; s.header == nil && s.titles > maxTitleRows {
			return record{}, false, errNoHeader
		}
		return record{}, false, nil
	case slices.Equal(r.cells, s.header.cells): // exports joined end to end
		return record{}, false, nil
	case len(r.cells) != len(s.header.cells):
		return record{}, false, atLine(r.line, fmt.Errorf("the row has %d cells, but the header on line %d has %d; give each row every cell, and quote those that hold a comma",
			len(r.cells), s.header.line, len(s.header.cells)))
	}
	rec.line, s.found = r.line, true
	for f, position := range s.header.position {
		if position >= 0 {
			rec.fields[f] = r.cells[position]
		}
	}
	rec.fields[catalogField] = cmp.Or(rec.fields[catalogField], s.opts.Catalog)
	return rec, true, nil
}

// parseHeader returns nil for a row that names fewer than two fields, as a title may name one.
func parseHeader(r row, opts Options) (*header, error) {
	keys := make([]string, len(r.cells))
	for i, cell := range r.cells {
		keys[i] = headingKey(cell)
	}
	h, named := &header{row: row{r.line, slices.Clone(r.cells)}}, 0
	for f, names := range headings {
		h.position[f] = -1
		for _, name := range names {
			at := slices.Index(keys, headingKey(name))
			if at < 0 {
				continue
			}
			if slices.Contains(keys[at+1:], keys[at]) {
				return nil, fmt.Errorf("the header has %s twice; remove or rename one", name)
			}
			h.position[f] = at
			named++
			break
		}
	}
	switch {
	case named < 2:
		return nil, nil
	case h.position[tableField] < 0:
		return nil, errors.New("the header lacks table_name; add that column")
	case h.position[schemaField] < 0:
		return nil, errors.New("the header lacks table_schema; add that column")
	case h.position[catalogField] < 0 && opts.Catalog == "":
		return nil, errors.New("the header lacks table_catalog; add that column, or name the catalog with --catalog")
	}
	return h, nil
}

// headingKey makes TABLE_NAME, "Table Name" and tableName equal.
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
}
