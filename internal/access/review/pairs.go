package review

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
)

// A kind is the groups, or the users, that have the same rights on a table and look alike to its policies. One stands for them all.
type kind struct {
	people  []int
	ofUsers bool
	rights  rights.Rights
	*sight
	paired *Terms // what it gets together with another, if that is more
}

// A sight is what some kinds see of a table by themselves, at best.
type sight struct {
	reads  bool
	masked []string // by policies, even if privileges keep them out
}

// pairedGroups returns the terms of each group that, together with another or with a user, reads what neither does alone.
func (t *tableReview) pairedGroups(ctx context.Context) (map[int]*Terms, error) {
	kinds := t.kinds(ctx)
	promising := map[[2]*sight]bool{}
	for i, a := range kinds {
		for _, b := range kinds[:i] {
			if b.ofUsers {
				break
			}
			sights := [2]*sight{a.sight, b.sight}
			if _, known := promising[sights]; !known {
				// The mask that wins for two groups wins for one of them, so what both have masked stays so.
				promising[sights] = t.gains(a.sight, b.sight, shared(a.masked, b.masked))
			}
			if !promising[sights] || (a.ofUsers || a.paired != nil) && b.paired != nil || !a.rights.With(b.rights).May(authz.Read) {
				continue
			}
			if err := t.tryPair(ctx, a, b); err != nil {
				return nil, err
			}
		}
	}

	paired := map[int]*Terms{}
	for _, k := range kinds {
		if k.paired == nil || k.ofUsers {
			continue
		}
		terms, err := t.termsOfPaired(ctx, k)
		if err != nil {
			return nil, err
		}
		for _, group := range k.people {
			paired[group] = terms
		}
	}
	return paired, nil
}

// kinds returns those of groups first. It leaves out those that read all of the table raw, as no pair can add to that.
func (t *tableReview) kinds(ctx context.Context) []*kind {
	type kindKey struct {
		class   int32
		rights  rights.Rights
		ofUsers bool
	}
	type sightKey struct {
		reads  bool
		masked string
	}
	var kinds []*kind
	byKey := map[kindKey]*kind{}
	byClass := map[int32]*Terms{}
	sights := map[sightKey]*sight{}
	people := make([]int, t.roster.groups)
	for group := range people {
		people[group] = group
	}
	// Any other user has only what their groups give, which the pairs of groups cover.
	for _, person := range append(people, t.roster.singled...) {
		key := kindKey{t.classes.Of[person], t.roster.Rights(ctx, t.view, person).OnObject(t.loaded.Object), person >= t.roster.groups}
		if byKey[key] == nil {
			if byClass[key.class] == nil {
				byClass[key.class] = t.evaluate(t.roster.subjects[person], t.loaded.Touched, enforce.GuessOpen)
			}
			open := byClass[key.class]
			seen := sightKey{open.allowed && key.rights.May(authz.Read), strings.Join(open.Masked, "\n")}
			if sights[seen] == nil {
				sights[seen] = &sight{reads: seen.reads, masked: open.Masked}
			}
			byKey[key] = &kind{ofUsers: key.ofUsers, rights: key.rights, sight: sights[seen]}
			kinds = append(kinds, byKey[key])
		}
		byKey[key].people = append(byKey[key].people, person)
	}
	return slices.DeleteFunc(kinds, func(k *kind) bool { return k.reads && len(k.masked) == 0 })
}

// gains reports whether a pair that has these columns masked answers the question in a way that neither of the two does.
func (t *tableReview) gains(a, b *sight, masked []string) bool {
	if t.Unmasked {
		return len(masked) == 0
	}
	var hidden []string
	switch {
	case a.reads && b.reads:
		hidden = shared(a.masked, b.masked)
	case a.reads:
		hidden = a.masked
	case b.reads:
		hidden = b.masked
	default:
		return true
	}
	return len(shared(hidden, masked)) < len(hidden)
}

func shared(a, b []string) []string {
	inB := make(map[string]bool, len(b))
	for _, column := range b {
		inB[column] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(column string) bool { return !inB[column] })
}

func (t *tableReview) tryPair(ctx context.Context, a, b *kind) error {
	both, err := t.joined(ctx, t.roster.Principals[a.people[0]], t.roster.Principals[b.people[0]].Name)
	if err != nil {
		return err
	}
	terms := t.evaluate(both, t.loaded.Touched, enforce.GuessOpen)
	if !terms.allowed || !t.gains(a.sight, b.sight, terms.Masked) {
		return ctx.Err()
	}
	for _, k := range []*kind{a, b} {
		if k.paired == nil {
			k.paired = terms
		}
	}
	return nil
}

func (t *tableReview) joined(ctx context.Context, principal catalog.Principal, group string) (*access.Subject, error) {
	if principal.Type == catalog.UserPrincipal {
		return userWith(ctx, t.resolver, principal.Name, group)
	}
	return memberOf(ctx, t.resolver, principal.Name, group)
}

// termsOfPaired keeps a kind's own terms if it has a row anyway. Either way they are conditional.
func (t *tableReview) termsOfPaired(ctx context.Context, k *kind) (*Terms, error) {
	terms := *k.paired
	if k.rights.May(authz.Read) {
		own, err := t.termsOf(ctx, k.people[0])
		if err != nil {
			return nil, err
		}
		if own != nil {
			terms = *own
		}
	}
	terms.Conditional = true
	return &terms, nil
}
