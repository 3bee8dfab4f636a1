package push

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/source"
)

func (r *run) plan(ctx context.Context, tx pgx.Tx) error {
	readers, err := readReaders(ctx, tx, r.Readers)
	if err != nil {
		return err
	}
	m, err := readMade(ctx, tx, r.Readers, r.mode == Apply)
	if err != nil {
		return err
	}
	database, epoch, err := source.IdentifyPostgres(ctx, tx)
	if err != nil {
		return err
	}
	relations, err := readRelations(ctx, tx)
	if err != nil {
		return err
	}
	r.Warnings = readers.warnings
	wanted, err := r.wantedViews(ctx, cmp.Or(r.Catalog, database), epoch, relations, readers.subjects)
	if err != nil {
		return err
	}

	planner := newPlanner(tx, m, r.care, r.Readers)
	if err := planner.addAll(ctx, wanted, readers.subjects); err != nil {
		return err
	}
	r.Statements = planner.statements(readers.subjects)
	r.Views = len(planner.schemas)
	r.Subjects = len(readers.subjects)
	r.Remade = planner.remade
	r.Updated = planner.updated

	registered := map[uint32]bool{}
	for _, g := range wanted {
		registered[g.OID] = true
		r.report(g, readers.subjects)
	}
	r.WaysRound, err = waysRound(ctx, tx, readers, relations, registered)
	return err
}

// wantedViews asks the server about every relation, and returns those that are registered.
func (r *run) wantedViews(ctx context.Context, catalogName, epoch string, relations []*relation, subjects []subject) ([]*governed, error) {
	if err := r.checkCatalog(ctx, catalogName); err != nil {
		return nil, err
	}
	var named []*relation
	var paths []catalog.Path
	for _, one := range relations {
		path, err := catalog.NewPath(catalog.Table, []string{catalogName, one.Schema, one.Name})
		if err == nil {
			named = append(named, one)
			paths = append(paths, path)
		}
	}
	tables, err := r.ask(ctx, sql.PostgreSQL, paths, subjects)
	if err != nil || len(subjects) == 0 {
		return nil, err
	}
	var wanted []*governed
	var unknown []string
	for i, t := range tables {
		if !t.Registered {
			unknown = append(unknown, named[i].String())
			continue
		}
		g := &governed{relation: named[i], table: t, readers: r.Readers}
		var left []string
		g.columns, left = g.shownColumns(t, epoch)
		for _, column := range left {
			unknown = append(unknown, g.String()+"."+column)
		}
		if why := g.doubt(t, epoch); why != "" {
			t.close(why)
		}
		wanted = append(wanted, g)
	}
	if unknown != nil {
		r.Warnings = append(r.Warnings, "these are left out, as the registry does not know them: "+some(unknown)+syncFirst)
	}
	return wanted, nil
}

// report notes what is closed, and when the table's answers must be asked for again.
func (r *run) report(g *governed, subjects []subject) {
	r.Warnings = append(r.Warnings, g.table.obstacles(subjects)...)
	if g.HasRowSecurity && slices.ContainsFunc(g.table.answers, (*answer).reads) {
		r.Warnings = append(r.Warnings, g.String()+" has row security of its own, which its view applies as to the role that pushes")
	}
	var leased []string
	for i, index := range g.table.answerOf {
		if g.table.answers[index].ReadsClock && g.table.answers[index].reads() {
			leased = append(leased, subjects[i].User)
		}
	}
	if leased != nil && r.lease == 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s is closed for %s unless a push runs with --watch: a condition reads the clock", g.table.path.FullName(), some(leased)))
	}
	for _, a := range g.table.answers {
		r.leased = r.leased || a.ReadsClock
		if !a.ValidUntil.IsZero() && (r.due.IsZero() || a.ValidUntil.Before(r.due)) {
			r.due = a.ValidUntil
		}
	}
}
