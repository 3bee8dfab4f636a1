package govern

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// offboardedAtOnce is how many objects one revision gives away. It leaves room for the user's policies, tags and roles.
const offboardedAtOnce = catalog.MaxChangedItems * 9 / 10

// OffboardMetalakeUserInput names someone who leaves, and who gets what they own.
type OffboardMetalakeUserInput struct {
	Request
	Name     string
	NewOwner catalog.Principal
	DryRun   bool
}

// An Offboarding is what off-boarding did, or would do.
type Offboarding struct {
	*Plan
	Warnings []string
	Complete bool
}

// An offboarder takes from one user all that they have.
type offboarder struct {
	*change
	Offboarding
	leaver, heir catalog.Principal
	given        int // objects so far
}

// Offboard ends a user's memberships, deletes what is stored about them, and gives away what they own.
func (s *Service) Offboard(ctx context.Context, caller *catalog.Caller, in OffboardMetalakeUserInput) (*Offboarding, error) {
	leaver := catalog.Principal{Type: catalog.UserPrincipal, Name: in.Name}
	if err := leaver.Check(); err != nil {
		return nil, err
	}
	if err := in.NewOwner.Check(); err != nil {
		return nil, err
	}
	if in.NewOwner == leaver || s.AnyCase && in.NewOwner.Type == leaver.Type && catalog.Fold(in.NewOwner.Name) == catalog.Fold(in.Name) {
		return nil, catalog.Errorf(catalog.BadInput, "%q is the one who leaves; name another new owner", in.Name)
	}
	in.dryRun = in.DryRun
	var o *offboarder
	result, err := s.commit(ctx, caller, "offboardMetalakeUser", in.Request, func(c *change) error {
		if err := c.require(c.subject.OnMetalake(), authz.Offboard, named("metalake", in.Metalake)); err != nil {
			return err
		}
		o = &offboarder{change: c, leaver: leaver, heir: in.NewOwner}
		for _, step := range []func(context.Context) error{o.warnOfGroups, o.leaveRoles, o.forget, o.givePoliciesAndTags, o.giveObjects} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		o.Plan = c.plan(in.Request, in.DryRun)
		return nil
	})
	if err != nil {
		return nil, err
	}
	o.Revision = result.Revision
	return &o.Offboarding, nil
}

func (o *offboarder) isLeaver(principal catalog.Principal) bool {
	inAnyCase := principal.Type == catalog.UserPrincipal && catalog.Fold(principal.Name) == catalog.Fold(o.leaver.Name)
	return principal == o.leaver || o.resolver.AnyCase && inAnyCase
}

func (o *offboarder) warn(format string, args ...any) {
	o.Warnings = append(o.Warnings, fmt.Sprintf(format, args...))
}

// warnOfGroups goes by the stored groups, as those are likely to be in the user's tokens too.
func (o *offboarder) warnOfGroups(ctx context.Context) error {
	user, err := o.resolver.Subject(ctx, &catalog.Caller{Identity: catalog.Identity{Name: o.leaver.Name}})
	if err != nil {
		return err
	}
	o.warn("a token for %q still brings its groups, with their roles and what they own; remove the user at your identity provider too", o.leaver.Name)
	for _, group := range user.Principals[1:] {
		spellings, err := o.resolver.Spellings(ctx, []catalog.Principal{group})
		if err != nil {
			return err
		}
		roles, _, err := o.view.RolesOf(ctx, spellings, o.now)
		if err != nil {
			return err
		}
		for _, role := range roles {
			o.warn("through the group %q, a token would still give them the role %q", group.Name, role.Name)
		}
	}
	return nil
}

// leaveRoles gives away the roles that the user owns too, as each role is saved once.
func (o *offboarder) leaveRoles(ctx context.Context) error {
	spellings, err := o.resolver.Spellings(ctx, []catalog.Principal{o.leaver})
	if err != nil {
		return err
	}
	memberships, err := o.view.MembershipsOf(ctx, spellings)
	if err != nil {
		return err
	}
	held := map[catalog.ID][]catalog.Member{}
	for i, spelling := range spellings {
		for _, membership := range memberships[i] {
			held[membership.Role] = append(held[membership.Role], catalog.Member{Principal: spelling, ExpiresAt: membership.ExpiresAt})
		}
	}
	roles, err := loaders.All(ctx, o.view, record.Roles)
	if err != nil {
		return err
	}
	for _, role := range roles {
		next := *role
		before := fields{}
		after := fields{}
		if o.isLeaver(role.Owner) {
			next.Owner = o.heir
			before = describeRole(role)
			after = describeRole(&next)
		}
		if held[role.ID] != nil {
			before["members"], after["members"] = o.replaceMembers(role.ID, held[role.ID], nil)
		}
		if len(before) > 0 {
			o.updateRole(next, before, after)
		}
	}
	return nil
}

func (o *offboarder) forget(ctx context.Context) (err error) {
	spellings := []catalog.Principal{o.leaver}
	if o.resolver.AnyCase {
		spellings, err = o.view.StoredInAnyCase(ctx, o.leaver.Name)
	}
	if err != nil {
		return err
	}
	users, err := loaders.Load(ctx, o.view, loaders.Each(spellings, func(user catalog.Principal) record.Key[catalog.User] { return record.User(user.Name) }))
	for _, user := range present(users) {
		o.batch.RemoveUser(user.Name)
		o.log(catalog.ChangedItem{Kind: catalog.UserChanged, Name: user.Name}, describeUser(user), nil)
	}
	return err
}

func (o *offboarder) givePoliciesAndTags(ctx context.Context) error {
	policies, err := loaders.All(ctx, o.view, record.Policies)
	if err != nil {
		return err
	}
	isName := func(name string) bool { return catalog.Fold(name) == catalog.Fold(o.leaver.Name) }
	namesLeaver := func(audience *catalog.Audience) bool { return slices.ContainsFunc(audience.Users, isName) }
	for _, policy := range policies {
		if o.isLeaver(policy.Owner) {
			o.givePolicy(policy, o.heir)
		}
		if slices.ContainsFunc(policy.Content.Audiences(), namesLeaver) {
			o.warn("policy %q still names %q in an audience; take them out of it", policy.Name, o.leaver.Name)
		}
	}
	tags, err := loaders.All(ctx, o.view, record.Tags)
	for _, tag := range tags {
		if o.isLeaver(tag.Owner) {
			o.giveTag(tag, o.heir)
		}
	}
	return err
}

// giveObjects gives the metalake away last, so that its owner can off-board themselves in several revisions.
func (o *offboarder) giveObjects(ctx context.Context) error {
	owners := []catalog.Principal{o.leaver}
	if o.resolver.AnyCase {
		known, err := o.view.Principals(ctx)
		if err != nil {
			return err
		}
		owners = without(slices.Collect(maps.Keys(known.Owners)), func(owner catalog.Principal) bool { return !o.isLeaver(owner) })
	}
	for _, owner := range owners {
		if more, err := o.giveObjectsOf(ctx, owner); more || err != nil {
			return err
		}
	}
	if o.isLeaver(o.subject.Metalake.Owner) {
		o.giveMetalake(o.heir)
	}
	o.Complete = true
	return nil
}

// giveObjectsOf reports whether it had to leave some.
func (o *offboarder) giveObjectsOf(ctx context.Context, owner catalog.Principal) (more bool, _ error) {
	for entries, err := range loaders.Chunks(ctx, o.view, loaders.Span[catalog.ID]{Prefix: record.Owned(owner)}, catalog.MaxBatch) {
		if err != nil {
			return false, err
		}
		nodes, err := o.view.Nodes(ctx, loaders.Values(entries))
		if err != nil {
			return false, err
		}
		for _, node := range present(nodes) {
			if o.given == offboardedAtOnce {
				o.warn("%q owns more objects than the %d that one revision gives away; the rest takes further revisions", owner.Name, o.given)
				return true, nil
			}
			o.giveObject(node, o.heir)
			o.given++
		}
	}
	return false, nil
}
