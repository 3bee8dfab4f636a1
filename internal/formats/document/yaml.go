package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/precept-gql/precept/internal/catalog"
)

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`)
	yamlFault  = regexp.MustCompile(`^yaml: (line \d+: )?`)
)

// nodeBytes is what a value counts for beside its text, so that many small ones are no way round the limit.
const nodeBytes = 16

type yamlParser struct {
	remarks
	anchored map[*yaml.Node]*expansion // nil while it is being read
	size     int                       // in bytes, were every alias written out
	line     int
}

// An expansion is what an alias stands for.
type expansion struct {
	value       *Value
	size, depth int
}

func parseYAML(text []byte) ([]*Value, []Remark) {
	p := &yamlParser{anchored: map[*yaml.Node]*expansion{}}
	var documents []*Value
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var root yaml.Node
		err := decoder.Decode(&root)
		if errors.Is(err, io.EOF) {
			return documents, p.remarks
		}
		if err != nil {
			p.add(faultLine(err, text), "the YAML cannot be read: %s", causeOf(err))
			return nil, p.remarks
		}
		read, err := p.expand(root.Content[0], 0)
		if err != nil {
			p.add(p.line, "%v", err)
			return nil, p.remarks
		}
		if read.value.Kind != Null {
			documents = append(documents, read.value)
		}
	}
}

// faultLine returns the first line at which the text has a fault. The library tells where the
// block around it starts, or nothing.
func faultLine(fault error, text []byte) int {
	lines := bytes.SplitAfter(text, []byte("\n"))
	return 1 + sort.Search(len(lines)-1, func(last int) bool {
		decoder := yaml.NewDecoder(bytes.NewReader(bytes.Join(lines[:last+1], nil)))
		var err error
		for err == nil {
			err = decoder.Decode(new(yaml.Node))
		}
		return causeOf(err) == causeOf(fault)
	})
}

func causeOf(err error) string { return yamlFault.ReplaceAllString(err.Error(), "") }

// expand reads each node once, however many aliases it has, and only adds up what they come to.
func (p *yamlParser) expand(node *yaml.Node, depth int) (*expansion, error) {
	p.line = node.Line
	if node.Kind == yaml.AliasNode {
		read := p.anchored[node.Alias]
		if read == nil {
			return nil, fmt.Errorf("the alias *%s stands for a key, or for something that holds it", node.Value)
		}
		p.size += read.size
		if p.size > catalog.MaxBodyBytes {
			return nil, fmt.Errorf("with its aliases written out, the file would pass the limit of %d MiB; use fewer", catalog.MaxBodyBytes>>20)
		}
		if depth+read.depth > catalog.MaxDocumentDepth {
			return nil, errTooDeep
		}
		return read, nil
	}
	if depth > catalog.MaxDocumentDepth {
		return nil, errTooDeep
	}
	read := &expansion{value: &Value{Line: node.Line}}
	start := p.size
	p.size += len(node.Value) + nodeBytes
	var children []*Value
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			p.size += len(child.Value) + nodeBytes
			continue
		}
		below, err := p.expand(child, depth+1)
		if err != nil {
			return nil, err
		}
		children = append(children, below.value)
		read.depth = max(read.depth, below.depth+1)
	}
	tag := node.ShortTag()
	switch {
	case node.Kind == yaml.ScalarNode:
		p.scalar(read.value, node)
	case tag == "!!seq":
		read.value.Kind = List
		read.value.Items = children
	case tag == "!!map":
		p.mapping(read.value, node, children)
	default:
		return nil, fmt.Errorf("the YAML tag %.40s has no meaning here; remove it", tag)
	}
	read.size = p.size - start
	if node.Anchor != "" {
		p.anchored[node] = read
	}
	return read, nil
}

func (p *yamlParser) scalar(value *Value, node *yaml.Node) {
	value.Kind = String
	value.Text = node.Value
	tag := node.ShortTag()
	switch {
	case node.Style == 0 && jsonNumber.MatchString(node.Value):
		value.Kind = Number
	case tag == "!!str" || tag == "!!timestamp":
		return
	case node.Style != 0:
		p.add(node.Line, "the YAML tag %.40s has no meaning here; remove it, or put the text in quotes", tag)
	case tag == "!!null":
		value.Kind = Null
		value.Text = ""
		value.Blank = node.Value == ""
	case tag == "!!bool":
		value.Kind = Bool
		value.Text = strings.ToLower(node.Value)
	case tag != "!!merge":
		p.add(node.Line, "%.40s could be a number or text; write it as JSON would, or put it in quotes", node.Value)
	}
}

// mapping gives a Map its own members, and then those of its << keys that it lacks.
func (p *yamlParser) mapping(mapping *Value, node *yaml.Node, values []*Value) {
	mapping.Kind = Map
	lines := map[string]int{}
	var merged []*Value
	for i, value := range values {
		key := node.Content[2*i]
		switch {
		case key.Kind != yaml.ScalarNode:
			p.add(key.Line, "a key must be plain text; put text that starts with a bracket or * in quotes")
		case key.ShortTag() != "!!merge":
			p.addMember(mapping, lines, Member{key.Value, key.Line, value})
		case value.Kind == List:
			merged = append(merged, value.Items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		if source.Kind != Map {
			p.add(source.Line, "<< merges mappings, but this is %s", source.Kind)
		}
		for _, member := range source.Members {
			if _, overridden := lines[member.Key]; !overridden {
				p.addMember(mapping, lines, member)
			}
		}
	}
}
