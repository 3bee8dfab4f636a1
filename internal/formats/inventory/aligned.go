package inventory

import (
	"errors"
	"io"
	"strings"

	"github.com/rivo/uniseg"
)

// aligned is a table as psql prints it. Nothing is quoted, so a bar in a cell is told from a
// border by where it stands. It holds the width of each column, from the rule below the header.
type aligned []int

var errRagged = errors.New("the row does not line up with the header; export the table as CSV")

// isRule reports whether a line is only dashes and the separators between them.
func isRule(line string) bool {
	return strings.Trim(line, "-+|:,;\t ") == "" && strings.Contains(line, "--")
}

func newAligned(rule string) aligned {
	var widths aligned
	for dashes := range strings.SplitSeq(strings.ReplaceAll(rule, "|", "+"), "+") {
		widths = append(widths, len(dashes))
	}
	return widths
}

func (a aligned) split(cells []string, line string, more func() (string, error)) ([]string, error) {
	texts := make([][]string, len(a))
	for {
		parts := a.cut(line)
		if len(parts) != len(a) {
			return nil, errRagged
		}
		goesOn := false
		for i, part := range parts {
			// psql puts a plus in the margin of a cell that has another line.
			if strings.HasSuffix(part, "+") && strings.HasPrefix(part, " ") && (i < len(a)-1 || uniseg.StringWidth(part) >= a[i]) {
				part = part[:len(part)-1]
				goesOn = true
			}
			texts[i] = append(texts[i], strings.TrimRight(strings.TrimPrefix(part, " "), " "))
		}
		if !goesOn {
			break
		}
		var err error
		line, err = more()
		if errors.Is(err, io.EOF) {
			return nil, errors.New("the file ends inside a cell; export it again")
		}
		if err != nil {
			return nil, err
		}
	}
	for _, text := range texts {
		cells = append(cells, strings.Join(text, "\n"))
	}
	return cells, nil
}

// cut goes by widths only when there are bars to spare, as programs differ on the width of some characters.
func (a aligned) cut(line string) []string {
	pieces := strings.Split(line, "|")
	if len(pieces) <= len(a) {
		return pieces
	}
	var parts []string
	first := 0
	width := -1 // the first piece has no bar before it
	for i, piece := range pieces {
		if len(parts) == len(a)-1 {
			return append(parts, strings.Join(pieces[i:], "|"))
		}
		width += 1 + uniseg.StringWidth(piece)
		if width == a[len(parts)] {
			parts = append(parts, strings.Join(pieces[first:i+1], "|"))
			first = i + 1
			width = -1
		}
	}
	return nil
}
