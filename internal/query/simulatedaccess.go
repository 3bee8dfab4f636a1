package query

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// A SimulatedAccess is what one user gets of one table, before and after a change.
type SimulatedAccess struct {
	User          string
	Before, After *DataAccess

	table   *Object
	subject int
}

// A SimulatedAccessConnection is a page of changes of access.
type SimulatedAccessConnection = Page[*SimulatedAccess]

// A SimulatedAccessEdge is one of a page of changes of access.
type SimulatedAccessEdge = Edge[*SimulatedAccess]

// AccessChanges lists each table, with each subject whose rows or columns of it change.
func (s *PolicySimulation) AccessChanges(ctx context.Context, first int, after *string) (*SimulatedAccessConnection, error) {
	const name = "access changes"
	if s.subjects == nil {
		return emptyListing[*SimulatedAccess](name).page(ctx, first, after)
	}
	t := s.tree(catalog.Table, catalog.View)
	position := func(a *SimulatedAccess) string {
		return fmt.Sprint(a.subject, " ", a.table.ID(), " ", t.position(a.table))
	}
	walk := func(ctx context.Context, after string, expected int, visit visitor[*SimulatedAccess]) error {
		kept, forget := memory.Scratch(ctx)
		compare := func(nodes []*catalog.Node, skipped int) (bool, error) {
			tables, err := t.admit(ctx, nodes)
			for some := range slices.Chunk(present(tables), tablesAtOnce) {
				changes, err := s.compare(kept, some)
				if err != nil || !visitAll(changes[min(skipped, len(changes)):], visit) {
					return false, err
				}
				// A page keeps its items, and a count does not.
				if expected > catalog.MaxPageSize+1 {
					forget()
				}
			}
			if err != nil {
				return false, err
			}
			return true, nil
		}
		if after != "" {
			// A page may have ended among the subjects of one table.
			parts := strings.SplitN(after, " ", 3)
			subject, err := strconv.ParseUint(parts[0], 10, 16)
			if err != nil || len(parts) < 3 || catalog.CheckName("", parts[1]) != nil {
				return errBadCursor
			}
			nodes, err := s.before.view.Nodes(ctx, []catalog.ID{catalog.ID(parts[1])})
			if err != nil {
				return err
			}
			if more, err := compare(nodes, int(subject)+1); !more {
				return err
			}
			after = parts[2]
		}
		return t.walk(ctx, after, expected, func(nodes []*catalog.Node) (bool, error) { return compare(nodes, 0) })
	}
	return listing[*SimulatedAccess]{name: name, position: position, walk: walk}.page(ctx, first, after)
}

// compare returns an item for each table and subject, nil where nothing changes.
func (s *PolicySimulation) compare(ctx context.Context, tables []*Object) ([]*SimulatedAccess, error) {
	requests := loaders.Each(tables, func(table *Object) access.Request {
		return access.Request{Operation: authz.Read, Path: table.node.Path()}
	})
	changes := make([]*SimulatedAccess, len(tables)*len(s.subjects))
	scratch, forget := memory.Scratch(ctx)
	for j, subject := range s.subjects {
		before, err := subject.before.decide(scratch, requests)
		if err != nil {
			return nil, err
		}
		after, err := subject.after.decide(scratch, requests)
		if err != nil {
			return nil, err
		}
		for i := range after {
			if sameTerms(before[i], after[i]) {
				continue
			}
			if err := memory.Charge(ctx, 4*itemBytes+before[i].Terms.Bytes()+after[i].Terms.Bytes()); err != nil {
				return nil, err
			}
			changes[i*len(s.subjects)+j] = &SimulatedAccess{
				User:    subject.before.subject.Name,
				Before:  s.before.dataAccess(before[i]),
				After:   s.after.dataAccess(after[i]),
				table:   tables[i],
				subject: j,
			}
		}
		forget()
	}
	return changes, nil
}

func sameTerms(a, b *access.Decision) bool {
	sameRows := a.Terms.RowFilter == b.Terms.RowFilter && reflect.DeepEqual(a.Terms.MaxRows, b.Terms.MaxRows)
	return a.Allowed() == b.Allowed() && sameRows && sameMasks(a.Terms, b.Terms)
}

// sameMasks stops at the first difference, so a change to a wide table costs no more than one to a narrow one.
func sameMasks(a, b *enforce.Decision) bool {
	next, stop := iter.Pull(b.Masks())
	defer stop()
	for mask := range a.Masks() {
		other, exists := next()
		if !exists || mask.Column != other.Column || mask.Expression != other.Expression {
			return false
		}
	}
	_, more := next()
	return !more
}
