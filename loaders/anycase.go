package loaders

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// spellings has the stored spellings of each principal, by its folded name.
type spellings map[catalog.Principal][]catalog.Principal

func folded(p catalog.Principal) catalog.Principal {
	return catalog.Principal{Type: p.Type, Name: catalog.Fold(p.Name)}
}

func (s spellings) add(p catalog.Principal) {
	if !slices.Contains(s[folded(p)], p) {
		s[folded(p)] = append(s[folded(p)], p)
	}
}

// MembersInAnyCase returns every spelling of the principals that is a member of a role.
func (v *View) MembersInAnyCase(ctx context.Context, principals []catalog.Principal) ([]catalog.Principal, error) {
	all := []record.Prefix[catalog.Membership]{record.AllMemberships}
	known, err := loadGroups(ctx, v, all, 0, func(entries []Entry[catalog.Membership]) spellings {
		members := spellings{}
		for _, entry := range entries {
			member, _ := record.PrincipalAt(entry.Position) // the row's checksum covers its key
			members.add(member)
		}
		return members
	})
	if err != nil {
		return nil, err
	}
	var spelled []catalog.Principal
	for _, principal := range principals {
		spelled = append(spelled, known[0][folded(principal)]...)
	}
	return spelled, nil
}

// StoredInAnyCase returns every spelling under which a user is stored.
func (v *View) StoredInAnyCase(ctx context.Context, name string) ([]catalog.Principal, error) {
	known, err := loadGroups(ctx, v, []record.Prefix[catalog.User]{record.Users}, 0, func(entries []Entry[catalog.User]) spellings {
		users := spellings{}
		for _, entry := range entries {
			users.add(catalog.Principal{Type: catalog.UserPrincipal, Name: entry.Value.Name})
		}
		return users
	})
	if err != nil {
		return nil, err
	}
	return known[0][folded(catalog.Principal{Type: catalog.UserPrincipal, Name: name})], nil
}

// UserInAnyCase returns the user of that very spelling, or else of another, with the groups of them all. A lost group could lose a denial.
func (v *View) UserInAnyCase(ctx context.Context, name string) (*catalog.User, error) {
	stored, err := v.StoredInAnyCase(ctx, name)
	if err != nil {
		return nil, err
	}
	joined := &catalog.User{Name: name, Groups: []string{}, Attributes: catalog.EmptyObject}
	for i, spelling := range stored {
		user, err := v.User(ctx, spelling.Name)
		if err != nil {
			return nil, err
		}
		joined.Groups = append(joined.Groups, user.Groups...)
		if i == 0 || user.Name == name {
			joined.Attributes = user.Attributes
		}
	}
	return joined, nil
}
