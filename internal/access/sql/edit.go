package sql

import (
	"cmp"
	"slices"
	"strings"
)

// An edit replaces some bytes of a source, or inserts where start is end.
type edit struct {
	start, end int
	text       string
}

func (t token) replacedBy(text string) edit { return edit{start: t.start, end: t.end, text: text} }

func (t token) precededBy(text string) edit { return edit{start: t.start, end: t.start, text: text} }

// splice applies edits that do not overlap. Insertions at one place keep their order.
func (s *source) splice(edits []edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(s.text[done:e.start])
		out.WriteString(e.text)
		done = e.end
	}
	return out.String() + s.text[done:]
}
