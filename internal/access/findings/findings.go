// Package findings looks for policies and grants that do not do what their authors will have meant.
//
// Find walks the objects once (walk.go), and holds each against the policies that the evaluator says reach it (table.go).
// Then it looks at the policies' patterns (patterns.go), and at audiences and grants (people.go). It
// does not know who is asking: each finding lists what it tells of, so that package query can hide it.
package findings

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A Kind is a way in which something can be wrong.
type Kind string

// The kinds. The schema describes each.
const (
	MatchesNothing     Kind = "MATCHES_NOTHING"
	UnknownColumn      Kind = "UNKNOWN_COLUMN"
	UnknownAudience    Kind = "UNKNOWN_AUDIENCE"
	Overridden         Kind = "OVERRIDDEN"
	MaskDoesNotFit     Kind = "MASK_DOES_NOT_FIT"
	UnmaskedTag        Kind = "UNMASKED_TAG"
	ViewBypass         Kind = "VIEW_BYPASS"
	MissingObject      Kind = "MISSING_OBJECT"
	IneffectiveGrant   Kind = "INEFFECTIVE_GRANT"
	EncryptionConflict Kind = "ENCRYPTION_CONFLICT"
)

// A Finding is one thing that needs a look. Its message may name any of the things that it lists.
type Finding struct {
	Kind    Kind
	Message string

	Policies []*catalog.Policy // the first is the one that it is about
	Objects  []*catalog.Node   // likewise
	Tag      *catalog.Tag
	Role     *catalog.Role // it tells of the role's members
}

// Bytes is about what a finding holds beside its message, most of which is its objects.
const Bytes = 1024

// A Question says what to look for.
type Question struct {
	Kinds []Kind       // nil for all
	Tags  []catalog.ID // whose columns must be masked, beside those that carry a mask

	// Under narrows the search to these objects and what lies below them, and to views. It is nil for everything.
	Under []catalog.ID
}

// A finder gathers the findings of one question.
type finder struct {
	Question
	resolver rights.Resolver
	view     *loaders.View
	found    []*Finding
	charged  int // how many of found

	patterns     map[catalog.ID]*patternUse
	namedColumns map[catalog.ID][]string
	maskingTags  map[catalog.ID][]*catalog.Policy
	ties         enforce.Ties
	overridden   map[[2]catalog.ID]bool
	public       *enforce.Subject
}

// Find returns the findings by kind and then by message. For UnknownColumn it needs the SQL parser.
func Find(ctx context.Context, resolver rights.Resolver, question Question) ([]*Finding, error) {
	f := &finder{
		Question:     question,
		resolver:     resolver,
		view:         resolver.View,
		patterns:     map[catalog.ID]*patternUse{},
		namedColumns: map[catalog.ID][]string{},
		maskingTags:  map[catalog.ID][]*catalog.Policy{},
		ties:         enforce.Ties{},
		overridden:   map[[2]catalog.ID]bool{},
	}
	for _, step := range []func(context.Context) error{f.prepare, f.checkObjects, f.checkPatterns, f.checkAudiences, f.checkGrants, f.charge} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(f.found, func(a, b *Finding) int { return cmp.Compare(a.Position(), b.Position()) })
	return f.found, f.view.Err()
}

// Position tells a finding from all others, and gives their order.
func (f *Finding) Position() string { return string(f.Kind) + " " + f.Message }

// prepare finds out who public is, and which tags carry masks.
func (f *finder) prepare(ctx context.Context) error {
	public, err := f.resolver.Subject(ctx, &catalog.Caller{})
	if err != nil {
		return err
	}
	roles := loaders.Each(public.Roles, func(role *catalog.Role) string { return role.Name })
	f.public = &enforce.Subject{Name: catalog.PublicGroup, Groups: []string{catalog.PublicGroup}, Roles: roles, Anonymous: true}
	tags, err := loaders.All(ctx, f.view, record.Tags)
	if err != nil {
		return err
	}
	for _, tag := range tags {
		ids := loaders.Each(tag.Attachments, func(attachment catalog.TagAttachment) catalog.ID { return attachment.Policy })
		policies, err := loaders.ByID(ctx, f.view, record.Policies, ids)
		if err != nil {
			return err
		}
		f.maskingTags[tag.ID] = slices.DeleteFunc(policies, func(policy *catalog.Policy) bool {
			return policy == nil || policy.PolicyType() != catalog.ColumnMask || !enforce.Restricts(policy)
		})
	}
	return nil
}

func (f *finder) wants(kinds ...Kind) bool {
	return f.Kinds == nil || slices.ContainsFunc(kinds, func(kind Kind) bool { return slices.Contains(f.Kinds, kind) })
}

func (f *finder) add(finding Finding, format string, args ...any) {
	if f.wants(finding.Kind) {
		finding.Message = fmt.Sprintf(format, args...)
		f.found = append(f.found, &finding)
	}
}

// charge counts what has been found since its last call.
func (f *finder) charge(ctx context.Context) error {
	fresh := len(f.found) - f.charged
	f.charged = len(f.found)
	return memory.Charge(ctx, fresh*Bytes)
}

func about(kind Kind, object *catalog.Node, policies ...*catalog.Policy) Finding {
	finding := Finding{Kind: kind, Policies: policies}
	if object != nil {
		finding.Objects = []*catalog.Node{object}
	}
	return finding
}

// some quotes the first few names, and counts the rest.
func some(names []string) string {
	const most = 5
	quoted := loaders.Each(names[:min(len(names), most)], func(name string) string { return fmt.Sprintf("%q", name) })
	text := strings.Join(quoted, ", ")
	if len(names) > most {
		text += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return text
}
