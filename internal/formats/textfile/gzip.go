package textfile

import (
	"compress/gzip"
	"io"

	"github.com/precept-gql/precept/internal/catalog"
)

var errSwells = catalog.Errorf(catalog.LimitExceeded,
	"the gzip file swells to more than %d times its size, which is the limit; "+
		"if that is as it should be, unpack it first", catalog.MaxSwelling)

// An unzipper stops as soon as its text is out of proportion to the gzip that it came from.
type unzipper struct {
	packed   countingReader
	text     *gzip.Reader
	unpacked int64
}

func unzip(packed io.Reader) (io.Reader, error) {
	u := &unzipper{packed: countingReader{from: packed}}
	text, err := gzip.NewReader(&u.packed)
	if err != nil {
		return nil, err
	}
	u.text = text
	return u, nil
}

func (u *unzipper) Read(p []byte) (int, error) {
	n, err := u.text.Read(p)
	u.unpacked += int64(n)
	if u.unpacked > max(catalog.SwellingGrace, catalog.MaxSwelling*u.packed.count) {
		return n, errSwells
	}
	return n, err
}

type countingReader struct {
	from  io.Reader
	count int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.from.Read(p)
	c.count += int64(n)
	return n, err
}
