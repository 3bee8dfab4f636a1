package document

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"unicode"
	"unicode/utf16"
)

// unseen matches the characters that JSON and YAML encoders leave raw, though a
// terminal or an editor acts on them: U+009B starts a command, and U+202E reverses a line.
var unseen = regexp.MustCompile(`[\x{7f}-\x{9f}\p{Cf}\p{Zl}\p{Zp}]`)

// Escaping returns a writer for JSON, or for the YAML of this package, that escapes such
// characters. Both have them only between double quotes, so the value stays the same.
// Each Write must hold whole characters.
func Escaping(w io.Writer) io.Writer { return escaper{w} }

type escaper struct{ out io.Writer }

func (e escaper) Write(text []byte) (int, error) {
	// The server's log comes through here, and nearly all of it is ASCII.
	if !slices.ContainsFunc(text, func(b byte) bool { return b >= unicode.MaxASCII }) {
		return e.out.Write(text)
	}
	if _, err := e.out.Write(unseen.ReplaceAllFunc(text, escapeCharacter)); err != nil {
		return 0, err
	}
	return len(text), nil
}

func escapeCharacter(character []byte) []byte {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(string(character))) {
		escaped = fmt.Appendf(escaped, `\u%04x`, unit)
	}
	return escaped
}
