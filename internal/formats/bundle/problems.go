package bundle

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Pointer is a JSON Pointer into a bundle. The empty one is the bundle itself.
type Pointer string

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// Key returns the pointer to a member.
func (p Pointer) Key(key string) Pointer { return p + "/" + Pointer(pointerEscapes.Replace(key)) }

// Item returns the pointer to an item of a member.
func (p Pointer) Item(key string, index int) Pointer { return p.Key(key).Index(index) }

// Index returns the pointer to an item.
func (p Pointer) Index(index int) Pointer { return Pointer(fmt.Sprintf("%s/%d", p, index)) }

// Problems collects all that is wrong with a bundle, each at the pointer of its value. A value that
// has a problem is not checked further, so one mistake is reported once. Its zero value is ready to use.
type Problems struct {
	list    []catalog.Problem
	code    catalog.Code     // of the first
	tainted map[Pointer]bool // the values that have a problem, at them or inside
	more    bool             // than are listed
}

// Add records an error, unless it is nil.
func (p *Problems) Add(at Pointer, err error) {
	switch {
	case err == nil:
		return
	case len(p.list) == catalog.MaxProblems:
		p.more = true
		return
	case p.list == nil:
		p.code = catalog.CodeOf(err)
		p.tainted = map[Pointer]bool{}
	}
	p.list = append(p.list, catalog.Problem{Pointer: string(at), Message: err.Error()})
	for ; len(at) > 1; at = Pointer(path.Dir(string(at))) {
		p.tainted[at] = true
	}
}

func (p *Problems) addf(at Pointer, format string, args ...any) {
	p.Add(at, catalog.Errorf(catalog.BadInput, format, args...))
}

// Sound reports whether a value has no problem so far, so that it is safe and of use to check it further.
func (p *Problems) Sound(at Pointer) bool { return !p.more && !p.tainted[at] }

// Check runs a check of a value that is sound so far, and reports whether it still is.
func (p *Problems) Check(at Pointer, check func() error) bool {
	if !p.Sound(at) {
		return false
	}
	err := check()
	p.Add(at, err)
	return err == nil
}

// Clone returns a copy that can be added to apart.
func (p *Problems) Clone() *Problems {
	return &Problems{slices.Clone(p.list), p.code, maps.Clone(p.tainted), p.more}
}

// Err returns nil if there are no problems, and otherwise an error that lists them.
func (p *Problems) Err() error {
	if p.list == nil {
		return nil
	}
	first := p.list[0]
	message := fmt.Sprintf("bundle%s: %s", first.Pointer, first.Message)
	switch {
	case p.more:
		message += fmt.Sprintf(" (extensions.problems has the first %d problems)", len(p.list))
	case len(p.list) > 1:
		message += fmt.Sprintf(" (extensions.problems has this and %d more)", len(p.list)-1)
	}
	return &catalog.Error{Code: p.code, Message: message, Problems: p.list}
}
