package inventory

import (
	"errors"
	"io"
	"strings"
)

// delimited is CSV with this separator. Spaces may surround a quoted cell, and a quote inside
// an unquoted one is text. encoding/csv allows those only together with a quote that is never
// closed, which is how a file looks that was cut off.
type delimited string

var separators = []delimited{",", ";", "\t", "|"}

var (
	errOpenQuote  = errors.New("a quote is never closed, so the file may be cut short; export it again, or close the quote")
	errAfterQuote = errors.New(`a cell goes on after its closing quote; quote the whole cell and double the quotes in it, as in "say ""hi"""`)
)

func (d delimited) split(cells []string, line string, more func() (string, error)) ([]string, error) {
	for found := true; found; {
		var cell string
		if opened, quoted := strings.CutPrefix(strings.TrimLeft(line, " "), `"`); quoted {
			var after string
			var err error
			if cell, line, err = unquote(opened, more); err != nil {
				return nil, err
			}
			if after, line, found = strings.Cut(line, string(d)); strings.TrimSpace(after) != "" {
				return nil, errAfterQuote
			}
		} else {
			cell, line, found = strings.Cut(line, string(d))
		}
		cells = append(cells, cell)
	}
	return cells, nil
}

// unquote reads from after an opening quote, and returns what is left of the last line.
func unquote(line string, more func() (string, error)) (cell, rest string, err error) {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(line, `"`)
		text.WriteString(before)
		switch {
		case strings.HasPrefix(after, `"`):
			text.WriteByte('"')
			line = after[1:]
		case found:
			return text.String(), after, nil
		default:
			text.WriteByte('\n')
			if line, err = more(); errors.Is(err, io.EOF) {
				return "", "", errOpenQuote
			} else if err != nil {
				return "", "", err
			}
		}
	}
}
