package inventory

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// maxTitleLines is how many lines of text may stand above the header.
const maxTitleLines = 50

var (
	errNoHeader = errors.New("found no header that names table_catalog, table_schema and table_name; " +
		"export a table with its header, or JSON that starts with [ or {")

	separatorLine = regexp.MustCompile(`^"?(?i:sep)=([^"])"?[,;\t|]*$`)
	// footer is the count of rows that psql prints in the user's language, or the end of a Markdown block.
	footer = regexp.MustCompile("^\\s*(\\(\\d+ [\\pL ]+\\)|```)[,;\\t| ]*$")
)

// A table reads lines of cells under a header.
type table struct {
	lines
	*builder
	layout     layout
	header     *header
	headerLine int
	heading    string // the header's cell for the table's name
}

func readTable(text *bufio.Reader, b *builder) error {
	t := &table{lines: lines{text: text}, builder: b}
	if err := t.findHeader(); err != nil {
		return err
	}
	var cells []string
	for {
		line, err := t.next()
		start := t.number
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return b.file.ErrorAt(start, err)
		}
		cells, err = t.readRow(cells[:0], line)
		if err != nil {
			return b.file.ErrorAt(start, err)
		}
	}
	if len(b.objects) == 0 {
		return b.file.ErrorAt(t.headerLine, errors.New("no rows follow the header; check the query that made the file"))
	}
	return nil
}

// findHeader takes the first line that will do as a header, and the separator from that line.
// If there is none, the fault is that of the line that came nearest.
func (t *table) findHeader() error {
	candidates := separators
	fault := t.file.ErrorAt(1, errNoHeader)
	mostNamed := 1 // a title may well name one field
	for titles := 0; titles <= maxTitleLines; {
		line, err := t.next()
		switch {
		case errors.Is(err, io.EOF) && titles == 0:
			return t.file.ErrorAt(1, errors.New("the file is empty; check the export that made it"))
		case errors.Is(err, io.EOF):
			return fault
		case err != nil:
			return t.file.ErrorAt(t.number, err)
		case strings.Trim(line, ",;\t| ") == "":
			continue
		}
		titles++
		stated := separatorLine.FindStringSubmatch(line)
		if stated != nil {
			candidates = append([]delimited{delimited(stated[1])}, separators...)
		}
		for _, separator := range candidates {
			cells, err := separator.split(nil, line, func() (string, error) { return "", io.EOF })
			if err != nil {
				continue
			}
			h := newHeader(cells)
			err = h.check("header", t.opts)
			if err == nil {
				t.layout = separator
				t.setHeader(h, cells, t.number)
				return nil
			}
			if h.named > mostNamed {
				fault = t.file.ErrorAt(t.number, err)
				mostNamed = h.named
			}
		}
	}
	return fault
}

func (t *table) setHeader(h *header, cells []string, line int) {
	t.header = h
	t.headerLine = line
	t.heading = h.record(cells)[tableField]
}

// readRow returns the cells, for their memory to be used again.
func (t *table) readRow(cells []string, line string) ([]string, error) {
	start := t.number
	size := len(line)
	switch {
	case isRule(line):
		_, isAligned := t.layout.(aligned)
		if start == t.headerLine+1 && (isAligned || t.layout == delimited("|")) {
			t.layout = newAligned(line)
		}
		return cells, nil
	case strings.TrimSpace(line) == "" || footer.MatchString(line):
		return cells, nil
	}
	cells, err := t.layout.split(cells, line, func() (string, error) {
		next, err := t.next()
		size += len(next) + 1
		if size > catalog.MaxRowBytes {
			return "", errLongRow
		}
		return next, err
	})
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
		return cells, nil
	}
	h := t.laterHeader(cells)
	if h != nil {
		t.setHeader(h, cells, start)
		return cells, h.check("header", t.opts)
	}
	if len(cells) != len(t.header.keys) {
		return nil, fmt.Errorf("the row has %d cells, but the header on line %d has %d; "+
			"give each row every cell, and quote those that hold the separator",
			len(cells), t.headerLine, len(t.header.keys))
	}
	return cells, t.add(start, withoutNulls(t.header.record(cells)))
}

// laterHeader returns nil unless the row is the header of a further export, joined on.
func (t *table) laterHeader(cells []string) *header {
	if !slices.ContainsFunc(cells, func(cell string) bool {
		cell = strings.TrimSpace(cell)
		return strings.EqualFold(cell, t.heading) || strings.EqualFold(cell, headings[tableField][0])
	}) {
		return nil
	}
	h := newHeader(cells)
	if h.standard() || slices.Equal(h.keys, t.header.keys) {
		return h
	}
	return nil
}

// withoutNulls empties the cells in which a database has written out a null. NULL can be a name.
func withoutNulls(rec record) record {
	for f, cell := range rec {
		if cell == `\N` || cell == "NULL" && field(f) > columnField {
			rec[f] = ""
		}
	}
	return rec
}
