package resolvers

import (
	"context"

	"github.com/precept-gql/precept/graph"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func (queries) Policy(ctx context.Context, metalake, name string) (*query.Policy, error) {
	return session(ctx).Policy(ctx, metalake, name)
}

func (queries) Policies(
	ctx context.Context, metalake string, filter *query.PolicyFilter, first int, after *string,
) (*query.PolicyConnection, error) {
	return session(ctx).Policies(ctx, metalake, filter, first, after)
}

func (m mutations) CreatePolicy(ctx context.Context, input govern.CreatePolicyInput) (*govern.Result, error) {
	return m.writes.CreatePolicy(ctx, caller(ctx), input)
}

func (m mutations) UpdatePolicy(ctx context.Context, input graph.UpdatePolicyInput) (*govern.Result, error) {
	update := govern.PolicyUpdate{
		Request:         govern.Request{Metalake: input.Metalake, Reason: input.Reason},
		Name:            input.Name,
		ExpectedVersion: input.ExpectedVersion,
		ExpectedID:      input.ExpectedID,
		NewName:         input.NewName,
		Enabled:         input.Enabled,
		Priority:        input.Priority,
		Global:          input.Global,
		Content:         input.Content,
	}
	if comment, given := input.Comment.ValueOK(); given {
		update.Comment = &comment
	}
	return m.writes.UpdatePolicy(ctx, caller(ctx), update)
}

func (m mutations) SetPoliciesEnabled(ctx context.Context, input govern.SetPoliciesEnabledInput) (*govern.Result, error) {
	return m.writes.SetPoliciesEnabled(ctx, caller(ctx), input)
}

func (m mutations) RollbackPolicy(ctx context.Context, input govern.RollbackPolicyInput) (*govern.Result, error) {
	return m.writes.RollbackPolicy(ctx, caller(ctx), input)
}

func (queries) SimulatePolicyChange(ctx context.Context, input query.SimulatePolicyChangeInput) (*query.PolicySimulation, error) {
	return session(ctx).Simulate(ctx, input)
}

func (m mutations) DeletePolicy(ctx context.Context, input govern.DeletePolicyInput) (*govern.Deletion, error) {
	return m.writes.DeletePolicy(ctx, caller(ctx), input)
}

func (m mutations) AssociatePolicies(ctx context.Context, input govern.AssociatePoliciesInput) (*govern.Result, error) {
	return m.writes.AssociatePolicies(ctx, caller(ctx), input)
}

// PolicyPayload returns the resolvers of that type.
func (Root) PolicyPayload() graph.PolicyPayloadResolver { return payloads{} }

// PoliciesPayload returns the resolvers of that type.
func (Root) PoliciesPayload() graph.PoliciesPayloadResolver { return payloads{} }

func (p payloads) Policy(ctx context.Context, result *govern.Result) (*query.Policy, error) {
	policies, err := p.Policies(ctx, result)
	if len(policies) == 0 {
		return nil, err
	}
	return policies[0], nil
}

func (payloads) Policies(ctx context.Context, result *govern.Result) ([]*query.Policy, error) {
	return session(ctx).PoliciesByID(ctx, result.Metalake, result.IDs)
}
