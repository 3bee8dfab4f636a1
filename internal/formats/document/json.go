package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"github.com/precept-gql/precept/internal/catalog"
)

type jsonParser struct {
	remarks
	text    []byte
	decoder *json.Decoder
	offset  int64 // up to which lines are counted
	line    int
}

// ParseJSON is Parse for text that must be JSON: one value, or several in a row.
func ParseJSON(text []byte) ([]*Value, []Remark) {
	p := &jsonParser{text: text, decoder: json.NewDecoder(bytes.NewReader(text)), line: 1}
	p.decoder.UseNumber()
	var documents []*Value
	for len(bytes.TrimSpace(text[p.decoder.InputOffset():])) > 0 {
		value, err := p.value(0)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("it ends before its last bracket or quote is closed")
		}
		if err != nil {
			p.add(p.line, "the JSON cannot be read: %v", err)
			return nil, p.remarks
		}
		documents = append(documents, value)
	}
	return documents, p.remarks
}

func (p *jsonParser) token() (json.Token, error) {
	token, err := p.decoder.Token()
	end := p.decoder.InputOffset()
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	return token, err
}

func (p *jsonParser) value(depth int) (*Value, error) {
	if depth > catalog.MaxDocumentDepth {
		return nil, errTooDeep
	}
	token, err := p.token()
	if err != nil {
		return nil, err
	}
	value := &Value{Kind: Null, Line: p.line}
	switch token := token.(type) {
	case bool:
		value.Kind = Bool
		value.Text = strconv.FormatBool(token)
	case json.Number:
		value.Kind = Number
		value.Text = token.String()
	case string:
		value.Kind = String
		value.Text = token
	case json.Delim:
		if token == '[' {
			err = p.items(value, depth)
		} else {
			err = p.members(value, depth)
		}
	}
	return value, err
}

func (p *jsonParser) items(list *Value, depth int) error {
	list.Kind = List
	for p.decoder.More() {
		item, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		list.Items = append(list.Items, item)
	}
	_, err := p.token()
	return err
}

func (p *jsonParser) members(mapping *Value, depth int) error {
	lines := map[string]int{}
	mapping.Kind = Map
	for p.decoder.More() {
		key, err := p.token()
		if err != nil {
			return err
		}
		member := Member{Line: p.line}
		member.Key, _ = key.(string) // the decoder allows nothing else here
		member.Value, err = p.value(depth + 1)
		if err != nil {
			return err
		}
		p.addMember(mapping, lines, member)
	}
	_, err := p.token()
	return err
}
