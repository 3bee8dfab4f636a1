package inventory

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const (
	gzipMagic = "\x1f\x8b"
	utf8Mark  = "\xef\xbb\xbf"
)

// decode returns the text of a file, without compression or byte order mark. It goes by the
// bytes, never by the file's name, which standard input lacks.
func decode(r io.Reader) (*bufio.Reader, error) {
	text := bufio.NewReader(r)
	start, err := peek(text)
	if err == nil && bytes.HasPrefix(start, []byte(gzipMagic)) {
		var unzipped *gzip.Reader
		if unzipped, err = gzip.NewReader(text); err == nil {
			text = bufio.NewReader(unzipped)
			start, err = peek(text)
		}
	}
	if err == nil && bytes.HasPrefix(start, []byte(utf8Mark)) {
		_, err = text.Discard(len(utf8Mark))
	}
	if err != nil {
		return nil, unreadable(err)
	}
	return text, nil
}

// peek returns enough of the start to tell a format by, or all there is.
func peek(r *bufio.Reader) ([]byte, error) {
	start, err := r.Peek(len(utf8Mark))
	if errors.Is(err, io.EOF) {
		return start, nil
	}
	return start, err
}

func unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is cut short; copy or export it again")
	}
	return fmt.Errorf("the file cannot be read (%w); check its name, or export it again", err)
}
