package govern

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// Each change of a bundle is authorized as the mutation that it stands for. Rights are judged by what is
// stored, and on something new by what it is when its creator has made it and not yet given it away.

// judged holds the tags, policies and roles of a bundle as their rights are judged, by id.
type judged struct {
	tags     map[catalog.ID]*catalog.Tag
	policies map[catalog.ID]*catalog.Policy
	roles    map[catalog.ID]*catalog.Role
}

func judgedOf[V any](all *entries[V], idOf func(*V) catalog.ID, asCreated func(V) *V) map[catalog.ID]*V {
	things := map[catalog.ID]*V{}
	for _, e := range all.ordered {
		thing := e.stored
		if thing == nil {
			thing = asCreated(*e.wanted)
		}
		things[idOf(thing)] = thing
	}
	return things
}

// permitEntries checks each creation, change and deletion of a tag, a policy or a role itself.
func (d *desiredState) permitEntries(ctx context.Context) error {
	creator := d.caller.Principal()
	d.judged.tags = judgedOf(d.tags, tagID, func(tag catalog.Tag) *catalog.Tag {
		tag.Owner = creator
		return &tag
	})
	d.judged.policies = judgedOf(d.policies, policyID, func(policy catalog.Policy) *catalog.Policy {
		policy.Owner = creator
		return &policy
	})
	d.judged.roles = judgedOf(d.roles, func(role *catalog.Role) catalog.ID { return role.ID }, func(role catalog.Role) *catalog.Role {
		role.Owner = creator
		return &role
	})
	for _, e := range d.tags.ordered {
		if err := d.permitTag(ctx, e.stored, e.wanted); err != nil {
			return err
		}
	}
	for _, e := range d.policies.ordered {
		if err := d.permitPolicy(ctx, e.stored, e.wanted); err != nil {
			return err
		}
	}
	for _, e := range d.roles.ordered {
		if err := d.permitRole(ctx, e.stored, e.wanted); err != nil {
			return err
		}
	}
	return nil
}

func (d *desiredState) permitTag(ctx context.Context, stored, wanted *catalog.Tag) error {
	if stored == nil {
		return d.permit(d.subject.OnNew(authz.Tag), authz.Create, named("tag", wanted.Name))
	}
	if wanted == nil || wanted.Name != stored.Name || !reflect.DeepEqual(wanted.Comment, stored.Comment) {
		if _, err := d.change.tags(ctx, authz.Alter, stored.Name); err != nil {
			return err
		}
	}
	if wanted != nil && wanted.Owner != stored.Owner {
		return d.permit(d.subject.OnTag(stored), authz.Own, named("tag", stored.Name))
	}
	return nil
}

func (d *desiredState) permitPolicy(ctx context.Context, stored, wanted *catalog.Policy) error {
	switch {
	case stored == nil:
		return d.permitNewPolicy(ctx, &wanted.Definition)
	case wanted == nil:
		return d.permitAltering(ctx, stored, &stored.Definition)
	case wanted.Owner != stored.Owner:
		if err := d.permit(d.subject.OnPolicy(stored), authz.Own, named("policy", stored.Name)); err != nil {
			return err
		}
	}
	if reflect.DeepEqual(stored.Definition, wanted.Definition) {
		return nil
	}
	return d.permitAltering(ctx, stored, &wanted.Definition)
}

func (d *desiredState) permitRole(ctx context.Context, stored, wanted *catalog.Role) error {
	if stored == nil {
		return d.permit(d.subject.OnNew(authz.Role), authz.Create, named("role", wanted.Name))
	}
	if reflect.DeepEqual(stored, wanted) {
		return nil
	}
	if err := d.permit(d.subject.OnRole(stored), authz.Alter, named("role", stored.Name)); err != nil {
		return err
	}
	// A condition reads the role's name as it is spelled, so respelling it is like taking it from its members.
	if wanted == nil || wanted.Name != stored.Name {
		return d.permitDisbanding(ctx, stored)
	}
	return nil
}

func (d *desiredState) onPolicy(policy *catalog.Policy) rights.Rights {
	return d.subject.OnPolicy(cmp.Or(d.judged.policies[policy.ID], policy))
}

func (d *desiredState) judgedTag(tag *catalog.Tag) *catalog.Tag {
	return cmp.Or(d.judged.tags[tag.ID], tag)
}

func (d *desiredState) permitTagPolicies(tag *catalog.Tag, before, after []tagPolicy) error {
	for _, attachment := range differing(before, after) {
		if err := d.permit(d.subject.OnTag(d.judgedTag(tag)), authz.Attach, named("tag", tag.Name)); err != nil {
			return err
		}
		if err := d.permit(d.onPolicy(attachment.policy), authz.Apply, named("policy", attachment.policy.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (d *desiredState) permitPlacement(ctx context.Context, node *catalog.Node, policies []*catalog.Policy, before, after carried) error {
	for _, policy := range policies {
		if err := d.permitApplying(ctx, d.onPolicy(policy), named("policy", policy.Name), node, policy); err != nil {
			return err
		}
	}
	return d.permitTagging(ctx, node, loaders.Each(before.differingFrom(after), d.judgedTag)...)
}

// permitGrants checks the changes to some grants of one role.
func (d *desiredState) permitGrants(ctx context.Context, before, after []loaders.NamedGrant) error {
	changed := slices.Concat(before, after)
	on, err := d.purview.RightsOn(ctx, d.view, changed)
	if err != nil {
		return err
	}
	sides := map[catalog.ID][2]catalog.Grant{}
	for i, grant := range changed {
		pair := sides[grant.On]
		if i < len(before) {
			pair[0] = grant.Grant
		} else {
			pair[1] = grant.Grant
		}
		sides[grant.On] = pair
	}
	for _, grant := range changed {
		r := on[grant.On]
		if d.judged.policies[grant.On] != nil {
			r = d.subject.OnPolicy(d.judged.policies[grant.On])
		}
		if d.judged.tags[grant.On] != nil {
			r = d.subject.OnTag(d.judged.tags[grant.On])
		}
		if err := d.permit(r, authz.Govern, named(strings.ToLower(string(grant.Type)), grant.Securable.Name)); err != nil {
			return err
		}
		if err := d.permitGranting(sides[grant.On][0], sides[grant.On][1]); err != nil {
			return err
		}
	}
	return nil
}
