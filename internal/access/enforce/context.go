package enforce

import (
	"encoding/json"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Context is what the asker says about an access, for conditions to read.
type Context map[string]any

// NewContext reads a JSON object, which may be absent. Whole numbers become CEL's int, and others its double.
func NewContext(text catalog.JSON) (Context, error) {
	if text == "" {
		return Context{}, nil
	}
	if err := text.CheckObject("context"); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	var members map[string]any
	if err := decoder.Decode(&members); err != nil {
		return nil, err
	}
	convertNumbers(members)
	return members, nil
}

// convertNumbers returns a value with each json.Number made an int64 or a float64. It changes lists and objects in place.
func convertNumbers(value any) any {
	switch typed := value.(type) {
	case json.Number:
		if whole, err := typed.Int64(); err == nil {
			return whole
		}
		float, _ := typed.Float64() // out of range is infinite
		return float
	case []any:
		for i, item := range typed {
			typed[i] = convertNumbers(item)
		}
	case map[string]any:
		for key, member := range typed {
			typed[key] = convertNumbers(member)
		}
	}
	return value
}
