// Package policyfiles joins the files that `precept apply` is given into one bundle, and
// remembers where each entry came from, so that every problem has a file and a line.
package policyfiles

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"golang.org/x/text/encoding"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// The lists of a bundle, and what each has.
var sections = map[string]string{"tags": "tag", "policies": "policy", "roles": "role"}

// A Set is the files read so far: bundles, and other systems' policies converted to a bundle's
// entries. Reading never stops at a problem, so that Problems can list them all at once. Its zero
// value is ready to use.
type Set struct {
	Encoding  encoding.Encoding // of the files, if the user named one
	Options   foreign.Options
	Warnings  []string
	HasBundle bool // one of the documents is a bundle

	problems   []problem
	files      []string
	entries    map[string][]origin // by section
	neededTags []origin            // tags that converted policies are attached to
}

// An origin is an entry and its file. Every line of a converted one is that of its source.
type origin struct {
	file  string
	value *document.Value
	line  int // if it was converted
}

// Read adds a file, or standard input for "-". What is wrong with it is kept for Problems.
func (s *Set) Read(path string, stdin io.Reader) {
	file, err := textfile.Open(path, stdin, catalog.MaxPolicyFileBytes, s.Encoding)
	if err != nil {
		s.problems = append(s.problems, problem{file: path, message: err.Error()})
		return
	}
	defer file.Close()
	name := file.Name()
	s.files = append(s.files, name)
	text, err := io.ReadAll(file)
	if placed, ok := errors.AsType[*textfile.Error](err); ok {
		s.problems = append(s.problems, problem{name, placed.Line, placed.Cause.Message})
		return
	}
	s.Warnings = append(s.Warnings, file.Warnings()...)
	documents, faults := document.Parse(text)
	s.refuse(name, faults)
	if len(documents)+len(faults) == 0 {
		s.problems = append(s.problems, problem{name, 1, `the file is empty; a bundle starts with "version: 1"`})
	}
	for _, root := range documents {
		conversion, isForeign := foreign.Convert(root, s.Options)
		if isForeign {
			s.addConversion(name, conversion)
		} else {
			s.HasBundle = true
			s.addBundle(name, root)
		}
	}
}

func (s *Set) refuse(file string, faults []document.Remark) {
	for _, fault := range faults {
		s.problems = append(s.problems, problem{file, fault.Line, fault.Message})
	}
}

func (s *Set) add(section string, entry origin) {
	if s.entries == nil {
		s.entries = map[string][]origin{}
	}
	s.entries[section] = append(s.entries[section], entry)
}

// addBundle checks what is around the entries, and leaves those to the server.
func (s *Set) addBundle(file string, root *document.Value) {
	if root.Kind != document.Map {
		s.problems = append(s.problems, problem{file, root.Line, `this is neither a bundle, which starts with "version: 1", ` +
			`nor a Gravitino policy, a row-level-security document or a Ranger export`})
		return
	}
	s.refuse(file, bundle.Blanks(root))
	frame := &document.Value{Kind: document.Map, Line: root.Line}
	for _, member := range root.Members {
		if sections[member.Key] == "" || member.Value.Kind != document.List {
			frame.Members = append(frame.Members, member)
		}
	}
	var found bundle.Problems
	_, _ = bundle.Decode(frame, &found) // only the problems are of use
	if refusal, ok := errors.AsType[*catalog.Error](found.Err()); ok {
		for _, p := range refusal.Problems {
			s.problems = append(s.problems, problem{file, lineAt(frame, steps(p.Pointer)), p.Message})
		}
	}
	if !found.Sound("/version") {
		return
	}
	for _, member := range root.Members {
		if sections[member.Key] == "" {
			continue
		}
		for _, item := range member.Value.Items {
			s.add(member.Key, origin{file: file, value: item})
		}
	}
}

func (s *Set) addConversion(file string, conversion *foreign.Conversion) {
	s.refuse(file, conversion.Problems)
	for _, warning := range conversion.Warnings {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s", file, warning.Line, warning.Message))
	}
	for _, role := range conversion.Roles {
		s.addConverted(file, role.Line, "roles", &bundle.Bundle{Roles: []*bundle.Role{role.Role}})
	}
	for _, policy := range conversion.Policies {
		s.addConverted(file, policy.Line, "policies", &bundle.Bundle{Policies: []*bundle.Policy{policy.Policy}})
		for _, target := range policy.AttachedTags {
			name := document.Member{Key: "name", Value: &document.Value{Kind: document.String, Text: target.Tag}}
			s.neededTags = append(s.neededTags, origin{file, &document.Value{Kind: document.Map, Members: []document.Member{name}}, policy.Line})
		}
	}
}

// addConverted adds the one entry of a bundle.
func (s *Set) addConverted(file string, line int, section string, one *bundle.Bundle) {
	text, err := one.JSON()
	if err != nil {
		s.problems = append(s.problems, problem{file, line, err.Error()})
		return
	}
	parsed, _ := document.ParseJSON([]byte(text)) // it was encoded just above
	s.add(section, origin{file, parsed[0].Get(section).Items[0], line})
}

// Bundle returns all the entries as one bundle. Call it after the last Read.
func (s *Set) Bundle() catalog.JSON {
	named := map[string]bool{}
	for _, tag := range s.entries["tags"] {
		named[catalog.Fold(nameOf(tag.value))] = true
	}
	for _, tag := range s.neededTags {
		name := catalog.Fold(nameOf(tag.value))
		if !named[name] {
			named[name] = true
			s.add("tags", tag)
		}
	}
	version := &document.Value{Kind: document.Number, Text: strconv.Itoa(bundle.Version)}
	joined := &document.Value{Kind: document.Map, Members: []document.Member{{Key: "version", Value: version}}}
	for section, entries := range s.entries {
		list := &document.Value{Kind: document.List}
		for _, entry := range entries {
			list.Items = append(list.Items, entry.value)
		}
		joined.Members = append(joined.Members, document.Member{Key: section, Value: list})
	}
	return joined.JSON()
}

func nameOf(entry *document.Value) string {
	name := entry.Get("name")
	if name != nil {
		return name.Text
	}
	return ""
}
