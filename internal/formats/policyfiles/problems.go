package policyfiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
)

type problem struct {
	file    string
	line    int // 0 if the file could not be opened
	message string
}

// HasProblems reports whether any problem has been found so far.
func (s *Set) HasProblems() bool { return len(s.problems) > 0 }

// AddServerProblems adds the problems that a server's error lists about the bundle, if it lists any.
func (s *Set) AddServerProblems(err error) {
	refusal, ok := errors.AsType[*catalog.Error](err)
	if !ok {
		return
	}
	for _, found := range refusal.Problems {
		s.problems = append(s.problems, s.locate(found))
	}
}

func (s *Set) locate(found catalog.Problem) problem {
	path := steps(found.Pointer)
	if len(path) < 2 {
		return problem{message: found.Message}
	}
	section := path[0]
	index, ok := parseIndex(path[1], len(s.entries[section]))
	if !ok {
		return problem{message: found.Message}
	}
	entry := s.entries[section][index]
	name := nameOf(entry.value)
	if name != "" {
		found.Message = fmt.Sprintf("%s %.300q: %s", sections[section], name, found.Message)
	}
	return problem{entry.file, cmp.Or(entry.line, lineAt(entry.value, path[2:])), found.Message}
}

// parseIndex reports false unless a step of a pointer is an index into a list of this length.
func parseIndex(step string, length int) (int, bool) {
	index, err := strconv.Atoi(step)
	if err != nil || index < 0 || index >= length {
		return 0, false
	}
	return index, true
}

// Problems returns each problem as "file:line: cause", in the order of the files and their lines.
func (s *Set) Problems() []string {
	slices.SortStableFunc(s.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(slices.Index(s.files, a.file), slices.Index(s.files, b.file)), cmp.Compare(a.line, b.line))
	})
	lines := make([]string, len(s.problems))
	for i, p := range s.problems {
		lines[i] = p.message
		if p.line > 0 {
			lines[i] = fmt.Sprintf("%s:%d: %s", p.file, p.line, p.message)
		}
	}
	return slices.Compact(lines)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func steps(pointer string) []string {
	path := strings.Split(pointer, "/")[1:]
	for i, step := range path {
		path[i] = pointerEscapes.Replace(step)
	}
	return path
}

// lineAt follows a path as far as it leads.
func lineAt(value *document.Value, path []string) int {
	line := value.Line
	for _, step := range path {
		i := slices.IndexFunc(value.Members, func(member document.Member) bool { return member.Key == step })
		if i >= 0 {
			line = value.Members[i].Line
			value = value.Members[i].Value
			continue
		}
		i, ok := parseIndex(step, len(value.Items))
		if !ok {
			break
		}
		value = value.Items[i]
		line = value.Line
	}
	return line
}
