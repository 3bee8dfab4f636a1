package inventory

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// lines reads a text a line at a time, and counts them.
type lines struct {
	text   *bufio.Reader
	number int // of the last line read
}

// next returns a line without its end, or io.EOF. A line that a failure cuts short is not returned.
func (l *lines) next() (string, error) {
	l.number++
	var line strings.Builder
	for {
		part, err := l.text.ReadSlice('\n')
		line.Write(part)
		switch {
		case line.Len() > catalog.MaxRowBytes:
			return "", errLongRow
		case errors.Is(err, bufio.ErrBufferFull):
			continue
		case err == nil || errors.Is(err, io.EOF) && line.Len() > 0:
			return strings.TrimSuffix(line.String(), "\n"), nil
		default:
			return "", err
		}
	}
}

// A layout is a way to write a row of a table as text.
type layout interface {
	// split appends the cells of the row that starts with line. It calls more for each further line of that row.
	split(cells []string, line string, more func() (string, error)) ([]string, error)
}
