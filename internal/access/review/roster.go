package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// personBytes is about what one resolved principal takes.
const personBytes = 1536

// A Roster is some principals, each resolved as a subject, with the groups first and then by name.
// People are known by their index in it. Requests share one, so it must not be changed.
type Roster struct {
	Principals []catalog.Principal

	subjects []*access.Subject
	groups   int                         // how many of the first are groups
	singled  []int                       // the users who are a member, an owner or in an audience by their own name
	holders  map[catalog.ID][]int        // by role
	within   map[catalog.Principal][]int // a user, or a group and all who are in it
	name     string                      // empty if it is not shared
}

// Everyone returns the roster of every principal that the metalake knows at the resolver's time.
func Everyone(ctx context.Context, resolver rights.Resolver) (*Roster, error) {
	known, err := resolver.View.Principals(ctx)
	if err != nil {
		return nil, err
	}
	name := fmt.Sprintf("the roster after %d expiries", known.Expired(resolver.Now))
	roster, err := loaders.Derive(ctx, resolver.View, name, func() (*Roster, int, error) {
		all := maps.Clone(known.Named)
		maps.Copy(all, known.Owners)
		maps.Copy(all, known.InAudiences)
		for _, member := range known.Members {
			if !member.ExpiredAt(resolver.Now) {
				all[member.Principal] = true
			}
		}
		roster, err := resolve(ctx, resolver, slices.SortedFunc(maps.Keys(all), Compare), name)
		if err != nil {
			return nil, 0, err
		}
		roster.singleOut(known)
		return roster, len(all) * personBytes, nil
	})
	if err != nil {
		return nil, err
	}
	return roster, memory.Charge(ctx, len(roster.Principals)*personBytes)
}

func (r *Roster) singleOut(known *loaders.Principals) {
	isSingled := maps.Clone(known.InAudiences)
	maps.Copy(isSingled, known.Owners)
	for _, member := range known.Members {
		isSingled[member.Principal] = true
	}
	for person := r.groups; person < len(r.Principals); person++ {
		if isSingled[r.Principals[person]] {
			r.singled = append(r.singled, person)
		}
	}
}

// Only returns the roster of one user.
func Only(user *access.Subject) *Roster {
	r := newRoster("")
	r.add(user.Principals[0], user)
	return r
}

// Compare gives the order of a roster.
func Compare(a, b catalog.Principal) int {
	return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.Name, b.Name))
}

func newRoster(name string) *Roster {
	return &Roster{name: name, holders: map[catalog.ID][]int{}, within: map[catalog.Principal][]int{}}
}

func resolve(ctx context.Context, resolver rights.Resolver, principals []catalog.Principal, name string) (*Roster, error) {
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	r := newRoster(name)
	for some := range slices.Chunk(principals, catalog.MaxBatch) {
		if err := preload(ctx, resolver.View, some); err != nil {
			return nil, err
		}
		for _, principal := range some {
			subject, err := subjectOf(ctx, resolver, principal)
			if err != nil {
				return nil, err
			}
			// The roster outlasts this request, and must not keep it alive.
			subject.Subject = subject.Through(context.Background(), nil)
			r.add(principal, subject)
		}
	}
	return r, resolver.View.Err()
}

// preload reads in batches what the resolver will ask for one principal at a time.
func preload(ctx context.Context, view *loaders.View, principals []catalog.Principal) error {
	if err := memory.Charge(ctx, len(principals)*personBytes); err != nil {
		return err
	}
	keys := loaders.Each(principals, func(principal catalog.Principal) record.Key[catalog.User] { return record.User(principal.Name) })
	if _, err := loaders.Load(ctx, view, keys); err != nil {
		return err
	}
	_, err := view.MembershipsOf(ctx, principals)
	return err
}

func subjectOf(ctx context.Context, resolver rights.Resolver, principal catalog.Principal) (*access.Subject, error) {
	if principal.Type == catalog.GroupPrincipal {
		return memberOf(ctx, resolver, principal.Name)
	}
	return userWith(ctx, resolver, principal.Name)
}

func userWith(ctx context.Context, resolver rights.Resolver, name string, groups ...string) (*access.Subject, error) {
	user, err := resolver.Subject(ctx, &catalog.Caller{Identity: catalog.Identity{Name: name, Groups: groups}})
	if err != nil {
		return nil, err
	}
	return access.NewSubject(user, nil)
}

// memberOf has no name, so that nothing which is stored about a user can be taken for theirs.
func memberOf(ctx context.Context, resolver rights.Resolver, groups ...string) (*access.Subject, error) {
	member, err := resolver.Subject(ctx, &catalog.Caller{Identity: catalog.Identity{Groups: groups}})
	if err != nil {
		return nil, err
	}
	return access.NewMember(member)
}

func (r *Roster) add(principal catalog.Principal, subject *access.Subject) {
	person := len(r.subjects)
	r.Principals = append(r.Principals, principal)
	r.subjects = append(r.subjects, subject)
	if principal.Type == catalog.GroupPrincipal {
		r.groups++
	}
	for _, role := range subject.Roles {
		r.holders[role.ID] = append(r.holders[role.ID], person)
	}
	for _, own := range subject.Principals {
		r.within[own] = append(r.within[own], person)
	}
}

// Within returns the people who are a user, or who are in a group.
func (r *Roster) Within(principal catalog.Principal) []int { return r.within[principal] }

// Rights returns a person's rights, for one request.
func (r *Roster) Rights(ctx context.Context, view *loaders.View, person int) *rights.Subject {
	return r.subjects[person].Through(ctx, view)
}
