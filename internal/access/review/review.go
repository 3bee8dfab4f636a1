// Package review lists who may read which tables, and on what terms.
//
// It decides nothing itself. The rule table says whom privileges let in (readers.go), and the evaluator gives
// the terms (terms.go), once for each class of people who look alike to a table's policies. Last, pairs.go
// looks for two groups that together read what neither does alone.
package review

import (
	"context"
	"maps"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A Question is what a review asks of each table.
type Question struct {
	Columns  []string // nil for all
	Unmasked bool     // only those who read all of those raw
}

// A Review goes through tables for the people of a roster. It is for one goroutine of one request.
type Review struct {
	Question
	resolver rights.Resolver
	view     *loaders.View
	roster   *Roster
	sorter   *access.Sorter

	grantsOn   map[catalog.ID][]catalog.Grant
	inheritors map[inheritorsKey][]int
}

// A Row is one principal who may read one table.
type Row struct {
	Principal catalog.Principal
	Table     *catalog.Node
	*Terms

	subject *access.Subject
	grants  []catalog.Grant // on the table and above it, that allow something which reading needs
}

// Roles returns those of the principal's roles that help to let them in.
func (r *Row) Roles() []*catalog.Role {
	return slices.DeleteFunc(slices.Clone(r.subject.Roles), func(role *catalog.Role) bool {
		return !slices.ContainsFunc(r.grants, func(grant catalog.Grant) bool { return grant.Role == role.ID })
	})
}

// New returns a review at the resolver's revision and time.
func New(resolver rights.Resolver, roster *Roster, question Question) *Review {
	return &Review{
		Question:   question,
		resolver:   resolver,
		view:       resolver.View,
		roster:     roster,
		sorter:     access.NewSorter(resolver.View, roster.subjects, roster.name),
		grantsOn:   map[catalog.ID][]catalog.Grant{},
		inheritors: map[inheritorsKey][]int{},
	}
}

// Visit gives the rows of some tables in order, until visit returns false. In each
// table it starts after a principal, which is the zero value for all of them.
func (r *Review) Visit(ctx context.Context, tables []*catalog.Node, after catalog.Principal, visit func(*Row) bool) (more bool, err error) {
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	if err := r.loadGrants(scratch, tables); err != nil {
		return false, err
	}
	requests := loaders.Each(tables, func(table *catalog.Node) access.Request {
		return access.Request{
			Operation: authz.Read, Path: table.Path(), Columns: r.Columns, Now: r.resolver.Now, Dialect: sql.PostgreSQL, PoliciesOnly: true,
		}
	})
	// This reads the tables' columns and policies in one batch, for which any subject will do.
	anyone, err := access.NewSubject(r.roster.Rights(scratch, r.view, 0), nil)
	if err != nil {
		return false, err
	}
	loaded, err := access.Decide(scratch, r.view, anyone, requests)
	if err != nil {
		return false, err
	}
	first, found := slices.BinarySearchFunc(r.roster.Principals, after, Compare)
	if found {
		first++
	}
	for _, table := range loaded {
		more, err := r.visitTable(ctx, table, first, visit)
		if !more || err != nil {
			return false, err
		}
	}
	return true, r.view.Err()
}

func (r *Review) visitTable(ctx context.Context, loaded *access.Decision, first int, visit func(*Row) bool) (more bool, err error) {
	classes, err := r.sorter.Sort(ctx, loaded)
	if err != nil {
		return false, err
	}
	readers, err := r.readersOf(ctx, loaded.Object)
	if err != nil {
		return false, err
	}
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	t := &tableReview{Review: r, loaded: loaded, classes: classes, byClass: map[int32]*Terms{}}
	paired := map[int]*Terms{}
	if first < r.roster.groups {
		paired, err = t.pairedGroups(ctx)
		if err != nil {
			return false, err
		}
	}
	people := readers
	if len(paired) > 0 {
		people = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(readers), maps.Keys(paired)))))
	}
	grants := r.grantsToRead(loaded.Object)
	start, _ := slices.BinarySearch(people, first)
	for _, person := range people[start:] {
		terms := paired[person]
		if terms == nil {
			terms, err = t.termsOf(ctx, person)
		}
		if err != nil {
			return false, err
		}
		if terms == nil {
			continue
		}
		if !visit(&Row{Principal: r.roster.Principals[person], Table: loaded.Object, Terms: terms, subject: r.roster.subjects[person], grants: grants}) {
			return false, r.view.Err()
		}
	}
	return true, ctx.Err()
}
