package textfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	xencoding "golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/precept-gql/precept/internal/catalog"
)

const roomy = 1 << 20

var (
	littleEndian = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	unicodeForms = []xencoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, littleEndian, unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	}
)

func encode(t *testing.T, as xencoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func zip(t *testing.T, text string) string {
	t.Helper()
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, err := io.WriteString(w, text)
	if err := errors.Join(err, w.Close()); err != nil {
		t.Fatal(err)
	}
	return zipped.String()
}

func read(content string, limit int64) (string, error) {
	text, err := io.ReadAll(New("f", strings.NewReader(content), limit, nil))
	return string(text), err
}

func TestEveryUnicodeFormGivesTheSameText(t *testing.T) {
	for _, as := range unicodeForms {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			want := "name,note\n\nprénom,\t名前 😀 \ufffd\n" + strings.Repeat("é😀", windowBytes/4) + "\n"
			saved := encode(t, as, strings.ReplaceAll(want, "\n", end))
			for _, content := range []string{saved, zip(t, saved)} {
				f := New("f", iotest.HalfReader(strings.NewReader(content)), roomy, nil)
				got, err := io.ReadAll(iotest.OneByteReader(f))
				if err != nil || string(got) != want || f.Warnings() != nil {
					t.Errorf("%v with %q: got %.40q, %v and %q", as, end, got, err, f.Warnings())
				}
			}
		}
	}
}

func TestFileKeepsTheContractOfAReader(t *testing.T) {
	if err := iotest.TestReader(New("f", strings.NewReader("\ufeffa😀\r\nb"), roomy, nil), []byte("a😀\nb")); err != nil {
		t.Error(err)
	}
}

func TestWindows1252IsReadWithAWarning(t *testing.T) {
	for _, last := range []string{"café", "Gruß“ für 5 €", "CAFÉ’s" + strings.Repeat(" ", windowBytes/2) + "été", "«\u00a0été\u00a0»", "informação, Größe"} {
		want := strings.Repeat("a", 2*windowBytes) + "\n" + last
		f := New("f", strings.NewReader(encode(t, charmap.Windows1252, want)), roomy, nil)
		got, err := io.ReadAll(f)
		if err != nil || string(got) != want {
			t.Errorf("%q: got %q and %v", last, bytes.TrimLeft(got, "a"), err)
		}
		if warnings := f.Warnings(); len(warnings) != 1 || !strings.HasPrefix(warnings[0], "f:2: the file is not UTF-8") {
			t.Errorf("%q: got the warnings %q", last, warnings)
		}
	}
}

func TestUTF8WhoseFirstAccentComesLateStaysUTF8(t *testing.T) {
	for _, last := range []string{"é", "œ", "Гном"} {
		want := strings.Repeat("a", 3*windowBytes-1) + last
		f := New("f", strings.NewReader(want), roomy, nil)
		got, err := io.ReadAll(f)
		if err != nil || string(got) != want || f.Warnings() != nil {
			t.Errorf("%q: got %q, %v and %q", last, bytes.TrimLeft(got, "a"), err, f.Warnings())
		}
	}
}

func openAs(t *testing.T, name, content string) *File {
	t.Helper()
	named, err := Encoding(name)
	if err != nil {
		t.Fatal(err)
	}
	return New("f", strings.NewReader(content), roomy, named)
}

func TestAnotherEncodingIsReadByNameAndNeverMisreadInSilence(t *testing.T) {
	for _, c := range []struct {
		name string
		as   xencoding.Encoding
		want string
	}{
		{"windows-1251", charmap.Windows1251, "a\nклиент"},
		{"Shift_JIS", japanese.ShiftJIS, "a\nなまえ"},
		{"gbk", simplifiedchinese.GBK, "a\n客户名称"},
		{"latin2", charmap.ISO8859_2, "a\nŁódź"},
		{"cp850", charmap.CodePage850, "a\ngröße"},
		{"cp1252", charmap.Windows1252, "a\nÃ© is é, garbled"},
	} {
		saved := encode(t, c.as, c.want)
		named := openAs(t, c.name, saved)
		got, err := io.ReadAll(named)
		if err != nil || string(got) != c.want || named.Warnings() != nil {
			t.Errorf("%s: got %q, %v and %q", c.name, got, err, named.Warnings())
		}
		unnamed := openAs(t, "", saved)
		_, err = io.ReadAll(unnamed)
		if told := fmt.Sprint(err, unnamed.Warnings()); !strings.Contains(told, "--encoding") {
			t.Errorf("%s without its name: got %s", c.name, told)
		}
	}
}

func TestAByteOrderMarkWinsOverTheNamedEncoding(t *testing.T) {
	for _, as := range []xencoding.Encoding{unicode.UTF8BOM, littleEndian} {
		got, err := io.ReadAll(openAs(t, "windows-1251", encode(t, as, "größe")))
		if err != nil || string(got) != "größe" {
			t.Errorf("%v: got %q and %v", as, got, err)
		}
	}
}

func TestBytesThatTheNamedEncodingLacksAreRefused(t *testing.T) {
	for _, name := range []string{"utf-8", "shift_jis", "windows-1253"} {
		_, err := io.ReadAll(openAs(t, name, "a\nb\xff,c\n"))
		if err == nil || err.Error() != "f:2: "+errUndecodable.Error() {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnEncodingThatCannotBeReadIsRefusedByName(t *testing.T) {
	for _, name := range []string{"klingon", "utf-7", "iso-2022-kr", "replacement"} {
		_, err := Encoding(name)
		if err == nil || !strings.HasPrefix(err.Error(), `--encoding "`+name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestJoinedFilesLoseEachMark(t *testing.T) {
	for _, as := range []xencoding.Encoding{unicode.UTF8BOM, littleEndian} {
		if got, err := read(zip(t, encode(t, as, "a\r\n"))+zip(t, encode(t, as, "b\r\n")), roomy); err != nil || got != "a\nb\n" {
			t.Errorf("%v: got %q and %v", as, got, err)
		}
	}
}

func TestFaultsGiveFileLineAndCause(t *testing.T) {
	zipped, wide := zip(t, "a\nb\n"), encode(t, littleEndian, "a\n😀")
	for _, c := range []struct{ content, want string }{
		{gzipMagic, "f:1: the file is cut short"},
		{zipped[:len(zipped)-4], "f:3: the file is cut short"},
		{zipped[:len(zipped)-1] + "\xff", "f:3: the file cannot be read (gzip: invalid checksum)"},
		{zip(t, zipped), "f:1: the file is compressed twice"},
		{"PK\x03\x04\x14\x00", "f:1: the file is a zip archive or a workbook"},
		{encode(t, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "a"), "f:1: the file is UTF-32"},
		{encode(t, utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), "abc"), "f:1: the file holds a NUL"},
		{"first\r\nsecond\rthird\x00", "f:3: the file holds a NUL"},
		{"é\n\ncaf\xe9\n", "f:3: the byte 0xE9 is not UTF-8, which line 1 is"},
		{"\ufeffa\ncaf\xe9\n", "f:2: the byte 0xE9 is not UTF-8"},
		{"a\ncaf\xe9\ncafé\n", "f:3: this line looks like UTF-8, but the file is not UTF-8 from line 2 on"},
		{"é\n\xe2\x82", "f:2: the file is cut short"},
		{"a\n\x81", "f:2: the file is binary, or in an encoding other"},
		{wide[:len(wide)-1], "f:2: the file is cut short"},
		{wide[:len(wide)-2], "f:2: the file is cut short"},
		{wide[:len(wide)-2] + "a\x00", "f:2: the line holds bytes that are no character"},
	} {
		if _, err := read(c.content, roomy); err == nil || !strings.HasPrefix(err.Error(), c.want) || catalog.CodeOf(err) != catalog.BadInput {
			t.Errorf("%q: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestGzipCutAnywhereIsRefused(t *testing.T) {
	zipped := zip(t, strings.Repeat("größe,1\n", 50))
	for cut := len(gzipMagic); cut < len(zipped); cut++ {
		if _, err := read(zipped[:cut], roomy); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("cut at %d of %d: got %v", cut, len(zipped), err)
		}
	}
}

func TestFailureOfTheSourceIsNotForgotten(t *testing.T) {
	failsOnce := iotest.TimeoutReader(strings.NewReader("a\nb"))
	if _, err := io.ReadAll(New("f", failsOnce, roomy, nil)); err == nil || !strings.HasPrefix(err.Error(), "f:2: the file cannot be read") {
		t.Errorf("got %v", err)
	}
}

func TestLimitIsOnTheDecodedText(t *testing.T) {
	if got, err := read("caf\xe9", 5); err != nil || got != "café" {
		t.Errorf("at the limit: got %q and %v", got, err)
	}
	for _, content := range []string{"caf\xe9", "abcde", "\ufeff\ufeff\ufeff"} {
		if _, err := read(content, 4); catalog.CodeOf(err) != catalog.LimitExceeded {
			t.Errorf("%q: got %v", content, err)
		}
	}
}

func TestGzipThatSwellsIsRefusedBeforeItIsUnpacked(t *testing.T) {
	source := strings.NewReader(strings.Repeat(zip(t, strings.Repeat("a", roomy)), 1000))
	n, err := io.Copy(io.Discard, New("f", source, roomy, nil))
	if taken := source.Size() - int64(source.Len()); n != roomy || catalog.CodeOf(err) != catalog.LimitExceeded || taken > windowBytes {
		t.Errorf("got %d bytes from %d, and %v", n, taken, err)
	}
}

func TestOpenTakesAPathOrStandardInput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "notes")
	if _, err := Open(path, nil, roomy, nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	if err := os.WriteFile(path, []byte("saved"), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]string{path: path + " saved", "-": "standard input piped"} {
		f, err := Open(given, strings.NewReader("piped"), roomy, nil)
		if err != nil {
			t.Fatal(err)
		}
		text, err := io.ReadAll(f)
		if err := errors.Join(err, f.Close()); err != nil || f.Name()+" "+string(text) != want {
			t.Errorf("got %s, %q and %v", f.Name(), text, err)
		}
	}
}

func FuzzAnyBytesGiveCleanTextOrAPlacedError(f *testing.F) {
	for _, seed := range []string{"", "a\r\nb", "caf\xe9", "\xff\xfea\x00\x00\xd8", "\x00a\x00\r", gzipMagic + "\x08", "\xdf\x93\xe9\xa0\xbb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		text, err := read(content, roomy)
		if !utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00") {
			t.Errorf("got %q", text)
		}
		if placed, ok := errors.AsType[*Error](err); err != nil && (!ok || placed.Line != strings.Count(text, "\n")+1) {
			t.Errorf("got %v after %q", err, text)
		}
	})
}
