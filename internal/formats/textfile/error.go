package textfile

import (
	"errors"
	"fmt"
	"io"

	"github.com/precept-gql/precept/internal/catalog"
)

// An Error is a fault at a line of a file. It reads "file:line: cause".
type Error struct {
	File  string
	Line  int
	Cause *catalog.Error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Cause) }
func (e *Error) Unwrap() error { return e.Cause }

// ErrorAt places a cause in the file, unless it has a place already. The cause is bad input
// unless it has a code of its own.
func (f *File) ErrorAt(line int, cause error) error {
	if placed, ok := errors.AsType[*Error](cause); ok {
		return placed
	}
	code := catalog.BadInput
	if coded, ok := errors.AsType[*catalog.Error](cause); ok {
		code = coded.Code
	}
	return &Error{f.name, line, &catalog.Error{Code: code, Message: cause.Error()}}
}

var errCutShort = errors.New("the file is cut short; copy or export it again")

// explain words a failure of what lies under the text: the disk, a pipe, gzip or the decoder.
func explain(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, errCutShort) || errors.Is(err, errUndecodable):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutShort
	}
	return fmt.Errorf("the file cannot be read (%w); check its name, or export it again", err)
}

// A steadyReader repeats its first error, which a bufio.Reader reports once and then forgets.
type steadyReader struct {
	from io.Reader
	err  error
}

func (s *steadyReader) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		n, s.err = s.from.Read(p)
	}
	return n, s.err
}
