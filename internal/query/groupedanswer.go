package query

import (
	"context"
	"slices"

	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/catalog"
)

func describeGrouped(read *access.GroupedRead) *GroupedTable {
	table := &GroupedTable{
		Type:       read.Object.Type,
		Registered: read.Object.Registered(),
		Columns:    []*GroupedColumn{},
	}
	if table.Registered && read.Object.Object.Origin != nil {
		table.Identity = &read.Object.Object.Origin.Identity
	}
	for _, column := range catalog.Selectable(read.Registered) {
		table.Columns = append(table.Columns, &GroupedColumn{Name: column.Name, Identity: column.Identity, DataType: column.DataType})
	}
	return table
}

func (l *lake) groupedAnswer(ctx context.Context, d *access.Decision) (*GroupedAnswer, error) {
	answer := &GroupedAnswer{Masks: []GroupedMask{}}
	answer.restOn(d)
	unknown := d.CheckKnown()
	switch {
	case unknown != nil:
		answer.Obstacle = new(unknown.Error())
	case d.Behind != nil && d.Behind.Restricted != nil:
		answer.Obstacle = new("it reads " + d.Behind.Restricted.Object.String() + ", which is restricted, and it is not trusted")
	case d.Allowed():
		answer.Allowed = true
		answer.RowFilter = l.dataAccess(d).RowFilter()
		answer.MaxRows = d.Terms.MaxRows
		masks, err := d.Masks(ctx)
		if err != nil {
			return nil, err
		}
		for _, mask := range masks {
			answer.Masks = append(answer.Masks, GroupedMask{Column: mask.Column, MaskType: mask.Type, Expression: mask.Expression})
		}
	}
	return answer, nil
}

// restOn counts what a view reads too.
func (a *GroupedAnswer) restOn(d *access.Decision) {
	basis := d.Terms.Basis
	a.Logged = slices.ContainsFunc(d.Terms.Logged, asksForALog)
	if d.Behind != nil {
		for _, read := range d.Behind.Reads {
			basis.Add(read.Terms.Basis)
			a.Logged = a.Logged || slices.ContainsFunc(read.Terms.Logged, asksForALog)
		}
	}
	a.ReadsClock = basis.Clock
	a.ReadsContext = basis.Context
	if !basis.Until.IsZero() {
		a.ValidUntil = &basis.Until
	}
}

// asksForALog is false for a policy whose violations are logged only because it is being monitored.
func asksForALog(policy *catalog.Policy) bool {
	content := policy.Content.AccessControl
	return content.Has(catalog.LogAction) || content.Has(catalog.AlertAction)
}
