package loaders

import (
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// principalBytes is about what one entry of Principals takes.
const principalBytes = 128

// Principals are the users and groups that a metalake knows of.
type Principals struct {
	// Named are the stored users and their groups, and public.
	Named map[catalog.Principal]bool

	Owners, InAudiences map[catalog.Principal]bool

	// Members are those of every role, also the expired ones.
	Members []catalog.Member
}

// Expired counts the memberships that have ended by a time. Within one revision, nothing else changes who has what.
func (p *Principals) Expired(now time.Time) (count int) {
	for _, member := range p.Members {
		if member.ExpiredAt(now) {
			count++
		}
	}
	return count
}

// Principals reads them all.
func (v *View) Principals(ctx context.Context) (*Principals, error) {
	return Derive(ctx, v, "principals", func() (*Principals, int, error) {
		ctx, forget := memory.Scratch(ctx)
		defer forget()
		p := &Principals{Named: map[catalog.Principal]bool{}, Owners: map[catalog.Principal]bool{}, InAudiences: map[catalog.Principal]bool{}}
		addNames(p.Named, catalog.GroupPrincipal, catalog.PublicGroup)
		for _, add := range []func(context.Context, *View) error{p.addUsers, p.addRoles, p.addPoliciesAndTags, p.addOwners} {
			if err := add(ctx, v); err != nil {
				return nil, 0, err
			}
		}
		return p, (len(p.Named) + len(p.Owners) + len(p.InAudiences) + len(p.Members)) * principalBytes, nil
	})
}

func addNames(set map[catalog.Principal]bool, principalType catalog.PrincipalType, names ...string) {
	for _, name := range names {
		set[catalog.Principal{Type: principalType, Name: name}] = true
	}
}

func (p *Principals) addUsers(ctx context.Context, v *View) error {
	users, err := ScanAll(ctx, v, 0, record.Users)
	for _, user := range users {
		addNames(p.Named, catalog.UserPrincipal, user.Name)
		addNames(p.Named, catalog.GroupPrincipal, user.Groups...)
	}
	return err
}

func (p *Principals) addRoles(ctx context.Context, v *View) error {
	roles, err := All(ctx, v, record.Roles)
	if err != nil {
		return err
	}
	var prefixes []record.Prefix[catalog.Member]
	for _, role := range roles {
		p.Owners[role.Owner] = true
		prefixes = append(prefixes, record.Members(role.ID))
	}
	p.Members, err = ScanAll(ctx, v, 0, prefixes...)
	return err
}

func (p *Principals) addPoliciesAndTags(ctx context.Context, v *View) error {
	policies, err := All(ctx, v, record.Policies)
	if err != nil {
		return err
	}
	for _, policy := range policies {
		p.Owners[policy.Owner] = true
		for _, audience := range policy.Content.Audiences() {
			addNames(p.InAudiences, catalog.UserPrincipal, audience.Users...)
			addNames(p.InAudiences, catalog.GroupPrincipal, audience.Groups...)
		}
	}
	tags, err := All(ctx, v, record.Tags)
	for _, tag := range tags {
		p.Owners[tag.Owner] = true
	}
	return err
}

// addOwners jumps from one owner to the next. A row counts only if its object exists, so that a sweep changes nothing.
func (p *Principals) addOwners(ctx context.Context, v *View) error {
	metalake, err := v.Metalake(ctx)
	if err != nil {
		return err
	}
	p.Owners[metalake.Owner] = true
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	ownerOf := func(entry Entry[catalog.ID]) catalog.Principal {
		owner, _ := record.PrincipalAt(entry.Position) // the row's checksum covers its key
		return owner
	}
	span := Span[catalog.ID]{Prefix: record.AllOwned}
	for {
		forget()
		entries, err := Scan(ctx, v, span, minChunk)
		if err != nil || len(entries) == 0 {
			return err
		}
		last := entries[len(entries)-1]
		unknown := slices.DeleteFunc(entries, func(entry Entry[catalog.ID]) bool { return p.Owners[ownerOf(entry)] })
		nodes, err := v.unlinkedNodes(ctx, Values(unknown))
		if err != nil {
			return err
		}
		for _, node := range nodes {
			if node != nil {
				p.Owners[node.Object.Owner] = true
			}
		}
		span.After = last.Position
		if p.Owners[ownerOf(last)] {
			span.After = record.PastOwner(ownerOf(last))
		}
	}
}
