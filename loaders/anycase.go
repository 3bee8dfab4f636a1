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

// RolesInAnyCase is RolesOf for every spelling of the principals.
func (v *View) RolesInAnyCase(ctx context.Context, principals []catalog.Principal) ([]*catalog.Role, error) {
	known, err := loadGroups(ctx, v, []record.Prefix[catalog.ID]{record.AllMemberships}, 0, func(entries []Entry[catalog.ID]) spellings {
		members := spellings{}
		for _, entry := range entries {
			member, _ := record.MemberAt(entry.Position) // the row's checksum covers its key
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
	return v.RolesOf(ctx, spelled)
}

// UserInAnyCase returns the user of that very spelling, or else of another, with the groups of them all. A lost group could lose a denial.
func (v *View) UserInAnyCase(ctx context.Context, name string) (*catalog.User, error) {
	known, err := loadGroups(ctx, v, []record.Prefix[catalog.User]{record.Users}, 0, func(entries []Entry[catalog.User]) spellings {
		users := spellings{}
		for _, entry := range entries {
			users.add(catalog.Principal{Name: entry.Value.Name})
		}
		return users
	})
	if err != nil {
		return nil, err
	}
	joined := &catalog.User{Name: name, Groups: []string{}, Attributes: catalog.EmptyObject}
	for i, spelling := range known[0][folded(catalog.Principal{Name: name})] {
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
