package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/accesslog"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A request is one operation on one object.
type request struct {
	operation   authz.Action
	path        catalog.Path
	columns     []string      // nil if none are named
	destination *catalog.Path // of a rename, if it is known
	Unsaid
}

func newRequest(operation authz.Action, object catalog.Ref, columns []string) (request, error) {
	path, err := object.Path()
	switch {
	case err != nil:
	case len(columns) > catalog.MaxColumns:
		err = catalog.Errorf(catalog.LimitExceeded, "%d columns are more than the limit of %d for one table", len(columns), catalog.MaxColumns)
	case len(columns) > 0 && !path.Type.HasColumns():
		err = catalog.Errorf(catalog.BadInput, "%s has no columns; only a table or a view does", path)
	}
	return request{operation: operation, path: path, columns: columns}, cmp.Or(err, catalog.CheckNames("column", columns))
}

// A Verdict is the answer to a request, as the caller may see it.
type Verdict struct {
	request
	inquiry  *inquiry
	node     *catalog.Node
	shown    bool   // the caller may know what the name led to
	refusal  string // why privileges deny it
	scope    *catalog.Scope
	question enforce.Request
	decision *enforce.Decision
}

// decide answers the requests, in a number of commands that does not depend on how many they
// are. It returns nil if the caller can see neither the metalake nor any of the objects.
func (q *inquiry) decide(ctx context.Context, requests []request) ([]*Verdict, error) {
	view := q.lake.view
	nodes, err := view.Resolve(ctx, loaders.Each(requests, func(r request) catalog.Path { return r.path }))
	if err != nil {
		return nil, err
	}
	verdicts, permitted, known := make([]*Verdict, len(requests)), []*Verdict{}, q.lake.metalake() != nil
	for i, node := range nodes {
		v := &Verdict{request: requests[i], inquiry: q, node: node, shown: q.insider || q.lake.subject.OnObject(node).Visible()}
		if err := v.checkPrivileges(ctx); err != nil {
			return nil, err
		}
		if verdicts[i], known = v, known || v.shown; v.refusal == "" {
			permitted = append(permitted, v)
		}
	}
	if !known {
		return nil, nil
	}
	scope, err := q.prepare(ctx, permitted)
	for i := 0; err == nil && i < len(permitted); i++ {
		permitted[i].scope, permitted[i].decision, err = scope, enforce.Evaluate(scope, &permitted[i].question), ctx.Err()
	}
	return verdicts, err
}

// named returns the object as registered if the caller may know that, and otherwise as they wrote it.
func (v *Verdict) named() catalog.Path {
	if v.shown {
		return v.node.Path()
	}
	return v.path
}

// prepare gives each verdict its question, and loads the scope for them all.
func (q *inquiry) prepare(ctx context.Context, verdicts []*Verdict) (*catalog.Scope, error) {
	var tables []*Verdict
	var nodes []*catalog.Node
	for _, v := range verdicts {
		if v.node.Type == catalog.Column {
			v.columns = []string{v.node.Name}
		}
		object := v.node.Judged()
		v.question = q.Request
		v.question.Operation = v.operation
		v.question.Object = object
		if v.operation == authz.Describe {
			continue
		}
		if nodes = append(nodes, object); object.Type.HasColumns() && object.Registered() {
			tables = append(tables, v)
		} else {
			v.chooseColumns(nil)
		}
	}
	lists, err := q.lake.view.Columns(ctx, loaders.Each(tables, func(v *Verdict) catalog.ID { return v.question.Object.ID() }))
	if err != nil {
		return nil, err
	}
	for i, v := range tables {
		v.chooseColumns(lists[i])
		for _, column := range lists[i].All() {
			if len(column.Tags) > 0 {
				nodes = append(nodes, v.question.Object.ColumnChild(column))
			}
		}
	}
	return q.lake.view.Scope(ctx, nodes...)
}

// chooseColumns sets the columns that the operation touches: those named, each once, or else all.
func (v *Verdict) chooseColumns(registered *catalog.Columns) {
	v.question.Registered = registered.All()
	if v.columns != nil {
		v.question.Columns = v.namedColumns(registered.ByName())
	}
	if v.WholeTable || v.columns == nil && (v.operation == authz.Read || v.AnyColumn) && len(registered.All()) > 0 {
		v.question.Columns = withRegistered(v.question.Columns, registered.All())
	}
}

func (v *Verdict) namedColumns(known map[string]*catalog.ColumnDef) []*catalog.ColumnDef {
	columns, seen := make([]*catalog.ColumnDef, 0, len(v.columns)), map[string]bool{}
	for i, name := range v.columns {
		column := cmp.Or(known[catalog.Fold(name)], &catalog.ColumnDef{Name: name})
		if v.Types != nil {
			column = new(*column)
			column.DataType = &v.Types[i]
		}
		if !seen[column.Name] {
			seen[column.Name], columns = true, append(columns, column)
		}
	}
	return columns
}

// record stores the entries that the verdicts' policies ask for. No answer may leave before it has.
func (q *inquiry) record(ctx context.Context, verdicts []*Verdict) error {
	var entries []accesslog.Entry
	for _, v := range verdicts {
		q.lake.service.count(v)
		if d := v.decision; len(d.Logged) > 0 && !q.silent {
			entry := accesslog.Entry{
				Time: q.Now, User: q.about.Name, AskedBy: q.lake.subject.Name, Operation: v.operation, Object: v.node.Path().FullName(),
				Allowed: v.Allowed(), Violated: len(d.Violations) > 0, Alert: d.Alert, Revision: q.lake.view.Revision,
				Policies: loaders.Each(d.Logged, func(policy *catalog.Policy) string { return policy.Name }),
			}
			if entry.Violated {
				entry.Detail = new(strings.Join(d.Violations, "; "))
			}
			entries = append(entries, entry)
		}
	}
	if entries == nil {
		return nil
	}
	return q.lake.service.Audit.Record(ctx, q.lake.subject.Metalake, entries)
}

func (s *Service) count(v *Verdict) {
	switch {
	case !v.Allowed():
		s.Denied.Add(1)
	case v.decision.Restricted():
		s.Restricted.Add(1)
	default:
		s.Allowed.Add(1)
	}
}

// Allowed reports whether privileges and policies both allow the operation.
func (v *Verdict) Allowed() bool { return v.refusal == "" && v.decision.Denial == nil }

// denial says why the operation is not allowed, and is nil if it is.
func (v *Verdict) denial() *string {
	switch {
	case v.Allowed():
		return nil
	case v.refusal != "":
		return &v.refusal
	}
	return new(fmt.Sprintf("%s may not %s %s: %s", v.inquiry.about.Name, rights.Verb(v.operation), v.named(), v.decision.Denial.Explain(v.inquiry.lake.subject.Reads)))
}

// An EvaluationStep says what became of a policy that the caller may read.
type EvaluationStep struct {
	Policy    *Policy
	Column    *string
	MatchType *enforce.MatchType
	Outcome   enforce.Outcome
	Detail    string
}

// Trace returns the steps of the evaluation.
func (v *Verdict) Trace() []*EvaluationStep {
	return slices.DeleteFunc(loaders.Each(v.trace(), func(step enforce.Step) *EvaluationStep {
		return &EvaluationStep{v.inquiry.lake.policy(step.Policy), step.Column, step.MatchType, step.Outcome, step.Detail}
	}), func(step *EvaluationStep) bool { return step.Policy == nil })
}

func (v *Verdict) trace() []enforce.Step {
	if !v.shown {
		return nil
	}
	return v.decision.Trace()
}
