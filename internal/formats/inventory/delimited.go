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
	for {
		cell, rest, found, err := d.cutCell(line, more)
		if err != nil {
			return nil, err
		}
		cells = append(cells, cell)
		if !found {
			return cells, nil
		}
		line = rest
	}
}

// cutCell returns the first cell of a line and what follows its separator, if a separator is found.
func (d delimited) cutCell(line string, more func() (string, error)) (cell, rest string, found bool, err error) {
	opened, quoted := strings.CutPrefix(strings.TrimLeft(line, " "), `"`)
	if !quoted {
		cell, rest, found = strings.Cut(line, string(d))
		return cell, rest, found, nil
	}
	cell, rest, err = unquote(opened, more)
	if err != nil {
		return "", "", false, err
	}
	afterQuote, rest, found := strings.Cut(rest, string(d))
	if strings.TrimSpace(afterQuote) != "" {
		return "", "", false, errAfterQuote
	}
	return cell, rest, found, nil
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
			line, err = more()
			if errors.Is(err, io.EOF) {
				return "", "", errOpenQuote
			}
			if err != nil {
				return "", "", err
			}
		}
	}
}
