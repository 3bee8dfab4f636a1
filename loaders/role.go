package loaders

import (
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// MembershipsOf returns the memberships of each principal, also those that have expired or whose role was deleted.
func (v *View) MembershipsOf(ctx context.Context, principals []catalog.Principal) ([][]catalog.Membership, error) {
	return loadGroups(ctx, v, Each(principals, record.Memberships), 0, Values[catalog.Membership])
}

// RolesOf returns the roles that any of the principals is a member of at a time, by id. It also
// returns the later times at which one of those memberships ends, in order.
func (v *View) RolesOf(ctx context.Context, principals []catalog.Principal, now time.Time) ([]*catalog.Role, []time.Time, error) {
	lists, err := v.MembershipsOf(ctx, principals)
	if err != nil {
		return nil, nil, err
	}
	var ids []catalog.ID
	var expiries []time.Time
	for _, memberships := range lists {
		for _, membership := range memberships {
			if membership.ExpiredAt(now) {
				continue
			}
			ids = append(ids, membership.Role)
			if !membership.ExpiresAt.IsZero() {
				expiries = append(expiries, membership.ExpiresAt)
			}
		}
	}
	slices.Sort(ids)
	slices.SortFunc(expiries, time.Time.Compare)
	roles, err := ByID(ctx, v, record.Roles, slices.Compact(ids))
	return slices.DeleteFunc(roles, func(role *catalog.Role) bool { return role == nil }), slices.Compact(expiries), err
}

// User returns what is stored about a user, which is nothing for one who was never set.
func (v *View) User(ctx context.Context, name string) (*catalog.User, error) {
	user, err := LoadOne(ctx, v, record.User(name))
	if err == nil && user == nil {
		user = &catalog.User{Name: name, Groups: []string{}, Attributes: catalog.EmptyObject}
	}
	return user, err
}
