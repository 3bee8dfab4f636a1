package query

import (
	"context"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A PolicySimulation compares a revision with a draft of it, in which the real mutations have changed one policy.
type PolicySimulation struct {
	policy        catalog.ID
	before, after *lake
	focus         *focus
	carriers      []record.Prefix[catalog.ID]
	subjects      []subjectPair
}

// A subjectPair asks about one subject, before and after.
type subjectPair struct{ before, after *decider }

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

// Simulate prepares the comparison, and stores nothing. It returns nil if the caller may neither read the policy nor create one.
func (s *Session) Simulate(ctx context.Context, in SimulatePolicyChangeInput) (*PolicySimulation, error) {
	if err := catalog.CheckName("policy", in.Name); err != nil {
		return nil, err
	}
	if len(in.Subjects) > catalog.MaxSimulatedSubjects {
		return nil, catalog.Errorf(catalog.LimitExceeded,
			"%d subjects in one simulation; the limit is %d", len(in.Subjects), catalog.MaxSimulatedSubjects)
	}
	given, err := enforce.NewContext(in.Context)
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil {
		return nil, err
	}
	stored, err := loaders.Named(ctx, l.view, record.Policies, in.Name)
	if err != nil {
		return nil, err
	}
	if l.policy(stored) == nil {
		if !l.subject.OnNew(authz.Policy).May(authz.Create) {
			return nil, nil
		}
		stored = nil
	}

	draft := l.view.Draft()
	change := &simulatedChange{
		SimulatePolicyChangeInput: in,
		draft:                     draft,
		writes:                    govern.Simulating(draft, l.subject, s.service.Now),
		caller:                    s.Caller,
		request:                   govern.Request{Metalake: in.Metalake},
	}
	if err := change.run(ctx, stored); err != nil {
		return nil, err
	}

	simulation := &PolicySimulation{
		policy: change.policy,
		before: l,
		after:  &lake{service: l.service, view: draft.View, subject: l.subject, now: l.now},
	}
	if err := simulation.findEntries(ctx, change.attached); err != nil {
		return nil, err
	}
	asking := decider{context: given, now: s.service.Now(), dialect: in.Dialect}
	for _, subject := range in.Subjects {
		if err := simulation.addSubject(ctx, subject, asking); err != nil {
			return nil, err
		}
	}
	return simulation, nil
}

// findEntries finds where the policy can enter the catalog, before or after, so that lists look only there.
func (s *PolicySimulation) findEntries(ctx context.Context, attached []catalog.ID) error {
	isGlobal := false
	for _, l := range []*lake{s.before, s.after} {
		carriers, err := l.view.Carriers(ctx, s.policy)
		if err != nil {
			return err
		}
		s.carriers = append(s.carriers, carriers...)
		global, err := l.view.Global(ctx)
		if err != nil {
			return err
		}
		isGlobal = isGlobal || slices.Contains(global, s.policy)
	}
	slices.Sort(s.carriers)
	s.carriers = slices.Compact(s.carriers)
	if isGlobal {
		return nil
	}
	var err error
	s.focus, err = s.before.focusOn(ctx, s.carriers, attached...)
	return err
}

func (s *PolicySimulation) addSubject(ctx context.Context, in *AccessSubjectInput, asking decider) error {
	onMetalake := s.before.subject.OnMetalake()
	if !onMetalake.May(authz.Inspect) {
		return onMetalake.Refusal(authz.Inspect, "this metalake")
	}
	asserted, err := in.identity()
	if err != nil {
		return err
	}
	asking.subject, err = s.before.otherSubject(ctx, asserted)
	if err != nil {
		return err
	}
	before, after := asking, asking
	before.lake = s.before
	after.lake = s.after
	s.subjects = append(s.subjects, subjectPair{&before, &after})
	return nil
}

func (s *PolicySimulation) tree(types ...catalog.ObjectType) *tree {
	return &tree{lake: s.before, types: types, deep: true, focus: s.focus}
}

// Affected lists the objects that gain or lose the policy, or on which it changes.
func (s *PolicySimulation) Affected(ctx context.Context, first int, after *string) (*SimulatedObjectConnection, error) {
	t := s.tree(catalog.CarrierTypes()...)
	position := func(affected *SimulatedObject) string { return t.position(affected.Object) }
	walk := func(ctx context.Context, after string, expected int, visit visitor[*SimulatedObject]) error {
		return t.walk(ctx, after, expected, func(nodes []*catalog.Node) (bool, error) {
			objects, err := t.admit(ctx, nodes)
			if err != nil {
				return false, err
			}
			affected, err := s.effects(ctx, s.before.shareScopeLoader(present(objects)))
			if err != nil {
				return false, err
			}
			return visitAll(affected, visit), nil
		})
	}
	return listing[*SimulatedObject]{name: "affected", position: position, walk: walk}.page(ctx, first, after)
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
	if err != nil {
		return nil, err
	}
	affected := make([]*SimulatedObject, len(after))
	for i := range after {
		was, is := before[i], after[i]
		if was == nil && is == nil {
			continue
		}
		switch {
		case was == nil:
			affected[i] = &SimulatedObject{objects[i], "GAINS"}
		case is == nil:
			affected[i] = &SimulatedObject{objects[i], "LOSES"}
		case was.Priority != is.Priority || !reflect.DeepEqual(was.Content, is.Content):
			affected[i] = &SimulatedObject{objects[i], "CHANGES"}
		}
	}
	return affected, nil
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
		isEnabledPolicy := func(e catalog.EffectivePolicy) bool { return e.Policy.ID == s.policy && e.Policy.Enabled }
		if slices.ContainsFunc(scope.Effective(node), isEnabledPolicy) {
			return scope.Policies[s.policy]
		}
		return nil
	}), nil
}
