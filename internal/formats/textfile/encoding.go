package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding returns the encoding that --encoding names, and nil for no name. It knows the names
// that browsers use, and IANA's for the rest, such as the DOS code pages.
func Encoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	named, err := htmlindex.Get(name)
	// Replacement stands for the encodings that browsers refuse to read.
	if err != nil || named == encoding.Replacement {
		named, err = ianaindex.IANA.Encoding(name)
	}
	if err != nil || named == nil {
		return nil, fmt.Errorf("--encoding %q is not an encoding that can be read; "+
			"use a name such as utf-8, utf-16le, windows-1251, iso-8859-2 or shift_jis", name)
	}
	return named, nil
}

// decode turns bytes into UTF-8. A byte order mark wins over the encoding.
func decode(raw io.Reader, from encoding.Encoding) io.Reader {
	return transform.NewReader(raw, strictDecoder{unicode.BOMOverride(from.NewDecoder())})
}

var errUndecodable = errors.New("the line holds bytes that are no character in the file's encoding; " +
	"name the right one with --encoding, or export the file again")

const replacementCharacter = string(utf8.RuneError)

// A strictDecoder fails where a decoder of x/text would write U+FFFD for bad input, in silence.
// A U+FFFD that the file itself holds, in UTF-8 or UTF-16, is text like any other.
type strictDecoder struct{ transform.Transformer }

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	text := dst[:written]
	madeUp := bytes.Count(text, []byte(replacementCharacter))
	for _, spelling := range []string{replacementCharacter, "\xfd\xff", "\xff\xfd"} {
		madeUp -= bytes.Count(src[:read], []byte(spelling))
	}
	if madeUp <= 0 {
		return written, read, err
	}
	first := bytes.Index(text, []byte(replacementCharacter))
	if atEOF && len(bytes.Trim(text[first:], replacementCharacter)) == 0 {
		return first, read, errCutShort
	}
	return first, read, errUndecodable
}

// nextRune returns the next character of the text, which must be UTF-8 unless fallback.go allows otherwise.
func (f *File) nextRune() (rune, error) {
	next, err := f.text.Peek(utf8.UTFMax)
	if !utf8.FullRune(next) && (len(next) == 0 || !errors.Is(err, io.EOF)) {
		return 0, explain(err)
	}
	if next[0] < utf8.RuneSelf {
		f.skip(1)
		return rune(next[0]), nil
	}
	if f.encodingLine == 0 {
		f.encodingLine = f.line
		f.windows1252 = !startsAsUTF8(f.text)
		return f.nextRune()
	}
	if f.windows1252 {
		return f.nextWindows1252(next)
	}
	if !utf8.FullRune(next) {
		return 0, errCutShort
	}
	r, size := utf8.DecodeRune(next)
	if size == 1 {
		return 0, fmt.Errorf("the byte 0x%02X is not UTF-8, which line %d is; "+
			"save the whole file as UTF-8, or name its encoding with --encoding", next[0], f.encodingLine)
	}
	f.skip(size)
	return r, nil
}

// skip passes over bytes that have been peeked at, which cannot fail.
func (f *File) skip(n int) { _, _ = f.text.Discard(n) }
