package inventory

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
)

// jsonChunk is how far the decoder may read ahead, all of which is searched to find a row's line.
const jsonChunk = 4 << 10

// jsonRows reads any run of objects and arrays of objects, one object at a time. That covers
// JSON Lines, an array, and exports joined end to end.
type jsonRows struct {
	*builder
	text    io.Reader
	decoder *json.Decoder
	fed     int64 // bytes given to the decoder
	fedEnds lineEnds

	keys   []string // of the last object, as the next one will mostly have the same
	header *header
}

func readJSON(text *bufio.Reader, b *builder) error {
	j := &jsonRows{builder: b, text: text}
	j.decoder = json.NewDecoder(j)
	for j.decoder.More() {
		read := j.readObject
		if j.nextByte() == '[' {
			read = j.readArray
		}
		if err := read(); err != nil {
			return err
		}
	}
	if _, err := j.decoder.Token(); !errors.Is(err, io.EOF) {
		return j.malformed(err)
	}
	if len(b.objects) == 0 {
		return b.file.ErrorAt(1, errors.New("the file lists nothing; check the query that made it"))
	}
	return nil
}

// Read feeds the decoder, and stops it from holding more than a row.
func (j *jsonRows) Read(p []byte) (int, error) {
	if j.fed-j.decoder.InputOffset() > catalog.MaxRowBytes {
		return 0, errLongRow
	}
	n, err := j.text.Read(p[:min(len(p), jsonChunk)])
	j.fed += int64(n)
	j.fedEnds += countEnds(p[:n])
	return n, err
}

// nextByte returns the byte that More has found.
func (j *jsonRows) nextByte() byte {
	var next [1]byte
	_, _ = j.decoder.Buffered().Read(next[:]) // reading from memory cannot fail
	return next[0]
}

// line returns the line that the decoder has reached.
func (j *jsonRows) line() int {
	var ahead lineEnds
	_, _ = io.Copy(&ahead, j.decoder.Buffered()) // neither side can fail
	return int(j.fedEnds-ahead) + 1
}

func (j *jsonRows) readArray() error {
	if _, err := j.decoder.Token(); err != nil {
		return j.malformed(err)
	}
	for j.decoder.More() {
		if err := j.readObject(); err != nil {
			return err
		}
	}
	if _, err := j.decoder.Token(); err != nil {
		return j.malformed(err)
	}
	return nil
}

func (j *jsonRows) readObject() error {
	var raw json.RawMessage
	if err := j.decoder.Decode(&raw); err != nil {
		return j.malformed(err)
	}
	line := j.line() - int(countEnds(raw))
	if err := j.addObject(line, gjson.ParseBytes(raw)); err != nil {
		return j.file.ErrorAt(line, err)
	}
	return nil
}

func (j *jsonRows) addObject(line int, object gjson.Result) error {
	if !object.IsObject() {
		return fmt.Errorf(`%.40q is not an object; write each row as {"table_catalog": …, "table_schema": …, "table_name": …}`, object.Raw)
	}
	keys := make([]string, 0, len(j.keys))
	values := make([]gjson.Result, 0, len(j.keys))
	for key, value := range object.ForEach {
		keys = append(keys, key.Str)
		values = append(values, value)
	}
	if !slices.ContainsFunc(values, func(value gjson.Result) bool { return value.String() != "" }) {
		return nil
	}
	if !slices.Equal(keys, j.keys) {
		j.keys = keys
		j.header = newHeader(keys)
		if err := j.header.check("object", j.opts); err != nil {
			return err
		}
	}
	cells := make([]string, len(values))
	for f, at := range j.header.position {
		if at < 0 || values[at].Type == gjson.Null {
			continue
		}
		switch values[at].Type {
		case gjson.String:
			cells[at] = values[at].Str
		case gjson.Number:
			cells[at] = values[at].Raw
		default:
			return fmt.Errorf("the %s is %.40q; make it a string", headings[f][0], values[at].Raw)
		}
	}
	return j.add(line, j.header.record(cells))
}

// malformed places an error of the decoder, which stands before the value that it failed on.
func (j *jsonRows) malformed(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return j.file.ErrorAt(int(j.fedEnds)+1, errors.New("the JSON is cut short; copy or export it again"))
	}
	line := j.line()
	if _, isSyntax := errors.AsType[*json.SyntaxError](err); isSyntax {
		// The decoder's own offset leaves out what it has read as tokens.
		ahead, _ := io.ReadAll(j.decoder.Buffered())
		again, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(ahead, new(json.RawMessage)))
		if ok && again.Error() == err.Error() {
			line += int(countEnds(ahead[:max(0, again.Offset-1)]))
		}
		err = fmt.Errorf("the JSON is not valid (%w); correct it, or export it again", err)
	}
	return j.file.ErrorAt(line, err)
}

// lineEnds counts the line ends that are written to it.
type lineEnds int

func countEnds(text []byte) lineEnds { return lineEnds(bytes.Count(text, []byte("\n"))) }

func (n *lineEnds) Write(p []byte) (int, error) {
	*n += countEnds(p)
	return len(p), nil
}
