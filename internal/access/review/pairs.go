package review

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
)

// A kind is the groups that have the same rights on a table, and look alike to its policies. One stands for them all.
type kind struct {
	groups []int
	rights rights.Rights
	*sight
	paired *Terms // what it gets together with another, if that is more
}

// A sight is what some kinds see of a table by themselves, at best.
type sight struct {
	reads  bool
	masked []string // by policies, even if privileges keep them out
}

// pairedGroups returns the terms of each group that, together with another, reads what neither does alone.
func (t *tableReview) pairedGroups(ctx context.Context) (map[int]*Terms, error) {
	kinds := t.kinds(ctx)
	promising := map[[2]*sight]bool{}
	for i, a := range kinds {
		for _, b := range kinds[:i] {
			sights := [2]*sight{a.sight, b.sight}
			if _, known := promising[sights]; !known {
				// The mask that wins for two groups wins for one of them, so what both have masked stays so.
				promising[sights] = t.gains(a.sight, b.sight, shared(a.masked, b.masked))
			}
			if !promising[sights] || a.paired != nil && b.paired != nil || !a.rights.With(b.rights).May(authz.Read) {
				continue
			}
			if err := t.tryPair(ctx, a, b); err != nil {
				return nil, err
			}
		}
	}

	paired := map[int]*Terms{}
	for _, k := range kinds {
		if k.paired == nil {
			continue
		}
		terms, err := t.termsOfPaired(ctx, k)
		if err != nil {
			return nil, err
		}
		for _, group := range k.groups {
			paired[group] = terms
		}
	}
	return paired, nil
}

// kinds leaves out those that read all of the table raw, as no pair can add to that.
func (t *tableReview) kinds(ctx context.Context) []*kind {
	type kindKey struct {
		class  int32
		rights rights.Rights
	}
	type sightKey struct {
		reads  bool
		masked string
	}
	var kinds []*kind
	byKey := map[kindKey]*kind{}
	byClass := map[int32]*Terms{}
	sights := map[sightKey]*sight{}
	for group := range t.roster.groups {
		key := kindKey{t.classes.Of[group], t.roster.Rights(ctx, t.view, group).OnObject(t.loaded.Object)}
		if byKey[key] == nil {
			if byClass[key.class] == nil {
				byClass[key.class] = t.evaluate(t.roster.subjects[group], t.loaded.Touched, enforce.GuessOpen)
			}
			open := byClass[key.class]
			seen := sightKey{open.allowed && key.rights.May(authz.Read), strings.Join(open.Masked, "\n")}
			if sights[seen] == nil {
				sights[seen] = &sight{reads: seen.reads, masked: open.Masked}
			}
			byKey[key] = &kind{rights: key.rights, sight: sights[seen]}
			kinds = append(kinds, byKey[key])
		}
		byKey[key].groups = append(byKey[key].groups, group)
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
	both, err := memberOf(ctx, t.resolver, t.roster.Principals[a.groups[0]].Name, t.roster.Principals[b.groups[0]].Name)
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

// termsOfPaired keeps a kind's own terms if it has a row anyway. Either way they are conditional.
func (t *tableReview) termsOfPaired(ctx context.Context, k *kind) (*Terms, error) {
	terms := *k.paired
	if k.rights.May(authz.Read) {
		own, err := t.termsOf(ctx, k.groups[0])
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
