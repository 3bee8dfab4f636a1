package gravitino

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/document"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func listPolicies(ctx context.Context, r *request) (*answer, error) {
	found, err := everyPage(func(first int, after *string) (*query.PolicyConnection, error) {
		return r.session.Policies(ctx, r.metalake, &query.PolicyFilter{Types: knownTypes}, first, after)
	})
	if err == nil && len(found) == 0 {
		err = r.checkMetalake(ctx)
	}
	if err != nil {
		return nil, err
	}
	return listOf(each(found, policyOf), r.wantsDetails()), nil
}

func getPolicy(ctx context.Context, r *request) (*answer, error) {
	found, err := r.policy(ctx)
	if err != nil {
		return nil, err
	}
	return &answer{Policy: policyOf(found)}, nil
}

func listObjects(ctx context.Context, r *request) (*answer, error) {
	found, err := r.policy(ctx)
	if err != nil {
		return nil, err
	}
	objects, err := everyObject(func(first int, after *string) (*query.MetadataObjectConnection, error) {
		return found.AttachedObjects(ctx, nil, first, after)
	})
	if err != nil {
		return nil, err
	}
	return &answer{Objects: each(objects, objectOf)}, nil
}

func createPolicy(ctx context.Context, r *request) (*answer, error) {
	definition, err := decode(r.Body, func(body *document.Value) (catalog.Definition, []document.Remark) {
		definition, _, problems := foreign.GravitinoDefinition(body) // the answer has no place for a warning
		return definition, problems
	})
	if err != nil {
		return nil, err
	}
	r.name = definition.Name
	result, err := r.Writes.CreatePolicy(ctx, r.Caller, govern.CreatePolicyInput{Request: r.change(), Definition: definition})
	if err != nil {
		return nil, r.explain(ctx, noPolicy, err)
	}
	return r.written(ctx, result)
}

func alterPolicy(ctx context.Context, r *request) (*answer, error) {
	update, err := decode(r.Body, foreign.GravitinoUpdates)
	if err != nil {
		return nil, err
	}
	result, err := r.Writes.UpdatePolicy(ctx, r.Caller, govern.PolicyUpdate{
		Request: r.change(), Name: r.name, NewName: update.NewName, Comment: update.Comment, Content: update.Content,
	})
	if err != nil {
		return nil, r.explain(ctx, noPolicy, err)
	}
	return r.written(ctx, result)
}

func enablePolicy(ctx context.Context, r *request) (*answer, error) {
	enable, err := decode(r.Body, foreign.GravitinoEnable)
	if err != nil {
		return nil, err
	}
	_, err = r.Writes.SetPoliciesEnabled(ctx, r.Caller, govern.SetPoliciesEnabledInput{
		Request: r.change(),
		Names:   []string{r.name},
		Enabled: enable,
	})
	return &answer{}, r.explain(ctx, noPolicy, err)
}

func deletePolicy(ctx context.Context, r *request) (*answer, error) {
	_, err := r.Writes.DeletePolicy(ctx, r.Caller, govern.DeletePolicyInput{Request: r.change(), Name: r.name})
	if catalog.CodeOf(err) == catalog.NotFound {
		return &answer{Dropped: new(false)}, r.checkMetalake(ctx)
	}
	return &answer{Dropped: new(true)}, err
}

// policy returns the one that the path names.
func (r *request) policy(ctx context.Context) (*query.Policy, error) {
	found, err := r.session.Policy(ctx, r.metalake, r.name)
	if err == nil && (found == nil || !slices.Contains(knownTypes, found.PolicyType())) {
		return nil, r.explain(ctx, noPolicy, missing("policy", r.name))
	}
	return found, err
}

// written answers with the policy that a mutation was about, which it finds by id, as names can change.
func (r *request) written(ctx context.Context, result *govern.Result) (*answer, error) {
	found, err := r.session.PoliciesByID(ctx, r.metalake, result.IDs)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		return nil, noPolicy.errorf("policy %q was saved, but has since been deleted or hidden from you", r.name)
	}
	return &answer{Policy: policyOf(found[0])}, nil
}
