package foreign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

// A report collects what reading finds.
type report struct{ warnings, problems []document.Remark }

func remark(line int, format string, args ...any) document.Remark {
	return document.Remark{Line: line, Message: fmt.Sprintf(format, args...)}
}

func byLine(remarks []document.Remark) []document.Remark {
	slices.SortStableFunc(remarks, func(a, b document.Remark) int { return cmp.Compare(a.Line, b.Line) })
	return remarks
}

// A mapping is a part of a document that is being read. It knows which keys were asked for, so
// that none is dropped unnoticed. Reading goes on after a problem, and null counts as absent.
type mapping struct {
	report *report
	value  *document.Value
	prefix string // of its remarks
	asked  map[string]bool
	broken bool // it is no mapping, which has been said and makes further remarks noise
}

func (r *report) open(v *document.Value, what, prefix string) *mapping {
	m := &mapping{report: r, value: v, prefix: prefix, asked: map[string]bool{}}
	if v.Kind != document.Map {
		m.refuse("", "%s must be a mapping, not %s", what, v.Kind)
		m.broken = true
	}
	return m
}

// openPolicy returns a policy whose remarks name it, and that name.
func (r *report) openPolicy(v *document.Value) (*mapping, string) {
	m := r.open(v, "a policy", "")
	name := m.required("name")
	if name != "" {
		m.prefix = fmt.Sprintf("policy %.300q: ", name)
	}
	return m, name
}

// line returns that of a key, or of the mapping if it lacks the key.
func (m *mapping) line(key string) int {
	for _, member := range m.value.Members {
		if member.Key == key {
			return member.Line
		}
	}
	return m.value.Line
}

func (m *mapping) refuse(key, format string, args ...any) {
	if !m.broken {
		m.report.problems = append(m.report.problems, remark(m.line(key), "%s%s", m.prefix, fmt.Sprintf(format, args...)))
	}
}

func (m *mapping) warn(key, format string, args ...any) {
	if !m.broken {
		m.report.warnings = append(m.report.warnings, remark(m.line(key), "%s%s", m.prefix, fmt.Sprintf(format, args...)))
	}
}

// has reports whether a key has a value, of whatever kind.
func (m *mapping) has(key string) bool {
	m.asked[key] = true
	v := m.value.Get(key)
	return v != nil && v.Kind != document.Null
}

// inUse reports whether a key has a value other than false or an empty one, which exports write for what is unused.
func (m *mapping) inUse(key string) bool {
	if !m.has(key) {
		return false
	}
	v := m.value.Get(key)
	return len(v.Items)+len(v.Members) > 0 || v.Text != "" && (v.Kind != document.Bool || v.Text == "true")
}

// get returns nil for a value that is absent or, with a problem, of another kind.
func (m *mapping) get(key string, kind document.Kind) *document.Value {
	if !m.has(key) {
		return nil
	}
	v := m.value.Get(key)
	if v.Kind != kind {
		m.refuse(key, "%s must be %s, not %s", key, kind, v.Kind)
		return nil
	}
	return v
}

func (m *mapping) need(key string) {
	if !m.has(key) {
		m.refuse(key, "%s is missing", key)
	}
}

func (m *mapping) optional(key string) *string {
	v := m.get(key, document.String)
	if v != nil {
		return new(v.Text)
	}
	return nil
}

func (m *mapping) text(key string) string {
	text := m.optional(key)
	if text == nil {
		return ""
	}
	return *text
}

func (m *mapping) required(key string) string {
	m.need(key)
	text := m.optional(key)
	if text == nil {
		return ""
	}
	if *text == "" {
		m.refuse(key, "%s is empty", key)
	}
	return *text
}

func (m *mapping) flag(key string, byDefault bool) bool {
	v := m.get(key, document.Bool)
	if v != nil {
		return v.Text == "true"
	}
	return byDefault
}

func (m *mapping) whole(key string, bits int) *int64 {
	v := m.get(key, document.Number)
	if v == nil {
		return nil
	}
	number, err := strconv.ParseInt(v.Text, 10, bits)
	if err != nil {
		m.refuse(key, "%s must be a whole number that fits %d bits, not %.40s", key, bits, v.Text)
		return nil
	}
	return &number
}

func (m *mapping) integer(key string, byDefault int) int {
	number := m.whole(key, 32)
	if number != nil {
		return int(*number)
	}
	return byDefault
}

// json returns a mapping as it is.
func (m *mapping) json(key string) catalog.JSON {
	v := m.get(key, document.Map)
	if v != nil {
		return v.JSON()
	}
	return catalog.EmptyObject
}

func (m *mapping) items(key string) []*document.Value {
	v := m.get(key, document.List)
	if v != nil {
		return v.Items
	}
	return nil
}

func (m *mapping) texts(key string) []string {
	texts := []string{}
	for _, item := range m.items(key) {
		if item.Kind != document.String {
			m.report.problems = append(m.report.problems, remark(item.Line, "%s%s must list text, not %s", m.prefix, key, item.Kind))
			continue
		}
		texts = append(texts, item.Text)
	}
	return texts
}

// child returns an empty mapping for one that is absent.
func (m *mapping) child(key string) *mapping {
	v := &document.Value{Kind: document.Map, Line: m.line(key)}
	if m.has(key) {
		v = m.value.Get(key)
	}
	child := m.report.open(v, key, m.prefix)
	child.broken = child.broken || m.broken
	return child
}

func (m *mapping) children(key string) []*mapping {
	var children []*mapping
	for _, item := range m.items(key) {
		children = append(children, m.report.open(item, "each of "+key, m.prefix))
	}
	return children
}

// choice looks a word up in any letter case, and refuses one that has no meaning.
func choice[T any](m *mapping, key, word string, meanings map[string]T) T {
	meaning, known := meanings[strings.ToUpper(word)]
	if !known && word != "" {
		m.refuse(key, "%s %.80q has no counterpart here; use one of %s", key, word, strings.Join(slices.Sorted(maps.Keys(meanings)), ", "))
	}
	return meaning
}

// ignore passes over the other system's bookkeeping.
func (m *mapping) ignore(keys ...string) {
	for _, key := range keys {
		m.asked[key] = true
	}
}

// skip warns of keys that restrict nothing and have no place here.
func (m *mapping) skip(keys ...string) {
	for _, key := range keys {
		if m.inUse(key) {
			m.warn(key, "%s has no use here, and is skipped", key)
		}
	}
}

// forbid refuses a key that is in use.
func (m *mapping) forbid(key, wayOut string) {
	if m.inUse(key) {
		m.refuse(key, "%s cannot be carried over; %s", key, wayOut)
	}
}

func (m *mapping) unasked() []string {
	var keys []string
	for _, member := range m.value.Members {
		if !m.asked[member.Key] && member.Value.Kind != document.Null {
			keys = append(keys, member.Key)
		}
	}
	return keys
}

// close refuses the keys that nobody asked for.
func (m *mapping) close() {
	for _, key := range m.unasked() {
		m.refuse(key, "the key %.80q is unknown here, and may matter; correct it or remove it", key)
	}
}
