package textfile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
)

const (
	windowBytes = 64 << 10
	sniffBytes  = 1024
	gzipMagic   = "\x1f\x8b"
)

// otherFormats are what people mistake for text, by the bytes that they start with.
var otherFormats = []struct{ magic, what, remedy string }{
	{"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "an Office document", "save it as CSV or text"},
	{"PAR1\x15", "Parquet", "export it as text"},
	{"%PDF-", "a PDF document", "export it as text"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it"},
	{"\xfd7zXZ", "compressed with xz", "unpack it"},
	{"BZh91AY", "compressed with bzip2", "unpack it"},
	{gzipMagic, "compressed twice", "unpack it once"},
	{"\xff\xfe\x00\x00", "UTF-32", "save it as UTF-8"},
	{"\x00\x00\xfe\xff", "UTF-32", "save it as UTF-8"},
}

// start takes off the compression, and settles the encoding if the first bytes show it. A
// failure to peek is met again by the read that gets that far, which knows the line.
func (f *File) start() error {
	f.source = window(f.raw)
	if head, _ := f.source.Peek(len(gzipMagic)); string(head) == gzipMagic {
		unzipped, err := unzip(f.source)
		if err != nil {
			return explain(err)
		}
		f.source = window(unzipped)
	}
	head, _ := f.source.Peek(sniffBytes)
	for _, format := range otherFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return fmt.Errorf("the file is %s; %s", format.what, format.remedy)
		}
	}
	f.encoding, f.decided = sniff(head), 1
	return nil
}

func window(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(&steadyReader{from: r}, windowBytes)
}

// sniff knows UTF-16 without a mark by the zero half of each ASCII character.
func sniff(head []byte) encoding {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(half int) bool { return zeros[half] > len(head)/8 && zeros[half] > zeros[1-half] }
	switch {
	case bytes.HasPrefix(head, []byte(string(byteOrderMark))):
		return utf8Text
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return utf16LE
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return utf16BE
	case mostly(1):
		return utf16LE
	case mostly(0):
		return utf16BE
	}
	return ascii
}
