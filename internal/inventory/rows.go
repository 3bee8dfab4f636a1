package inventory

import (
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strings"
)

// A row is a line of a table, header or not. Its cells are trimmed, and hold only until the next row.
type row struct {
	line  int // on which it starts
	cells []string
}

// csvRows yields the rows of comma-separated text that are not empty. It ends at the first error.
func csvRows(text io.Reader) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		reader := csv.NewReader(text)
		reader.FieldsPerRecord = -1 // the header decides, and it need not come first
		reader.ReuseRecord = true
		for line := 0; ; {
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				yield(row{}, csvError(err, line+1))
				return
			}
			line, _ = reader.FieldPos(0)
			empty := true
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
				empty = empty && cells[i] == ""
			}
			if !empty && !yield(row{line, cells}, nil) {
				return
			}
		}
	}
}

func csvError(err error, nextLine int) error {
	if parse, ok := errors.AsType[*csv.ParseError](err); ok {
		return atLine(parse.StartLine, errors.New(`a quote is out of place or never closed; quote a whole cell and double the quotes in it, as in "say ""hi"""`))
	}
	return atLine(nextLine, unreadable(err))
}
