package query

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
)

// pinsAtOnce bounds the metalakes that one request pins at the same time.
const pinsAtOnce = 16

// A Metalake is one that the caller may see.
type Metalake struct {
	*catalog.Metalake
	lake *lake
}

// Metalakes returns those that the caller may see, by name.
func (s *Session) Metalakes(ctx context.Context) ([]*Metalake, error) {
	heads, err := s.service.Store.Heads(ctx)
	if err != nil {
		return nil, err
	}
	metalakes := make([]*Metalake, len(heads))
	var group errgroup.Group
	group.SetLimit(pinsAtOnce)
	for i, head := range heads {
		group.Go(func() error {
			l, err := s.pinned(ctx, head.Name)
			metalakes[i] = l.metalake()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return present(metalakes), nil
}

// Metalake returns the named metalake.
func (s *Session) Metalake(ctx context.Context, name string) (*Metalake, error) {
	l, err := s.lake(ctx, name)
	return l.metalake(), err
}

func (l *lake) metalake() *Metalake {
	if l == nil || !l.subject.OnMetalake().Visible() {
		return nil
	}
	return &Metalake{l.subject.Metalake, l}
}

// Revision returns the revision that the session reads.
func (m *Metalake) Revision() int64 { return m.lake.view.Revision }

// Stamp tells that revision from any other of the same number.
func (m *Metalake) Stamp() string { return m.lake.view.Stamp }

// CallerPrivileges returns those that the caller holds on the metalake itself.
func (m *Metalake) CallerPrivileges() []catalog.Privilege { return m.lake.subject.Privileges().List() }

// GrantablePrivileges returns those that can be granted on a type of securable.
func (m *Metalake) GrantablePrivileges(on catalog.SecurableType) []catalog.Privilege {
	return slices.DeleteFunc(catalog.AllPrivileges.List(), func(p catalog.Privilege) bool { return p.CheckGrantable(on) != nil })
}

// Rights returns the caller's rights on the metalake.
func (m *Metalake) Rights() rights.Rights { return m.lake.subject.OnMetalake() }

func (m *Metalake) String() string { return fmt.Sprintf("metalake %q", m.Name) }

// CallerCanOffboard reports whether the caller may off-board users.
func (m *Metalake) CallerCanOffboard() bool { return m.Rights().May(authz.Offboard) }
