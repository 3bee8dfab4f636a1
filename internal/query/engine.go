package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

// An Engine asks about one of its users. Its answers come from the same code as those of AccessDecisions and DataAccess.
type Engine struct{ inquiry *inquiry }

// An EngineRequest is one operation on one object, as an engine names it.
type EngineRequest struct {
	Operation   authz.Action
	Path        catalog.Path
	Destination *catalog.Path // of a rename
	Columns     []string      // that are touched; nil for all
	Unsaid
}

// Unsaid is what an engine's protocol adds to a request, or cannot say.
type Unsaid struct {
	FlatSchema bool     // the schema is one part, as in SQL, and may stand for nested levels
	Types      []string // of Columns, as the engine has them; they win over the registered ones
	WholeTable bool     // any column may be read: those named, and all that are registered
	AnyColumn  bool     // any of the table's columns may be renamed or dropped
	AnyName    bool     // the last part of Destination, or else of Path, is a stand-in
	Besides    bool     // it comes on top of another request: only policies decide
	Silent     bool     // it leaves the access log alone
}

// Engine opens an engine's questions about a user. It needs EVALUATE_ACCESS, which nobody has in a metalake that is missing.
func (s *Session) Engine(ctx context.Context, metalake string, user AccessSubjectInput, given catalog.JSON) (*Engine, error) {
	q, err := s.inquire(ctx, Inquiry{metalake, &user, given}, sql.Trino, false)
	if q == nil && err == nil {
		err = catalog.Errorf(catalog.Forbidden, "metalake %q does not exist, or you lack EVALUATE_ACCESS in it", metalake)
	}
	if err != nil {
		return nil, err
	}
	return &Engine{q}, nil
}

// User returns the user's name.
func (e *Engine) User() string { return e.inquiry.about.Name }

// Administers reports whether the user has GOVERN on the metalake.
func (e *Engine) Administers() bool { return e.inquiry.about.OnMetalake().May(authz.Govern) }

// Decide answers each request, in a number of commands that does not depend on how many they are.
func (e *Engine) Decide(ctx context.Context, asked []EngineRequest) ([]*Verdict, error) {
	requests := make([]request, len(asked))
	var flat []*catalog.Path
	for i, one := range asked {
		r := &requests[i]
		var err error
		if *r, err = newRequest(one.Operation, one.Path.Ref(), one.Columns); err != nil {
			return nil, err
		}
		if r.Unsaid = one.Unsaid; one.Destination != nil {
			r.destination = new(*one.Destination)
		}
		if one.FlatSchema {
			flat = append(flat, &r.path, r.destination)
		}
	}
	if err := e.inquiry.lake.splitSchemas(ctx, flat); err != nil {
		return nil, err
	}
	verdicts, err := e.inquiry.decide(ctx, requests)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		v.keepRegisteredMasks()
	}
	return verdicts, e.inquiry.record(ctx, slices.DeleteFunc(slices.Clone(verdicts), func(v *Verdict) bool { return v.Silent }))
}

// Registered reports whether the object is.
func (v *Verdict) Registered() bool { return v.node.Registered() }

// FollowsFromWholeTable reports whether an engine that asks for filters and masks without saying which columns it reads
// gets this read's. The registered columns are all that the two requests are sure to share, so the whole is taken to be those.
// Trino also drops the mask of a column that it may not read alone, so each of those reads must follow too.
func (v *Verdict) FollowsFromWholeTable() bool {
	whole := v.decideOn(withRegistered(nil, v.question.Registered))
	if !unlimited(whole) || !v.decision.OnColumnNames {
		return unlimited(whole)
	}
	masks := make(map[string]string, len(whole.Masks))
	for _, mask := range whole.Masks {
		masks[mask.Column] = mask.Expression
	}
	follows := func(part *enforce.Decision) bool {
		return unlimited(part) && (part.RowFilter == "" || part.RowFilter == whole.RowFilter) &&
			!slices.ContainsFunc(part.Masks, func(mask enforce.Mask) bool { return masks[mask.Column] != mask.Expression })
	}
	return follows(v.decision) && !slices.ContainsFunc(v.question.Columns, func(column *catalog.ColumnDef) bool {
		return masks[column.Name] != "" && !follows(v.decideOn([]*catalog.ColumnDef{column}))
	})
}

func unlimited(d *enforce.Decision) bool { return d.Denial == nil && d.MaxRows == nil }

// keepRegisteredMasks stops a column that only the engine knows from lifting a mask that FollowsFromWholeTable counts on.
func (v *Verdict) keepRegisteredMasks() {
	known := len(v.question.Registered)
	if !v.WholeTable || !v.Allowed() || !v.decision.OnColumnNames || known == 0 || known == len(v.question.Columns) {
		return
	}
	kept := v.decideOn(v.question.Columns[:known]).Masks
	v.decision.Masks = append(slices.DeleteFunc(v.decision.Masks, func(mask enforce.Mask) bool {
		return slices.ContainsFunc(kept, func(other enforce.Mask) bool { return other.Column == mask.Column })
	}), kept...)
}

func (v *Verdict) decideOn(columns []*catalog.ColumnDef) *enforce.Decision {
	question := v.question
	question.Columns = columns
	return enforce.Evaluate(v.scope, &question)
}

// withRegistered returns the registered columns, each replaced by the named one that stands for it, and then the other named ones.
func withRegistered(named, registered []*catalog.ColumnDef) []*catalog.ColumnDef {
	if len(named) == 0 && len(registered) > 0 {
		return registered
	}
	all, position := append([]*catalog.ColumnDef{}, registered...), make(map[string]int, len(registered))
	for i, column := range registered {
		position[column.Name] = i
	}
	for _, column := range named {
		if i, isRegistered := position[column.Name]; isRegistered {
			all[i] = column
		} else {
			all = append(all, column)
		}
	}
	return all
}
