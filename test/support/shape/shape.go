// Package shape reduces a public interface to what its clients rely on, and tells
// an addition to it from a break.
package shape

import (
	"fmt"
	"maps"
	"slices"
)

// A Shape is what a client relies on about one part of an interface, such as a field or a flag.
type Shape struct {
	Text     string
	Parent   string   // the name of the part that it is in
	Required bool     // a client that uses the parent must send it
	Replaces []string // other texts whose clients it serves too
}

// A Set is the parts of an interface, by name.
type Set map[string]Shape

// A Difference is how an interface has changed.
type Difference struct {
	Breaks  []string // a sentence for each
	Added   []string // names
	Widened []string // names of the parts that changed, but still serve their clients
}

// Compare returns what has become of an earlier interface.
func Compare(earlier, now Set) (d Difference) {
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		was := earlier[name].Text
		switch is, kept := now[name]; {
		case !kept:
			d.Breaks = append(d.Breaks, name+" is gone")
		case is.Text == was:
		case slices.Contains(is.Replaces, was):
			d.Widened = append(d.Widened, name)
		default:
			d.Breaks = append(d.Breaks, fmt.Sprintf("%s was %s, and is now %s", name, was, is.Text))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(now)) {
		_, known := earlier[name]
		_, parentKnown := earlier[now[name].Parent]
		switch {
		case known:
		case parentKnown && now[name].Required:
			d.Breaks = append(d.Breaks, name+" is new and required")
		default:
			d.Added = append(d.Added, name)
		}
	}
	return d
}
