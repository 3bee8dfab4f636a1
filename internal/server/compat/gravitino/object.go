package gravitino

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/foreign"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/query"
)

func listEffective(ctx context.Context, r *request) (*answer, error) {
	reaching, err := r.effective(ctx)
	if err != nil {
		return nil, err
	}
	return listOf(reaching, r.wantsDetails()), nil
}

func getEffective(ctx context.Context, r *request) (*answer, error) {
	reaching, err := r.effective(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(reaching, func(p *policy) bool { return catalog.Fold(p.Name) == catalog.Fold(r.name) })
	if i < 0 {
		return nil, noPolicy.errorf("policy %.300q does not reach this object, or you may not see it", r.name)
	}
	return &answer{Policy: reaching[i]}, nil
}

// associate answers with the names of the policies that are then attached to the object itself.
func associate(ctx context.Context, r *request) (*answer, error) {
	ref, err := r.ref()
	if err != nil {
		return nil, err
	}
	names, err := decode(r.Body, foreign.GravitinoAssociations)
	if err != nil {
		return nil, err
	}
	result, err := r.Writes.AssociatePolicies(ctx, r.Caller, govern.AssociatePoliciesInput{
		Request: r.change(), Object: ref, PoliciesToAdd: names.Add, PoliciesToRemove: names.Remove,
	})
	if err != nil {
		return nil, r.explainAssociation(ctx, ref, noPolicy, err)
	}
	carrier, err := r.session.ObjectByID(ctx, r.metalake, result.IDs[0])
	if err != nil {
		return nil, err
	}
	if carrier == nil {
		return nil, noObject.errorf("the change was saved, but %.300q has since been dropped or hidden from you", ref.FullName)
	}
	direct, err := carrier.EffectivePoliciesWhere(ctx, query.EffectivePolicyFilter{Types: knownTypes, Inherited: new(false)})
	return &answer{Names: each(direct, (*query.EffectivePolicy).Name)}, err
}

// explainAssociation tells a missing object from a missing policy or tag.
func (r *request) explainAssociation(ctx context.Context, ref catalog.Ref, otherwise exception, failure error) error {
	if catalog.CodeOf(failure) != catalog.NotFound {
		return failure
	}
	carrier, err := r.session.Object(ctx, r.metalake, ref)
	switch {
	case err != nil:
		return err
	case carrier == nil || !carrier.Registered():
		return r.explain(ctx, noObject, failure)
	}
	return otherwise.errorf("%v", failure)
}

func (r *request) ref() (catalog.Ref, error) {
	objectType, err := catalog.ParseObjectType(r.Request.PathValue("type"))
	return catalog.Ref{Type: objectType, FullName: r.Request.PathValue("fullName")}, err
}

// object returns the one that the path names, which need not be registered.
func (r *request) object(ctx context.Context) (*query.Object, error) {
	ref, err := r.ref()
	if err != nil {
		return nil, err
	}
	found, err := r.session.Object(ctx, r.metalake, ref)
	if err == nil && found == nil {
		return nil, r.explain(ctx, noObject, missing(ref.Type.Noun(), ref.FullName))
	}
	return found, err
}

// effective returns the policies that reach the object that the path names, nearest first.
func (r *request) effective(ctx context.Context) ([]*policy, error) {
	found, err := r.object(ctx)
	if err != nil {
		return nil, err
	}
	reaching, err := found.EffectivePoliciesWhere(ctx, query.EffectivePolicyFilter{Types: knownTypes})
	return each(reaching, effectivePolicyOf), err
}
