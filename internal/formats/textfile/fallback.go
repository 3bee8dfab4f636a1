package textfile

// Precept's compatibility promise is the only reason for this file: released versions read UTF-16
// without a byte order mark, and Windows-1252, with no flag. Never extend it. Every other encoding
// is named with --encoding.

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// unmarkedEncoding knows UTF-16 by the zero half of each ASCII character. Other bytes pass as they are.
func unmarkedEncoding(head []byte) encoding.Encoding {
	var zeros [2]int // at even and at odd offsets
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch {
	case zeros[1] > max(zeros[0], len(head)/8):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case zeros[0] > max(zeros[1], len(head)/8):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// startsAsUTF8 chooses between UTF-8 and Windows-1252 at the first byte above ASCII, however late that comes.
func startsAsUTF8(text *bufio.Reader) bool {
	ahead, _ := text.Peek(windowBytes)
	if len(ahead) == windowBytes {
		ahead = bytes.TrimRight(ahead, replacementCharacter) // the window may end inside a character
	}
	return plainlyUTF8(ahead) || utf8.Valid(ahead)
}

// punctuation is what may follow an accented letter in Windows-1252: a no-break space, quotes,
// dashes, an ellipsis and trade marks.
const punctuation = "\xa0\x84\x91\x92\x93\x94\xab\xbb\x96\x97\x85\x99\xae"

// plainlyUTF8 reports whether text starts with a UTF-8 sequence that is no accident. In
// Windows-1252 a letter before punctuation can be one, as at the end of „Gruß“.
func plainlyUTF8(text []byte) bool {
	_, size := utf8.DecodeRune(text)
	if size < 2 {
		return false
	}
	for _, b := range text[1:size] {
		if strings.IndexByte(punctuation, b) < 0 {
			return true
		}
	}
	return text[0] == 0xc2 || text[0] == 0xc3 || text[0] == 0xe2 // these start Latin letters and signs
}

// nextWindows1252 decodes the first byte of next. It refuses UTF-8, which it would garble.
func (f *File) nextWindows1252(next []byte) (rune, error) {
	if plainlyUTF8(next) {
		return 0, fmt.Errorf("this line looks like UTF-8, but the file is not UTF-8 from line %d on; "+
			"save all of it as UTF-8, or name its encoding with --encoding", f.encodingLine)
	}
	r := charmap.Windows1252.DecodeByte(next[0])
	if r == utf8.RuneError {
		return 0, errors.New("the file is binary, or in an encoding other than UTF-8, UTF-16 and Windows-1252; " +
			"name its encoding with --encoding")
	}
	f.skip(1)
	return r, nil
}
