package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxSentences bounds a summary. Before and After have the rest.
const maxSentences = 50

// A summary gathers the sentences about one item.
type summary struct {
	thing         string // in words
	before, after side
	sentences     []string
}

// Summary says in sentences what changed.
func (i ChangedItem) Summary() []string {
	s := &summary{thing: fmt.Sprintf("%s %q", strings.ToLower(string(i.Kind)), i.Name), before: sideOf(i.Before), after: sideOf(i.After)}
	if i.ObjectType != nil {
		s.thing = i.ObjectType.Noun() + " " + i.Name
	}
	switch i.Action {
	case Deleted:
		return []string{"Deleted " + s.thing + "."}
	case Created:
		s.say("Created %s", s.thing)
	default:
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(s.before)), maps.Keys(s.after))
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		list, isList := listWordings[key]
		switch {
		case s.before[key] == s.after[key] || key == "version" || i.Action == Created && key == "columns":
		case isList:
			s.sayOfList(key, list)
		case i.Action == Updated:
			s.sayOfValue(key)
		}
	}
	if s.sentences == nil {
		s.say("Changed %s", s.thing)
	}
	if len(s.sentences) > maxSentences {
		return append(s.sentences[:maxSentences], fmt.Sprintf("Made %d more changes.", len(s.sentences)-maxSentences))
	}
	return s.sentences
}

func (s *summary) say(format string, args ...any) {
	s.sentences = append(s.sentences, fmt.Sprintf(format, args...)+".")
}

func (s *summary) sayOfValue(key string) {
	was := s.before[key]
	is := s.after[key]
	switch {
	case key == "owner":
		s.say("Gave %s to %s (was %s)", s.thing, entryOf(is).who(), entryOf(was).who())
	case key == "enabled" && is == "true":
		s.say("Enabled %s", s.thing)
	case key == "enabled":
		s.say("Disabled %s", s.thing)
	case key == "name" || key == "fullName":
		s.say("Renamed %s to %s", was, is)
	case key == "missing" && is == "true":
		s.say("Marked %s as missing from its source", s.thing)
	case key == "missing":
		s.say("Found %s at its source again", s.thing)
	case len(was)+len(is) > 120 || strings.HasPrefix(string(is), "{"):
		s.say("Changed the %s of %s", key, s.thing)
	default:
		s.say("Set %s of %s to %s (was %s)", key, s.thing, orNothing(is), orNothing(was))
	}
}

func orNothing(value JSON) JSON {
	if value == "" || value == "null" {
		return "nothing"
	}
	return value
}

// A listWording words the entries of one list. Two with the same identity are one that changed.
type listWording struct {
	identity   func(listEntry) string
	came, left func(e listEntry, thing string) string
	was        func(listEntry) string
}

func (s *summary) sayOfList(key string, wording listWording) {
	was := s.before.entries(key)
	is := s.after.entries(key)
	left := map[string]listEntry{}
	for _, text := range onlyIn(was, is) {
		left[wording.identity(entryOf(text))] = entryOf(text)
	}
	for _, text := range onlyIn(is, was) {
		entry := entryOf(text)
		old, changed := left[wording.identity(entry)]
		delete(left, wording.identity(entry))
		if changed {
			s.say("%s (%s)", wording.came(entry, s.thing), wording.was(old))
		} else {
			s.say("%s", wording.came(entry, s.thing))
		}
	}
	for _, identity := range slices.Sorted(maps.Keys(left)) {
		s.say("%s", wording.left(left[identity], s.thing))
	}
}

func (e listEntry) who() string { return fmt.Sprintf("%s %q", strings.ToLower(string(e.Type)), e.Name) }

func (e listEntry) name() string { return e.Name }

func (e listEntry) value(words string) string {
	if e.Value == nil {
		return ""
	}
	return fmt.Sprintf(" %s the value %q", words, *e.Value)
}

func (e listEntry) term() string {
	if e.ExpiresAt.IsZero() {
		return "for good"
	}
	return "until " + FormatTime(e.ExpiresAt)
}

func (e listEntry) grant() string {
	_, isObject := e.On.Type.ObjectType()
	if isObject {
		return fmt.Sprintf("%s on %s", e.Privilege, e.On.Name)
	}
	return fmt.Sprintf("%s on %s %q", e.Privilege, strings.ToLower(string(e.On.Type)), e.On.Name)
}

var effectWords = map[Effect]string{Allow: "Allowed", Deny: "Denied"}

var listWordings = map[string]listWording{
	"policies": {
		identity: listEntry.name,
		came:     func(e listEntry, thing string) string { return fmt.Sprintf("Attached policy %q to %s", e.Name, thing) },
		left: func(e listEntry, thing string) string {
			return fmt.Sprintf("Detached policy %q from %s", e.Name, thing)
		},
		was: listEntry.name,
	},
	"attachedPolicies": {
		identity: func(e listEntry) string { return e.Policy + e.value("for") },
		came: func(e listEntry, thing string) string {
			return fmt.Sprintf("Attached policy %q to %s%s", e.Policy, thing, e.value("for"))
		},
		left: func(e listEntry, thing string) string {
			return fmt.Sprintf("Detached policy %q from %s%s", e.Policy, thing, e.value("for"))
		},
		was: listEntry.name,
	},
	"tags": {
		identity: listEntry.name,
		came: func(e listEntry, thing string) string {
			return fmt.Sprintf("Put tag %q on %s%s", e.Name, thing, e.value("with"))
		},
		left: func(e listEntry, thing string) string { return fmt.Sprintf("Took tag %q off %s", e.Name, thing) },
		was:  func(e listEntry) string { return "was" + cmp.Or(e.value("with"), " without one") },
	},
	"columns": {
		identity: listEntry.name,
		came: func(e listEntry, thing string) string {
			return fmt.Sprintf("Registered column %q of %s", e.Name, thing)
		},
		left: func(e listEntry, thing string) string { return fmt.Sprintf("Removed column %q from %s", e.Name, thing) },
		was:  func(listEntry) string { return "had another type or comment" },
	},
	"members": {
		identity: listEntry.who,
		came: func(e listEntry, thing string) string {
			return strings.TrimSuffix(fmt.Sprintf("Added %s to %s %s", e.who(), thing, e.term()), " for good")
		},
		left: func(e listEntry, thing string) string { return fmt.Sprintf("Removed %s from %s", e.who(), thing) },
		was:  func(e listEntry) string { return "was a member " + e.term() },
	},
	"grants": {
		identity: func(e listEntry) string { return string(e.On.Type) + e.grant() },
		came:     func(e listEntry, _ string) string { return effectWords[e.Effect] + " " + e.grant() },
		left: func(e listEntry, _ string) string {
			if e.Effect == Deny {
				return "Lifted the denial of " + e.grant()
			}
			return "Revoked " + e.grant()
		},
		was: func(e listEntry) string { return "was " + strings.ToLower(effectWords[e.Effect]) },
	},
}
