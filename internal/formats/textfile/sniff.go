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

// start takes off the compression, and sets up the decoder. A failure to peek is met again by the
// read that gets that far, which knows the line.
func (f *File) start() error {
	source := window(f.raw)
	magic, _ := source.Peek(len(gzipMagic))
	if string(magic) == gzipMagic {
		unzipped, err := unzip(source)
		if err != nil {
			return explain(err)
		}
		source = window(unzipped)
	}
	head, _ := source.Peek(sniffBytes)
	for _, format := range otherFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return fmt.Errorf("the file is %s; %s", format.what, format.remedy)
		}
	}
	if bytes.HasPrefix(head, []byte(string(byteOrderMark))) {
		f.encodingLine = 1
	}
	if f.encoding == nil {
		f.encoding = unmarkedEncoding(head)
	}
	f.text = window(decode(source, f.encoding))
	return nil
}

func window(r io.Reader) *bufio.Reader {
	return bufio.NewReaderSize(&steadyReader{from: r}, windowBytes)
}
