package catalog

import "encoding/json"

// A User is what a metalake stores about a user.
type User struct {
	Name       string   `json:"name"`
	Groups     []string `json:"groups"`
	Attributes JSON     `json:"attributes"`
}

// ParseAttributes reads a JSON object whose values are strings or lists of strings.
func ParseAttributes(text JSON) (Attributes, error) {
	members, err := text.members("attributes")
	if err != nil {
		return nil, err
	}
	attributes := make(Attributes, len(members))
	for name, value := range members {
		values, ok := parseValues(value)
		if !ok {
			return nil, Errorf(BadInput, "the attribute %.80q must be a string or a list of strings", name)
		}
		attributes[name] = values
	}
	return attributes, nil
}

func parseValues(value JSON) ([]string, bool) {
	if value == "" {
		return nil, false
	}
	if value[0] != '[' {
		value = "[" + value + "]"
	}
	var given []*string
	if json.Unmarshal([]byte(value), &given) != nil {
		return nil, false
	}
	values := make([]string, len(given))
	for i, text := range given {
		if text == nil {
			return nil, false
		}
		values[i] = *text
	}
	return values, true
}
