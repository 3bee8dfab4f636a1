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
	if path := steps(found.Pointer); len(path) >= 2 {
		if index, err := strconv.Atoi(path[1]); err == nil && index >= 0 && index < len(s.entries[path[0]]) {
			entry := s.entries[path[0]][index]
			if name := nameOf(entry.value); name != "" {
				found.Message = fmt.Sprintf("%s %.300q: %s", sections[path[0]], name, found.Message)
			}
			return problem{entry.file, cmp.Or(entry.line, lineAt(entry.value, path[2:])), found.Message}
		}
	}
	return problem{message: found.Message}
}

// Problems returns each problem as "file:line: cause", in the order of the files and their lines.
func (s *Set) Problems() []string {
	slices.SortStableFunc(s.problems, func(a, b problem) int {
		return cmp.Or(cmp.Compare(slices.Index(s.files, a.file), slices.Index(s.files, b.file)), cmp.Compare(a.line, b.line))
	})
	lines := make([]string, len(s.problems))
	for i, p := range s.problems {
		if lines[i] = p.message; p.line > 0 {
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
		if i := slices.IndexFunc(value.Members, func(member document.Member) bool { return member.Key == step }); i >= 0 {
			line, value = value.Members[i].Line, value.Members[i].Value
		} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(value.Items) {
			line, value = value.Items[i].Line, value.Items[i]
		} else {
			break
		}
	}
	return line
}
