package sql

// A node is an object in the parser's JSON. A key in upper case names a type of node and holds it;
// any other key is a field. Fields that are zero are left out.
type node map[string]any

func (n node) has(key string) bool { return n[key] != nil }

func (n node) child(key string) node {
	child, _ := n[key].(map[string]any)
	return child
}

func (n node) text(key string) string {
	text, _ := n[key].(string)
	return text
}

func (n node) number(key string) int {
	value, _ := n[key].(float64)
	return int(value)
}

func (n node) location() int { return n.number("location") }

// list returns the nodes of a field, whether it holds one or many.
func (n node) list(key string) (nodes []node) {
	if child := n.child(key); child != nil {
		return []node{child}
	}
	items, _ := n[key].([]any)
	for _, item := range items {
		if child, ok := item.(map[string]any); ok {
			nodes = append(nodes, child)
		}
	}
	return nodes
}

// names returns the parts of a dotted name. A star is "".
func (n node) names(key string) (names []string) {
	for _, part := range n.list(key) {
		names = append(names, part.child("String").text("sval"))
	}
	return names
}
