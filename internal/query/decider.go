package query

import (
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// AccessInput is what the input of every query about access has.
type AccessInput struct {
	Metalake string
	Subject  *AccessSubjectInput // nil for the caller
	Context  catalog.JSON
	AsOf     *time.Time // nil for now
}

// AccessSubjectInput is a user as the caller asserts them.
type AccessSubjectInput struct {
	User       string
	Groups     []string
	Attributes catalog.JSON
}

func (in *AccessSubjectInput) identity() (catalog.Identity, error) {
	if err := catalog.CheckName("user", in.User); err != nil {
		return catalog.Identity{}, err
	}
	if err := catalog.CheckCount("groups", len(in.Groups), catalog.MaxGroups); err != nil {
		return catalog.Identity{}, err
	}
	attributes, err := catalog.ParseAttributes(in.Attributes)
	return catalog.Identity{Name: in.User, Groups: in.Groups, Attributes: attributes}, err
}

// A decider puts a caller's requests about one subject to package access. Whoever has one may ask about that subject.
type decider struct {
	lake    *lake
	subject *access.Subject
	context enforce.Context
	now     time.Time
	dialect sql.Dialect
	probe   bool // the decisions leave the access log alone
}

// decider checks that the caller may ask. It returns nil if there is no such metalake, or if it is hidden and they may not.
func (s *Session) decider(ctx context.Context, in AccessInput, dialect sql.Dialect, probe bool) (*decider, error) {
	var other catalog.Identity
	var err error
	if in.Subject != nil {
		other, err = in.Subject.identity()
		if err != nil {
			return nil, err
		}
	}
	given, err := enforce.NewContext(in.Context)
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil {
		return nil, err
	}

	probe = probe || in.AsOf != nil
	if probe || in.Subject != nil {
		metalake := l.metalake()
		if metalake == nil {
			return nil, nil
		}
		needs := authz.Evaluate
		if probe {
			needs = authz.Audit
		}
		if err := Require(metalake, needs); err != nil {
			return nil, err
		}
	}

	// Each decider has its own copy of the user's groups and attributes, and of the context.
	const groupBytes = 64
	copied := len(l.subject.Principals)*groupBytes + 8*(len(l.subject.Stored.Attributes)+len(in.Context))
	if in.Subject != nil {
		copied = 8 * (len(in.Subject.Attributes) + len(in.Context))
	}
	if err := memory.Charge(ctx, copied); err != nil {
		return nil, err
	}
	l, err = l.at(ctx, in.AsOf)
	if err != nil {
		return nil, err
	}
	d := &decider{lake: l, context: given, now: l.now, dialect: dialect, probe: probe}
	switch {
	case in.Subject != nil:
		d.subject, err = l.otherSubject(ctx, other)
	case in.AsOf != nil:
		d.subject, err = l.otherSubject(ctx, s.Caller.Identity)
	default:
		d.subject, err = access.NewSubject(l.subject, s.Caller.Attributes)
	}
	if err != nil {
		return nil, err
	}
	return d, nil
}

// otherSubject resolves a user who is not the caller.
func (l *lake) otherSubject(ctx context.Context, asserted catalog.Identity) (*access.Subject, error) {
	user, err := l.resolver().Subject(ctx, &catalog.Caller{Identity: asserted})
	if err != nil {
		return nil, err
	}
	return access.NewSubject(user, asserted.Attributes)
}

// decide answers the requests, and logs nothing. It returns nil if the caller can see neither the metalake nor any of the objects.
func (d *decider) decide(ctx context.Context, requests []access.Request) ([]*access.Decision, error) {
	for i := range requests {
		requests[i].Context = d.context
		requests[i].Now = d.now
		requests[i].Dialect = d.dialect
	}
	decisions, err := access.Decide(ctx, d.lake.view, d.subject, requests)
	if err != nil {
		return nil, err
	}
	if err := d.lake.view.Err(); err != nil {
		return nil, err
	}
	known := func(decision *access.Decision) bool { return decision.KnownTo(d.lake.subject) }
	if d.lake.metalake() == nil && !slices.ContainsFunc(decisions, known) {
		return nil, nil
	}
	return decisions, nil
}

// record counts the decisions, and stores the log entries that they ask for. No answer may leave before it has.
func (d *decider) record(ctx context.Context, decisions []*access.Decision) error {
	l := d.lake
	for _, decision := range decisions {
		if !decision.Unlogged {
			l.service.count(decision)
		}
	}
	entries := access.LogEntries(decisions, l.subject.Name, l.view.Revision)
	if entries == nil || d.probe {
		return nil
	}
	return l.service.Audit.Record(ctx, l.subject.Metalake, entries)
}

func (d *decider) decideAndRecord(ctx context.Context, requests []access.Request) ([]*access.Decision, error) {
	decisions, err := d.decide(ctx, requests)
	if err != nil {
		return nil, err
	}
	if err := d.record(ctx, decisions); err != nil {
		return nil, err
	}
	return decisions, nil
}

func (s *Service) count(decision *access.Decision) {
	switch {
	case !decision.Allowed():
		s.Denied.Add(1)
	case decision.Terms.Restricted():
		s.Restricted.Add(1)
	default:
		s.Allowed.Add(1)
	}
}
