// Package scalar reads and writes the schema's custom scalars.
package scalar

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/precept-gql/precept/internal/catalog"
)

// MarshalJSON writes a JSON value as it is.
func MarshalJSON(value catalog.JSON) graphql.Marshaler {
	if value == "" {
		return graphql.Null
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = io.WriteString(w, string(value)) })
}

// UnmarshalJSON reads any value, and null as an absent one.
func UnmarshalJSON(value any) (catalog.JSON, error) {
	if value == nil {
		return "", nil
	}
	return catalog.NewJSON(exact(value))
}

// MarshalBigInt writes the number as a string, which JavaScript cannot round.
func MarshalBigInt(value int64) graphql.Marshaler {
	return graphql.MarshalString(strconv.FormatInt(value, 10))
}

// UnmarshalBigInt reads a whole number, or a string that holds one.
func UnmarshalBigInt(value any) (int64, error) {
	text, err := catalog.NewJSON(exact(value))
	if err != nil {
		return 0, err
	}
	number, err := strconv.ParseInt(strings.Trim(string(text), `"`), 10, 64)
	if err != nil {
		return 0, catalog.Errorf(catalog.BadInput, "%.40s is not a BigInt; give a whole number of at most 64 bits, or a string that holds one", text)
	}
	return number, nil
}

// MarshalDateTime writes the instant in UTC.
func MarshalDateTime(value time.Time) graphql.Marshaler {
	return graphql.MarshalString(catalog.FormatTime(value))
}

// UnmarshalDateTime reads an RFC 3339 string.
func UnmarshalDateTime(value any) (time.Time, error) {
	text, _ := value.(string)
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return time.Time{}, catalog.Errorf(catalog.BadInput, "%.40q is not a DateTime; write it like 2026-01-31T09:30:00Z", text)
	}
	return instant, nil
}

// Check refuses a value that is not of the named scalar, so that a request can be refused before any of it runs.
// It passes every value of another type.
func Check(typename string, value any) (err error) {
	switch typename {
	case "BigInt":
		_, err = UnmarshalBigInt(value)
	case "DateTime":
		_, err = UnmarshalDateTime(value)
	}
	return err
}

// MarshalID writes an id.
func MarshalID(id catalog.ID) graphql.Marshaler { return graphql.MarshalString(string(id)) }

// UnmarshalID reads an id.
func UnmarshalID(value any) (catalog.ID, error) {
	id, err := graphql.UnmarshalID(value)
	return catalog.ID(id), err
}

// NumberMark starts a string that stands for a number written inline in a custom scalar,
// which the parser would round. No request can hold it, as it is not valid UTF-8.
const NumberMark = "\xff"

// Text returns a value inside a custom scalar, if it was written as a string.
func Text(value any) (string, bool) {
	text, ok := value.(string)
	return text, ok && !strings.HasPrefix(text, NumberMark)
}

// exact returns a value as it was written: marked numbers as numbers, and empty lists as lists.
func exact(value any) any {
	switch typed := value.(type) {
	case string:
		if digits, marked := strings.CutPrefix(typed, NumberMark); marked {
			return json.Number(digits)
		}
	case []any:
		items := make([]any, len(typed))
		for i, item := range typed {
			items[i] = exact(item)
		}
		return items
	case map[string]any:
		members := make(map[string]any, len(typed))
		for key, member := range typed {
			members[key] = exact(member)
		}
		return members
	}
	return value
}
