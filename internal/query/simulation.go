package query

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A PolicySimulation compares a revision with the same revision after a change to one policy.
type PolicySimulation struct {
	policy        catalog.ID
	before, after *lake
	focus         *focus
	carriers      []record.Prefix[catalog.ID]
	subjects      []subjectPair
}

// A subjectPair asks about one subject, before and after.
type subjectPair struct{ before, after *inquiry }

// A SimulatedEffect is how a change affects an object.
type SimulatedEffect string

// A SimulatedObject is one that a change affects.
type SimulatedObject struct {
	Object *Object
	Effect SimulatedEffect
}

// A SimulatedObjectConnection is a page of affected objects.
type SimulatedObjectConnection = Page[*SimulatedObject]

// A SimulatedObjectEdge is one of a page of affected objects.
type SimulatedObjectEdge = Edge[*SimulatedObject]

// Simulate prepares the comparison. It stores nothing.
func (s *Session) Simulate(ctx context.Context, in SimulatePolicyChangeInput) (*PolicySimulation, error) {
	given, err := enforce.NewContext(in.Context)
	if len(in.Subjects) > catalog.MaxSimulatedSubjects {
		err = catalog.Errorf(catalog.LimitExceeded, "%d subjects in one simulation; the limit is %d", len(in.Subjects), catalog.MaxSimulatedSubjects)
	}
	if err := cmp.Or(catalog.CheckName("policy", in.Name), err); err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil {
		return nil, err
	}
	supposed, err := l.suppose(ctx, in)
	if supposed == nil || err != nil {
		return nil, err
	}
	simulation := &PolicySimulation{policy: supposed.after.ID, before: l, after: &lake{service: l.service, view: l.view.Supposing(supposed.records), subject: l.subject}}
	carriers, err := l.view.Carriers(ctx, simulation.policy)
	if err != nil {
		return nil, err
	}
	supposed.indexes = append(carriers, supposed.indexes...)
	simulation.carriers = supposed.indexes
	if simulation.focus, err = supposed.focus(ctx); err != nil {
		return nil, err
	}
	setting := enforce.Request{Context: given, Now: s.service.Now(), Dialect: in.Dialect}
	for _, subject := range in.Subjects {
		if err := simulation.addSubject(ctx, subject, setting); err != nil {
			return nil, err
		}
	}
	return simulation, nil
}

func (s *PolicySimulation) addSubject(ctx context.Context, subject *AccessSubjectInput, setting enforce.Request) error {
	l := s.before
	if r := l.subject.OnMetalake(); !r.May(authz.Inspect) {
		return r.Refusal(authz.Inspect, "this metalake")
	}
	asked, err := subject.identity()
	if err != nil {
		return err
	}
	about, err := rights.Of(ctx, l.view, l.service.Authorizer, &catalog.Caller{Identity: asked})
	if err != nil {
		return err
	}
	before, err := l.inquiry(about, asked.Attributes, setting, true)
	if err != nil {
		return err
	}
	after := *before
	after.lake = s.after
	s.subjects = append(s.subjects, subjectPair{before, &after})
	return nil
}

func (s *PolicySimulation) tree(types ...catalog.ObjectType) *tree {
	return &tree{lake: s.before, types: types, deep: true, focus: s.focus}
}

// Affected lists the objects that gain or lose the policy, or on which it changes.
func (s *PolicySimulation) Affected(ctx context.Context, first int, after *string) (*SimulatedObjectConnection, error) {
	t := s.tree(catalog.CarrierTypes()...)
	position := func(affected *SimulatedObject) string { return t.position(affected.Object) }
	return listing[*SimulatedObject]{"affected", position, func(ctx context.Context, after string, expected int, visit visitor[*SimulatedObject]) error {
		return t.walk(ctx, after, expected, func(nodes []*catalog.Node) (bool, error) {
			objects, err := t.admit(ctx, nodes)
			if err != nil {
				return false, err
			}
			affected, err := s.effects(ctx, together(present(objects)))
			return err == nil && visitAll(affected, visit), err
		})
	}}.page(ctx, first, after)
}

// AffectedColumnCount counts the affected columns that carry one of the policy's tags, or gives up and returns nil.
func (s *PolicySimulation) AffectedColumnCount(ctx context.Context) (*int, error) {
	ids, err := loaders.ScanAll(ctx, s.before.view, catalog.MaxCounted+1, s.carriers...)
	if err != nil || len(ids) > catalog.MaxCounted {
		return nil, err
	}
	slices.Sort(ids)
	count := 0
	for some := range slices.Chunk(slices.Compact(ids), catalog.MaxBatch) {
		nodes, err := s.before.view.Nodes(ctx, some)
		if err != nil {
			return nil, err
		}
		nodes = slices.DeleteFunc(nodes, func(node *catalog.Node) bool { return node == nil || node.Type != catalog.Column })
		affected, err := s.effects(ctx, present(loaders.Each(nodes, s.before.object)))
		if err != nil {
			return nil, err
		}
		count += len(present(affected))
	}
	return &count, nil
}

// effects returns an item for each object, nil for one that is not affected.
func (s *PolicySimulation) effects(ctx context.Context, objects []*Object) ([]*SimulatedObject, error) {
	paths := loaders.Each(objects, func(o *Object) catalog.Path { return o.node.Path() })
	before, err := s.reaching(ctx, s.before, paths)
	if err != nil {
		return nil, err
	}
	after, err := s.reaching(ctx, s.after, paths)
	affected := make([]*SimulatedObject, len(after))
	for i := range after {
		switch was, is := before[i], after[i]; {
		case was == nil && is == nil:
		case was == nil:
			affected[i] = &SimulatedObject{objects[i], "GAINS"}
		case is == nil:
			affected[i] = &SimulatedObject{objects[i], "LOSES"}
		case was.Priority != is.Priority || !reflect.DeepEqual(was.Content, is.Content):
			affected[i] = &SimulatedObject{objects[i], "CHANGES"}
		}
	}
	return affected, err
}

// reaching returns the policy for each path that it reaches enabled, and nil for the others.
func (s *PolicySimulation) reaching(ctx context.Context, l *lake, paths []catalog.Path) ([]*catalog.Policy, error) {
	nodes, err := l.view.Resolve(ctx, paths)
	if err != nil {
		return nil, err
	}
	scope, err := l.view.Scope(ctx, nodes...)
	if err != nil {
		return nil, err
	}
	return loaders.Each(nodes, func(node *catalog.Node) *catalog.Policy {
		if slices.ContainsFunc(scope.Effective(node), func(e catalog.EffectivePolicy) bool { return e.Policy.ID == s.policy && e.Policy.Enabled }) {
			return scope.Policies[s.policy]
		}
		return nil
	}), nil
}
