package inventory

import (
	"fmt"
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
	tableCommentField
	tableTypeField
	fieldCount
)

// headings lists what each field may be called. A file with two of them means the earlier.
var headings = [fieldCount][]string{
	catalogField:      {"table_catalog", "catalog", "catalog_name", "database", "database_name"},
	schemaField:       {"table_schema", "schema", "schema_name", "owner"},
	tableField:        {"table_name", "table"},
	columnField:       {"column_name", "column"},
	dataTypeField:     {"data_type"},
	ordinalField:      {"ordinal_position", "column_id"},
	commentField:      {"column_comment", "comment"},
	tableCommentField: {"table_comment"},
	tableTypeField:    {"table_type"},
}

// A record is a row by its fields, which are trimmed. One that the file lacks is empty.
type record [fieldCount]string

// A header is the first row of a table, or the keys of a JSON object.
type header struct {
	keys     []string
	position [fieldCount]int // -1 for a field that the file lacks
	named    int             // how many fields it has
}

func newHeader(cells []string) *header {
	h := &header{keys: make([]string, len(cells))}
	for i, cell := range cells {
		h.keys[i] = headingKey(cell)
	}
	for f, names := range headings {
		h.position[f] = -1
		for _, name := range names {
			h.position[f] = slices.Index(h.keys, headingKey(name))
			if h.position[f] >= 0 {
				h.named++
				break
			}
		}
	}
	return h
}

// check refuses a header that records cannot be read by. what is its name in the message.
func (h *header) check(what string, opts Options) error {
	for f, at := range h.position {
		if at >= 0 && slices.Contains(h.keys[at+1:], h.keys[at]) {
			return fmt.Errorf("the %s has %s twice; remove or rename one", what, headings[f][0])
		}
	}
	switch {
	case h.position[tableField] < 0:
		return fmt.Errorf("the %s lacks table_name; add it to the export", what)
	case h.position[schemaField] < 0:
		return fmt.Errorf("the %s lacks table_schema; add it to the export", what)
	case h.position[catalogField] < 0 && opts.Catalog == "":
		return fmt.Errorf("the %s lacks table_catalog; add it to the export, or name the catalog with --catalog", what)
	}
	return nil
}

// standard reports whether the header has the three names of information_schema, as no row of data has.
func (h *header) standard() bool {
	for _, f := range []field{catalogField, schemaField, tableField} {
		if !slices.Contains(h.keys, headingKey(headings[f][0])) {
			return false
		}
	}
	return true
}

func (h *header) record(cells []string) (rec record) {
	for f, at := range h.position {
		if at >= 0 {
			rec[f] = strings.TrimSpace(cells[at])
		}
	}
	return rec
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
