package catalog

import (
	"encoding/json"
	"strings"
)

// JSON is a user's JSON value as text, so that its numbers keep their digits. It is
// compact and its keys are sorted, so equal values have equal text. Empty means absent.
type JSON string

// EmptyObject is the JSON object without members.
const EmptyObject JSON = "{}"

// NewJSON encodes a value. A json.Number keeps its digits.
func NewJSON(value any) (JSON, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // or a < would count six times against the limits
	err := encoder.Encode(value)
	return JSON(strings.TrimSuffix(text.String(), "\n")), err
}

// MarshalJSON writes the value itself, and null for an absent one.
func (j JSON) MarshalJSON() ([]byte, error) {
	if j == "" {
		return []byte("null"), nil
	}
	return []byte(j), nil
}

// UnmarshalJSON keeps the text as it is, and reads null as absent.
func (j *JSON) UnmarshalJSON(text []byte) error {
	*j = JSON(text)
	if *j == "null" {
		*j = ""
	}
	return nil
}

// OrEmpty returns the value, or the empty object for an absent one.
func (j JSON) OrEmpty() JSON {
	if j == "" {
		return EmptyObject
	}
	return j
}

// members decodes a JSON object one level deep, after checking the limits on content.
func (j JSON) members(what string) (map[string]JSON, error) {
	if j.OrEmpty() == EmptyObject {
		return map[string]JSON{}, nil
	}
	if err := j.checkSize(what); err != nil {
		return nil, err
	}
	var members map[string]JSON
	if json.Unmarshal([]byte(j.OrEmpty()), &members) != nil {
		return nil, Errorf(BadInput, "%s must be a JSON object, not %.40s", what, j)
	}
	return members, nil
}

// CheckObject refuses what is not a JSON object within the limits on content. It passes an absent one.
func (j JSON) CheckObject(what string) error {
	_, err := j.members(what)
	return err
}

// Strings decodes a JSON object whose values must all be strings. It reads an absent one as empty.
func (j JSON) Strings(what string) (map[string]string, error) {
	members, err := j.members(what)
	if err != nil {
		return nil, err
	}
	texts := make(map[string]string, len(members))
	for key, value := range members {
		var text string
		if !strings.HasPrefix(string(value), `"`) || json.Unmarshal([]byte(value), &text) != nil {
			return nil, Errorf(BadInput, "%s maps strings to strings, but the value of %.80q is not one; put it in quotes", what, key)
		}
		texts[key] = text
	}
	return texts, nil
}

func (j JSON) checkSize(what string) error {
	if len(j) > MaxContentBytes {
		return Errorf(LimitExceeded, "%s has %d bytes; the limit is %d", what, len(j), MaxContentBytes)
	}
	depth := 0
	quoted := false
	for i := 0; i < len(j); i++ {
		c := j[i]
		switch {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '{' || c == '['):
			depth++
			if depth > MaxContentDepth {
				return Errorf(LimitExceeded, "%s is nested more than %d deep, which is the limit", what, MaxContentDepth)
			}
		case !quoted && (c == '}' || c == ']'):
			depth--
		}
	}
	return nil
}
