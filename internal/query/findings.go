package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/findings"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A GovernanceFinding is one of which the caller may see all that it tells of.
type GovernanceFinding struct {
	*findings.Finding
	lake *lake
}

// A GovernanceFindingConnection is a page of findings.
type GovernanceFindingConnection = Page[*GovernanceFinding]

// A GovernanceFindingEdge is one of a page of findings.
type GovernanceFindingEdge = Edge[*GovernanceFinding]

// Findings lists what needs a look, by kind. The pages of one revision share the search.
func (m *Metalake) Findings(ctx context.Context, kinds []findings.Kind, tags []string, first int, after *string) (*GovernanceFindingConnection, error) {
	if err := checkPageSize(first); err != nil {
		return nil, err
	}
	var question findings.Question
	if err := catalog.CheckBatch("tags", len(tags)); err != nil {
		return nil, err
	}
	for _, name := range tags {
		tag, err := m.Tag(ctx, name)
		if err != nil {
			return nil, err
		}
		if tag == nil {
			return nil, catalog.Errorf(catalog.NotFound, "tag %q does not exist, or you may not see it", name)
		}
		question.Tags = append(question.Tags, tag.ID)
	}
	all, err := m.lake.sharedFindings(ctx, question)
	if err != nil {
		return nil, err
	}
	wanted := keep(loaders.Each(all, m.lake.finding), func(f *GovernanceFinding) bool { return among(kinds, f.Kind) })
	return sorted("findings", present(wanted), (*GovernanceFinding).Position).page(ctx, first, after)
}

// Findings returns those about the policy that the change would leave.
func (s *PolicySimulation) Findings(ctx context.Context) ([]*GovernanceFinding, error) {
	all, err := s.after.sharedFindings(ctx, findings.Question{})
	if err != nil {
		return nil, err
	}
	isChanged := func(policy *catalog.Policy) bool { return policy.ID == s.policy }
	// A finding that names no object, such as that a pattern matches nothing, would let anyone try out hidden names.
	audits := s.before.subject.OnMetalake().May(authz.Audit)
	isTold := func(f *GovernanceFinding) bool {
		return slices.ContainsFunc(f.Policies, isChanged) && (audits || len(f.Objects) > 0)
	}
	return present(keep(loaders.Each(all, s.after.finding), isTold)), nil
}

func (l *lake) sharedFindings(ctx context.Context, question findings.Question) ([]*findings.Finding, error) {
	known, err := l.view.Principals(ctx)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprint("findings for ", question.Tags, " after ", known.Expired(l.now), " expiries")
	all, err := loaders.Derive(ctx, l.view, name, func() ([]*findings.Finding, int, error) {
		scratch, forget := memory.Scratch(ctx)
		defer forget()
		found, err := l.find(scratch, question)
		return found, len(found) * findings.Bytes, err
	})
	if err != nil {
		return nil, err
	}
	return all, memory.Charge(ctx, len(all)*(findings.Bytes+itemBytes))
}

func (l *lake) find(ctx context.Context, question findings.Question) ([]*findings.Finding, error) {
	if err := access.MakeRoomForParser(ctx); err != nil {
		return nil, err
	}
	return findings.Find(ctx, l.resolver(), question)
}

func (l *lake) finding(f *findings.Finding) *GovernanceFinding {
	hidden := slices.ContainsFunc(f.Policies, func(policy *catalog.Policy) bool { return !l.subject.Reads(policy) }) ||
		slices.ContainsFunc(f.Objects, func(node *catalog.Node) bool { return !l.subject.OnObject(node).Visible() }) ||
		f.Tag != nil && l.tag(f.Tag) == nil ||
		f.Role != nil && !l.subject.OnRole(f.Role).May(authz.ReadMembers)
	if hidden {
		return nil
	}
	return &GovernanceFinding{f, l}
}

// Policy returns the policy that the finding is about, if there is one.
func (f *GovernanceFinding) Policy() *Policy {
	if len(f.Policies) == 0 {
		return nil
	}
	return f.lake.policy(f.Policies[0])
}

// Object returns the object that the finding is about, if there is one.
func (f *GovernanceFinding) Object() *Object {
	if len(f.Objects) == 0 {
		return nil
	}
	return f.lake.shareScopeLoader([]*Object{f.lake.object(f.Objects[0])})[0]
}
