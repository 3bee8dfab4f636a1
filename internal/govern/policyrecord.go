package govern

import (
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

func (c *change) savePolicy(before, after *catalog.Policy) {
	c.batch.SavePolicy(before, after)
	if before == nil || before.Version != after.Version {
		record.Put(&c.batch, record.Version(after.ID, after.Version), &catalog.PolicyVersion{
			Definition: after.Definition, Version: after.Version, Author: c.caller.Name, Time: c.now, Reason: c.reason,
		})
	}
	c.log(c.policyItem(after), describePolicy(before), describePolicy(after))
}

func (c *change) removePolicy(policy *catalog.Policy) {
	c.batch.SavePolicy(policy, nil)
	c.batch.Bury(catalog.PolicyChanged, policy.ID)
	c.log(c.policyItem(policy), describePolicy(policy), nil)
}

func (c *change) policyItem(policy *catalog.Policy) catalog.ChangedItem {
	return catalog.ChangedItem{
		Kind:   catalog.PolicyChanged,
		ItemID: catalog.ID(catalog.PolicyKey(c.subject.Metalake.Name, policy.ID)),
		Name:   policy.Name,
	}
}

func describePolicy(p *catalog.Policy) fields {
	if p == nil {
		return nil
	}
	return fields{
		"name": p.Name, "comment": p.Comment, "policyType": p.PolicyType(), "enabled": p.Enabled, "priority": p.Priority,
		"global": p.Global, "content": p.Content.Body(), "version": p.Version, "owner": p.Owner,
	}
}
