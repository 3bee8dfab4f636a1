package govern

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// ChangePrivilegesInput lists privileges to grant to, or revoke from, one role.
type ChangePrivilegesInput struct {
	Request
	Role           string
	Grants         []PrivilegeGrantInput
	ExpectedEffect *catalog.Effect
}

// PrivilegeGrantInput lists privileges on one securable.
type PrivilegeGrantInput struct {
	On         SecurableRef
	Privileges []catalog.Privilege
	Effect     catalog.Effect
}

// GrantPrivileges allows or denies all the privileges, or none. Of two effects that one
// call gives a privilege, DENY stands.
func (s *Service) GrantPrivileges(ctx context.Context, caller *catalog.Caller, in ChangePrivilegesInput) (*Result, error) {
	return s.changePrivileges(ctx, caller, "grantPrivileges", in, func(grant *catalog.Grant, named catalog.Grant) {
		grant.Set(named.Allowed, catalog.Allow)
		grant.Set(named.Denied, catalog.Deny)
	})
}

// RevokePrivileges removes all the privileges, whatever their effect, or none.
func (s *Service) RevokePrivileges(ctx context.Context, caller *catalog.Caller, in ChangePrivilegesInput) (*Result, error) {
	return s.changePrivileges(ctx, caller, "revokePrivileges", in, func(grant *catalog.Grant, named catalog.Grant) {
		grant.Revoke(named.Allowed | named.Denied)
	})
}

// changePrivileges calls edit with the stored grant on each securable, and all that the input names on it.
func (s *Service) changePrivileges(ctx context.Context, caller *catalog.Caller, mutation string, in ChangePrivilegesInput,
	edit func(grant *catalog.Grant, named catalog.Grant),
) (*Result, error) {
	if err := catalog.CheckName("role", in.Role); err != nil {
		return nil, err
	}
	if err := checkGrants(in.Metalake, in.Grants); err != nil {
		return nil, err
	}
	return s.commit(ctx, caller, mutation, in.Request, func(c *change) error {
		refs := loaders.Each(in.Grants, func(grant PrivilegeGrantInput) SecurableRef { return grant.On })
		targets, err := c.securables(ctx, authz.Govern, refs...)
		if err != nil {
			return err
		}
		wanted, err := gatherGrants(targets, in.Grants)
		if err != nil {
			return err
		}
		role, err := loaders.Named(ctx, c.view, record.Roles, in.Role)
		if err != nil {
			return err
		}
		if role == nil {
			return notFound(named("role", in.Role))
		}
		c.ids = append(c.ids, role.ID)
		targets = distinct(targets, func(target *securable) catalog.ID { return target.id })
		stored, err := loaders.Fetch(ctx, c.view, loaders.Each(targets, func(target *securable) record.Key[catalog.Grant] {
			return record.Grant(role.ID, target.id)
		}))
		if err != nil {
			return err
		}
		before, after := []fields{}, []fields{}
		var links []catalog.Link
		for i, target := range targets {
			old := catalog.Grant{Role: role.ID, On: target.id, Type: target.Type}
			assign(&old, stored[i])
			if err := expectEffect(target.Securable, old, wanted[target.id], in.ExpectedEffect); err != nil {
				return err
			}
			grant := old
			edit(&grant, wanted[target.id])
			if grant != old {
				if err := c.permitGranting(old, grant); err != nil {
					return err
				}
				c.batch.SaveGrant(grant)
				links = append(links, catalog.Link{Securable: target.Securable, ID: target.id})
				before = describeGrant(before, target.Securable, old)
				after = describeGrant(after, target.Securable, grant)
			}
		}
		if len(before)+len(after) > 0 {
			c.updateRole(*role, fields{"grants": before}, fields{"grants": after}, links...)
		}
		return nil
	})
}

func checkGrants(metalake string, grants []PrivilegeGrantInput) error {
	if len(grants) == 0 {
		return catalog.Errorf(catalog.BadInput, "grants is empty; give at least one")
	}
	if err := catalog.CheckBatch("grants", len(grants)); err != nil {
		return err
	}
	for _, grant := range grants {
		if err := grant.check(metalake); err != nil {
			return err
		}
	}
	return nil
}

func (grant PrivilegeGrantInput) check(metalake string) error {
	if len(grant.Privileges) == 0 {
		return catalog.Errorf(catalog.BadInput, "a grant on a %s has no privileges; name at least one", grant.On.Type)
	}
	for _, privilege := range grant.Privileges {
		if err := privilege.CheckGrantable(grant.On.Type); err != nil {
			return err
		}
	}
	return grant.On.Check(metalake)
}

// gatherGrants sums up what the input names on each securable.
func gatherGrants(targets []*securable, grants []PrivilegeGrantInput) (map[catalog.ID]catalog.Grant, error) {
	gathered := map[catalog.ID]catalog.Grant{}
	for i, given := range grants {
		sum := gathered[targets[i].id]
		if err := given.addTo(&sum, targets[i].Type); err != nil {
			return nil, err
		}
		gathered[targets[i].id] = sum
	}
	return gathered, nil
}

// addTo adds the privileges to a sum. It takes the type that was found, as what was named as a table may be a view.
func (grant PrivilegeGrantInput) addTo(sum *catalog.Grant, found catalog.SecurableType) error {
	for _, privilege := range grant.Privileges {
		if err := privilege.CheckGrantable(found); err != nil {
			return err
		}
	}
	set, err := catalog.NewPrivilegeSet(grant.Privileges...)
	if err != nil {
		return err
	}
	if grant.Effect == catalog.Allow {
		sum.Allowed |= set
	} else {
		sum.Denied |= set
	}
	return nil
}

func describeGrant(described []fields, on catalog.Securable, grant catalog.Grant) []fields {
	for privilege, effect := range grant.All() {
		described = append(described, fields{"on": on, "privilege": privilege, "effect": effect})
	}
	return described
}
