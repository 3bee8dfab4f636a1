// Package textfile reads a user's file as UTF-8 text with line feeds, however it was saved:
// in gzip or not, in any encoding that the user names, with any line ends. It goes by the bytes,
// never by the file's name, and holds only a small window of the file at a time.
package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/precept-gql/precept/internal/catalog"
)

const byteOrderMark = '\ufeff'

// A File is a stream of valid UTF-8 without NUL, carriage returns or byte order marks.
//
// Reading ends with io.EOF or an *Error, which comes after all the text before the fault.
// So act on the text only once it has been read to its end.
type File struct {
	name   string
	raw    io.Reader
	closer io.Closer // nil unless Open opened it
	limit  int64

	encoding     encoding.Encoding // nil until the first Read, unless the user named one
	text         *bufio.Reader     // what the decoder gives; nil until the first Read
	encodingLine int               // the line that showed whether the text is UTF-8; 0 while it is all ASCII
	windows1252  bool              // it is not, and no encoding was named

	line      int
	size      int64
	lineStart bool
	afterCR   bool
	pending   []byte // the rest of a character that did not fit
	spare     [utf8.UTFMax]byte
	err       error
}

// Open opens the file at path, or takes stdin if path is "-". The other arguments are as for New.
func Open(path string, stdin io.Reader, limit int64, named encoding.Encoding) (*File, error) {
	if path == "-" {
		return New("standard input", stdin, limit, named), nil
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := New(path, opened, limit, named)
	f.closer = opened
	return f, nil
}

// New reads r, under a name for messages. It refuses to give more than limit bytes of text.
// named is the encoding that the user gave, or nil.
func New(name string, r io.Reader, limit int64, named encoding.Encoding) *File {
	return &File{name: name, raw: r, limit: limit, encoding: named, line: 1, lineStart: true}
}

// Name returns what messages call the file.
func (f *File) Name() string { return f.name }

// Close closes the file if Open opened it.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// Warnings returns what the user should know of the text read so far, each as "file:line: text".
func (f *File) Warnings() []string {
	if !f.windows1252 {
		return nil
	}
	return []string{fmt.Sprintf("%s:%d: the file is not UTF-8, and is read as Windows-1252; "+
		"if it is in another encoding, name that with --encoding", f.name, f.encodingLine)}
}

func (f *File) Read(p []byte) (int, error) {
	if f.text == nil && f.err == nil {
		f.fail(f.start())
	}
	n := 0
	for n < len(p) {
		if len(f.pending) > 0 {
			copied := copy(p[n:], f.pending)
			n += copied
			f.pending = f.pending[copied:]
			continue
		}
		if f.err != nil {
			return n, f.err
		}
		copied := f.copyPlain(p[n:])
		n += copied
		if copied == 0 {
			f.fail(f.advance())
		}
	}
	return n, nil
}

// copyPlain is the fast path, for a run of printable ASCII that is already in the window.
func (f *File) copyPlain(p []byte) int {
	room := min(int64(len(p)), int64(f.text.Buffered()), f.limit-f.size)
	window, _ := f.text.Peek(int(room))
	n := 0
	for n < len(window) && window[n] >= ' ' && window[n] < utf8.RuneSelf {
		n++
	}
	if n > 0 {
		f.size += int64(n)
		f.lineStart = false
		f.afterCR = false
		copy(p, window[:n])
		f.skip(n)
	}
	return n
}

// advance decodes one character, and leaves in pending what becomes of it.
func (f *File) advance() error {
	r, err := f.nextRune()
	if err != nil {
		return err
	}
	// What is dropped counts too, or a stream of it would never end.
	f.size += int64(utf8.RuneLen(r))
	if f.size > f.limit {
		return catalog.Errorf(catalog.LimitExceeded, "the file holds more than %d bytes of text, which is the limit; split it", f.limit)
	}
	afterCR := f.afterCR
	f.afterCR = r == '\r'
	switch {
	case r == 0:
		return errors.New("the file holds a NUL byte, so it is binary or mixes encodings; " +
			"save it as UTF-8 text, or name its encoding with --encoding")
	case r == '\n' && afterCR:
		return nil
	case r == byteOrderMark && f.lineStart: // files joined end to end have one each
		return nil
	case r == '\r':
		r = '\n'
	}
	f.lineStart = r == '\n'
	if f.lineStart {
		f.line++
	}
	f.pending = utf8.AppendRune(f.spare[:0], r)
	return nil
}

func (f *File) fail(err error) {
	if err == nil || errors.Is(err, io.EOF) {
		f.err = err
		return
	}
	f.err = f.ErrorAt(f.line, err)
}
