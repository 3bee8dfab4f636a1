// Package textfile reads a user's file as UTF-8 text with line feeds, however it was saved:
// in gzip or not, as UTF-8, UTF-16 or Windows-1252, with any line ends. It goes by the bytes,
// never by the file's name, and holds only a small window of the file at a time.
package textfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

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

	source   *bufio.Reader // nil until the first Read
	encoding encoding
	decided  int // the line that showed the encoding
	foreign  int // how many bytes in a row Western text would seldom have

	line      int
	size      int64
	lineStart bool
	afterCR   bool
	pending   []byte // the rest of a character that did not fit
	spare     [utf8.UTFMax]byte
	err       error
}

// Open opens the file at path, or takes stdin if path is "-". limit is as for New.
func Open(path string, stdin io.Reader, limit int64) (*File, error) {
	if path == "-" {
		return New("standard input", stdin, limit), nil
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := New(path, opened, limit)
	f.closer = opened
	return f, nil
}

// New reads r, under a name for messages. It refuses to give more than limit bytes of text.
func New(name string, r io.Reader, limit int64) *File {
	return &File{name: name, raw: r, limit: limit, line: 1, lineStart: true}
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
	if f.encoding != windows1252 {
		return nil
	}
	return []string{fmt.Sprintf("%s:%d: the file is not UTF-8, and is read as Windows-1252; if it is in another encoding, save it as UTF-8", f.name, f.decided)}
}

func (f *File) Read(p []byte) (int, error) {
	if f.source == nil && f.err == nil {
		f.fail(f.start())
	}
	n := 0
	for n < len(p) {
		if len(f.pending) > 0 {
			copied := copy(p[n:], f.pending)
			n, f.pending = n+copied, f.pending[copied:]
			continue
		}
		if f.err != nil {
			return n, f.err
		}
		if copied := f.copyPlain(p[n:]); copied > 0 {
			n += copied
		} else {
			f.fail(f.advance())
		}
	}
	return n, nil
}

// copyPlain is the fast path, for a run of printable ASCII that is already in the window.
func (f *File) copyPlain(p []byte) int {
	if f.encoding == utf16LE || f.encoding == utf16BE {
		return 0
	}
	window, _ := f.source.Peek(int(min(int64(min(len(p), f.source.Buffered())), f.limit-f.size)))
	n := 0
	for n < len(window) && window[n] >= ' ' && window[n] < utf8.RuneSelf {
		n++
	}
	if n > 0 {
		f.size, f.lineStart, f.afterCR, f.foreign = f.size+int64(n), false, false, 0
		copy(p, window[:n])
		f.skip(n)
	}
	return n
}

// advance decodes one character, and leaves in pending what becomes of it.
func (f *File) advance() error {
	r, err := f.decode()
	if err != nil {
		return err
	}
	// What is dropped counts too, or a stream of it would never end.
	if f.size += int64(utf8.RuneLen(r)); f.size > f.limit {
		return catalog.Errorf(catalog.LimitExceeded, "the file holds more than %d bytes of text, which is the limit; split it", f.limit)
	}
	afterCR := f.afterCR
	f.afterCR = r == '\r'
	switch {
	case r == 0:
		return errors.New("the file holds a NUL byte, so it is binary or mixes encodings; save it as UTF-8 text")
	case r == '\n' && afterCR:
		return nil
	case r == byteOrderMark && f.lineStart: // files joined end to end have one each
		return nil
	case r == '\r':
		r = '\n'
	}
	if f.lineStart = r == '\n'; f.lineStart {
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
