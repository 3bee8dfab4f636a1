package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// An Inquiry is what every question about access has.
type Inquiry struct {
	Metalake string
	Subject  *AccessSubjectInput // nil for the caller
	Context  catalog.JSON
}

// AccessSubjectInput is a user as the asker asserts them.
type AccessSubjectInput struct {
	User       string
	Groups     []string
	Attributes catalog.JSON
}

// An inquiry answers a caller's questions about one subject at one revision.
type inquiry struct {
	enforce.Request
	lake    *lake
	about   *rights.Subject
	insider bool // the caller may ask about anyone, and so learns why privileges deny
	silent  bool // nothing is logged
}

func (in *AccessSubjectInput) identity() (catalog.Identity, error) {
	attributes, err := catalog.ParseAttributes(in.Attributes)
	return catalog.Identity{Name: in.User, Groups: in.Groups, Attributes: attributes},
		cmp.Or(catalog.CheckName("user", in.User), catalog.CheckBatch("groups", len(in.Groups)), err)
}

// inquire checks that the caller may ask. It returns nil if there is no such metalake, or if it is hidden and they may not.
func (s *Session) inquire(ctx context.Context, in Inquiry, dialect sql.Dialect, probe bool) (*inquiry, error) {
	asked, invalid := s.Caller.Identity, error(nil)
	if in.Subject != nil {
		asked, invalid = in.Subject.identity()
	}
	given, err := enforce.NewContext(in.Context)
	if err := cmp.Or(invalid, err); err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil {
		return nil, err
	}
	if probe || in.Subject != nil {
		needs := authz.Evaluate
		if probe {
			needs = authz.Audit
		}
		metalake := l.metalake()
		if metalake == nil {
			return nil, nil
		}
		if err := Require(metalake, needs); err != nil {
			return nil, err
		}
	}
	about := l.subject
	if in.Subject != nil {
		if about, err = rights.Of(ctx, l.view, s.service.Authorizer, &catalog.Caller{Identity: asked}); err != nil {
			return nil, err
		}
	}
	return l.inquiry(about, asked.Attributes, enforce.Request{Context: given, Now: s.service.Now(), Dialect: dialect}, probe)
}

func (l *lake) inquiry(about *rights.Subject, asserted catalog.Attributes, setting enforce.Request, silent bool) (*inquiry, error) {
	attributes, err := catalog.ParseAttributes(about.Stored.Attributes)
	if err != nil {
		return nil, err
	}
	maps.Copy(attributes, asserted)
	maps.DeleteFunc(attributes, func(_ string, values []string) bool { return len(values) == 0 })
	setting.Subject = &enforce.Subject{
		Name:       about.Name,
		Groups:     loaders.Each(about.Principals[1:], func(group catalog.Principal) string { return group.Name }),
		Roles:      loaders.Each(about.Roles, func(role *catalog.Role) string { return role.Name }),
		Attributes: attributes,
	}
	slices.Sort(setting.Subject.Roles)
	r := l.subject.OnMetalake()
	return &inquiry{setting, l, about, r.May(authz.Inspect), silent}, nil
}
