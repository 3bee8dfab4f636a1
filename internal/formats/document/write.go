package document

import (
	"io"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// Older YAML readers take these for booleans, numbers or operators.
var misread = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+.]?[0-9].*)$`)

// WriteYAML writes a value so that Parse gives it back.
func WriteYAML(w io.Writer, value *Value) error {
	encoder := yaml.NewEncoder(Escaping(w))
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlNode(value)); err != nil {
		return err
	}
	return encoder.Close()
}

func yamlNode(value *Value) *yaml.Node {
	switch value.Kind {
	case Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case String:
		return textNode(value.Text)
	case List:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Items {
			list.Content = append(list.Content, yamlNode(item))
		}
		return list
	case Map:
		mapping := &yaml.Node{Kind: yaml.MappingNode}
		for _, member := range value.Members {
			mapping.Content = append(mapping.Content, textNode(member.Key), yamlNode(member.Value))
		}
		return mapping
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text}
}

// textNode leaves the style to the library, but for text that a block or an editor could change.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	hidden := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	if hidden || misread.MatchString(text) || strings.TrimSpace(text) != strings.TrimSuffix(text, "\n") || text == "\n" {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
