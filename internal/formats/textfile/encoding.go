package textfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

type encoding int

const (
	ascii encoding = iota // so far; the first other byte decides
	utf8Text
	windows1252
	utf16LE
	utf16BE
)

// punctuation is what may touch an accented letter in Windows-1252: a no-break space, quotes,
// dashes, an ellipsis and trade marks.
const punctuation = "\xa0\x84\x91\x92\x93\x94\xab\xbb\x96\x97\x85\x99\xae"

// foreignRun bytes above ASCII in a row are a word in Cyrillic, Greek or an East Asian script.
const foreignRun = 4

// decode returns the next character. The decoders of x/text would put U+FFFD for a fault, in silence.
func (f *File) decode() (rune, error) {
	if f.encoding == utf16LE || f.encoding == utf16BE {
		return f.decodeUTF16()
	}
	next, err := f.source.Peek(utf8.UTFMax)
	switch {
	case len(next) == 0:
		return 0, explain(err)
	case next[0] < utf8.RuneSelf:
		r := rune(next[0])
		f.foreign = 0
		f.skip(1)
		return r, nil
	case !utf8.FullRune(next) && !errors.Is(err, io.EOF):
		return 0, explain(err)
	case f.encoding == ascii:
		f.encoding, f.decided = f.choose(), f.line
		return f.decode()
	case f.encoding == windows1252:
		return f.decodeWindows1252(next)
	case !utf8.FullRune(next):
		return 0, errCutShort
	}
	r, size := utf8.DecodeRune(next)
	if size == 1 {
		return 0, fmt.Errorf("the byte 0x%02X is not UTF-8, which line %d is; save the whole file as UTF-8", next[0], f.decided)
	}
	f.skip(size)
	return r, nil
}

// skip passes over bytes that have been peeked at, which cannot fail.
func (f *File) skip(n int) { _, _ = f.source.Discard(n) }

// choose is called at the first byte above ASCII.
func (f *File) choose() encoding {
	ahead, _ := f.source.Peek(windowBytes)
	if plainlyUTF8(ahead) {
		return utf8Text
	}
	for rest := ahead; len(rest) > 0 && (len(ahead) < windowBytes || utf8.FullRune(rest)); {
		r, size := utf8.DecodeRune(rest)
		if r == utf8.RuneError && size == 1 {
			return windows1252
		}
		rest = rest[size:]
	}
	return utf8Text
}

// plainlyUTF8 reports whether text starts with a UTF-8 sequence that is no accident. In
// Windows-1252 a letter before punctuation can be one, as at the end of „Gruß“.
func plainlyUTF8(text []byte) bool {
	_, size := utf8.DecodeRune(text)
	if size < 2 {
		return false
	}
	latinOrSign := text[0] == 0xc2 || text[0] == 0xc3 || text[0] == 0xe2
	return latinOrSign || slices.ContainsFunc(text[1:size], func(b byte) bool { return !isPunctuation(b) })
}

func isPunctuation(b byte) bool { return strings.IndexByte(punctuation, b) >= 0 }

func (f *File) decodeWindows1252(next []byte) (rune, error) {
	if !isPunctuation(next[0]) {
		f.foreign++
	}
	r := charmap.Windows1252.DecodeByte(next[0])
	switch {
	case plainlyUTF8(next):
		return 0, fmt.Errorf("this line looks like UTF-8, but the file is not UTF-8 from line %d on; save all of it as UTF-8", f.decided)
	case r == utf8.RuneError || f.foreign >= foreignRun:
		return 0, errors.New("the file is binary, or in an encoding other than UTF-8, UTF-16 and Windows-1252; save it as UTF-8 text")
	}
	f.skip(1)
	return r, nil
}

func (f *File) decodeUTF16() (rune, error) {
	first, err := f.unit()
	if err != nil || !utf16.IsSurrogate(first) {
		return first, err
	}
	second, err := f.unit()
	switch r := utf16.DecodeRune(first, second); {
	case errors.Is(err, io.EOF):
		return 0, errCutShort
	case err != nil:
		return 0, err
	case r == utf8.RuneError:
		return 0, errors.New("the file starts as UTF-16, but holds half a character; export it again")
	default:
		return r, nil
	}
}

func (f *File) unit() (rune, error) {
	pair, err := f.source.Peek(2)
	if len(pair) == 1 && errors.Is(err, io.EOF) {
		return 0, errCutShort
	}
	if err != nil {
		return 0, explain(err)
	}
	low, high := pair[0], pair[1]
	if f.encoding == utf16BE {
		low, high = high, low
	}
	f.skip(2)
	return rune(high)<<8 | rune(low), nil
}
