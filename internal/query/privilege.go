package query

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
)

// checkPrivileges refuses what the subject's privileges do not allow, before any policy is evaluated.
func (v *Verdict) checkPrivileges(ctx context.Context) error {
	about, view := v.inquiry.about, v.inquiry.lake.view
	if r := about.OnObject(v.node); !v.Besides && !r.May(v.operation) {
		v.lacks(r, v.operation)
		return nil
	}
	var stopped bool
	var err error
	switch {
	case v.AnyColumn:
		stopped, err = protection.StopsAnyColumn(ctx, view, about, v.node)
	case v.operation == authz.Rename:
		stopped, err = v.checkRename(ctx)
	case v.AnyName:
		stopped, err = protection.StopsAnyName(ctx, view, about, v.node)
	}
	if stopped {
		v.lacks(about.OnProtection(v.node), authz.Lift)
	}
	return err
}

// checkRename refuses a move that privileges do not allow, and otherwise reports whether protection stops the rename.
func (v *Verdict) checkRename(ctx context.Context) (stopped bool, _ error) {
	about, view := v.inquiry.about, v.inquiry.lake.view
	if v.destination == nil {
		return protection.Stops(ctx, view, about, v.node, nil)
	}
	there, err := view.Resolve(ctx, []catalog.Path{*v.destination})
	if err != nil {
		return false, err
	}
	renamed := &catalog.Node{Parent: there[0].Parent, Type: v.node.Type, Name: there[0].Name}
	if moves := !v.path.Beside(*v.destination); moves && !about.OnObject(renamed).May(authz.Create) {
		v.refuse(fmt.Sprintf("%s may not create %s, which a move needs", about.Name, v.destination))
		return false, nil
	}
	if stopped, err := protection.Stops(ctx, view, about, v.node, renamed); stopped || err != nil || !v.AnyName {
		return stopped, err
	}
	return protection.StopsAnyName(ctx, view, about, renamed)
}

func (v *Verdict) lacks(r rights.Rights, action authz.Action) {
	if v.refuse(fmt.Sprintf("%s may not %s %s", v.inquiry.about.Name, rights.Verb(action), v.named())); v.shown {
		v.refusal += "; that needs " + r.Lacking(action)
	}
}

func (v *Verdict) refuse(why string) {
	v.decision, v.refusal = &enforce.Decision{RowFilter: enforce.NoRows}, why
}
