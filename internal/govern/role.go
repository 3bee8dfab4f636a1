package govern

import (
	"context"
	"slices"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// CreateMetalakeRoleInput describes a new role.
type CreateMetalakeRoleInput struct {
	Request
	Name    string
	Comment *string
}

// DeleteMetalakeRoleInput names a role to delete.
type DeleteMetalakeRoleInput struct {
	Request
	Name string
}

// AssignMetalakeRoleInput names members to add to and remove from one role.
type AssignMetalakeRoleInput struct {
	Request
	Role                          string
	MembersToAdd, MembersToRemove []catalog.Principal
	ExpiresAt                     *time.Time // of MembersToAdd; nil for never
}

// CreateRole creates a role that the caller owns.
func (s *Service) CreateRole(ctx context.Context, caller *catalog.Caller, in CreateMetalakeRoleInput) (*Result, error) {
	if err := catalog.CheckName("role", in.Name); err != nil {
		return nil, err
	}
	if err := catalog.CheckText("comment", in.Comment); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "createMetalakeRole", in.Request, func(c *change) error {
		if err := c.permit(c.subject.OnNew(authz.Role), authz.Create, named("role", in.Name)); err != nil {
			return err
		}
		if err := checkFree(ctx, c, record.Roles, in.Name); err != nil {
			return err
		}
		role := &catalog.Role{ID: newID(), Name: in.Name, Comment: in.Comment, Owner: caller.Principal(), Audit: c.created()}
		c.ids = append(c.ids, role.ID)
		c.batch.SaveRole(nil, role)
		c.log(roleItem(role), nil, describeRole(role))
		return nil
	})
}

// DeleteRole deletes a role with its grants and memberships.
func (s *Service) DeleteRole(ctx context.Context, caller *catalog.Caller, in DeleteMetalakeRoleInput) (*Deletion, error) {
	if err := catalog.CheckName("role", in.Name); err != nil {
		return nil, err
	}
	return deletion(s.commit(ctx, caller, "deleteMetalakeRole", in.Request, func(c *change) error {
		role, err := c.role(ctx, authz.Alter, in.Name)
		if err != nil {
			return err
		}
		if err := c.permitDisbanding(ctx, role); err != nil {
			return err
		}
		c.ids = append(c.ids, role.ID)
		c.removeRole(role)
		return nil
	}))
}

// permitDisbanding checks what deleting a role takes beyond owning it. That lifts its denials, so it is a change to its members' rights.
func (c *change) permitDisbanding(ctx context.Context, role *catalog.Role) error {
	holders, err := loaders.ScanAll(ctx, c.view, 1, record.Members(role.ID))
	if err != nil || len(holders) == 0 {
		return err
	}
	return c.permit(c.subject.OnRole(role), authz.Assign, named("role", role.Name))
}

// AssignRole adds and removes all the members, or none.
func (s *Service) AssignRole(ctx context.Context, caller *catalog.Caller, in AssignMetalakeRoleInput) (*Result, error) {
	if err := catalog.CheckName("role", in.Role); err != nil {
		return nil, err
	}
	if err := checkMembers(in.MembersToAdd, in.MembersToRemove); err != nil {
		return nil, err
	}
	expiry, err := in.expiry()
	if err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, "assignMetalakeRole", in.Request, func(c *change) error {
		role, err := c.role(ctx, authz.Assign, in.Role)
		if err != nil {
			return err
		}
		c.ids = append(c.ids, role.ID)
		add := distinct(in.MembersToAdd, itself)
		mentioned := slices.Concat(add, distinct(in.MembersToRemove, itself))
		stored, err := loaders.Fetch(ctx, c.view, loaders.Each(mentioned, func(member catalog.Principal) record.Key[catalog.Member] {
			return record.Member(role.ID, member)
		}))
		if err != nil {
			return err
		}
		var before []catalog.Member
		for _, member := range present(stored) {
			before = append(before, *member)
		}
		after := loaders.Each(add, func(member catalog.Principal) catalog.Member {
			return catalog.Member{Principal: member, ExpiresAt: expiry}
		})
		removed, added := c.replaceMembers(role.ID, before, after)
		if len(added)+len(removed) > 0 {
			c.updateRole(*role, fields{"members": removed}, fields{"members": added})
		}
		return nil
	})
}

func (in AssignMetalakeRoleInput) expiry() (time.Time, error) {
	if in.ExpiresAt == nil {
		return time.Time{}, nil
	}
	if len(in.MembersToAdd) == 0 {
		return time.Time{}, catalog.Errorf(catalog.BadInput, "expiresAt is for membersToAdd, which is empty; add the members again to change when they expire")
	}
	return catalog.NewExpiry(*in.ExpiresAt)
}

// replaceMembers puts some members in the place of others. One whose expiry changes is both removed and added.
func (c *change) replaceMembers(role catalog.ID, before, after []catalog.Member) (removed, added []catalog.Member) {
	removed = lacking(before, after)
	added = lacking(after, before)
	for _, member := range removed {
		c.batch.RemoveMember(role, member.Principal)
	}
	for _, member := range added {
		c.batch.AddMember(role, member)
	}
	return removed, added
}

func checkMembers(add, remove []catalog.Principal) error {
	if err := catalog.CheckBatch("members", len(add)); err != nil {
		return err
	}
	if err := catalog.CheckBatch("members", len(remove)); err != nil {
		return err
	}
	for _, member := range slices.Concat(add, remove) {
		if err := member.Check(); err != nil {
			return err
		}
	}
	if member, found := inBoth(add, remove, itself); found {
		return catalog.Errorf(catalog.BadInput, "%q is both to be added and to be removed; name it in one list", member.Name)
	}
	return nil
}

// role returns the named role, if the caller may do the action to it.
func (c *change) role(ctx context.Context, action authz.Action, name string) (*catalog.Role, error) {
	return one(lookUp(ctx, c, record.Roles, c.subject.OnRole, action, name))
}

// updateRole stamps and saves a role. before and after describe just what changed about it.
func (c *change) updateRole(role catalog.Role, before, after fields, links ...catalog.Link) {
	c.modified(&role.Audit)
	c.batch.SaveRole(&role, &role) // a role's name never changes
	c.log(withLinks(roleItem(&role), links), before, after)
}

func (c *change) removeRole(role *catalog.Role) {
	c.batch.SaveRole(role, nil)
	c.batch.Bury(catalog.RoleChanged, role.ID)
	c.log(roleItem(role), describeRole(role), nil)
}

func roleItem(role *catalog.Role) catalog.ChangedItem {
	return catalog.ChangedItem{Kind: catalog.RoleChanged, ItemID: role.ID, Name: role.Name}
}

func describeRole(role *catalog.Role) fields {
	return fields{"name": role.Name, "comment": role.Comment, "owner": role.Owner}
}
