package query

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// GroupedAccessInput asks how each of some users may read each of some tables.
type GroupedAccessInput struct {
	Metalake string
	Tables   []string
	Subjects []AccessSubjectInput
	Dialect  sql.Dialect
}

// GroupedAccess has the answers about many tables, each given once for all the subjects who get it.
type GroupedAccess struct {
	Tables    []*GroupedTable
	Answers   []*GroupedAnswer
	Groupings [][]int

	answerIndex, groupingIndex map[string]int // by content
	futures                    [][]future     // by subject
}

// A GroupedTable is one table, and who gets which answer about it.
type GroupedTable struct {
	Type       catalog.ObjectType
	Registered bool
	Identity   *string
	Columns    []*GroupedColumn
	Grouping   int
}

// A GroupedColumn is a column that a query can name.
type GroupedColumn struct {
	Name, Identity string
	DataType       *string
}

// A GroupedMask is the SQL that stands in for a column.
type GroupedMask struct {
	Column     string
	MaskType   catalog.MaskType
	Expression string
}

// A GroupedAnswer is the terms that some subjects share, and what they rest on.
type GroupedAnswer struct {
	Allowed    bool
	Obstacle   *string
	RowFilter  *string
	Masks      []GroupedMask
	MaxRows    *int
	ValidUntil *time.Time

	ReadsClock, ReadsContext, Logged bool
}

// GroupedAccess answers as DataAccess does for a probe. It is nil for a metalake that is unknown or hidden.
func (s *Session) GroupedAccess(ctx context.Context, in GroupedAccessInput) (*GroupedAccess, error) {
	requests, err := in.requests()
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil || l.metalake() == nil {
		return nil, err
	}
	if err := Require(l.metalake(), authz.Audit); err != nil {
		return nil, err
	}
	subjects, err := l.otherSubjects(ctx, in.Subjects)
	if err != nil {
		return nil, err
	}
	subjects, futures, err := l.withFutures(ctx, in.Subjects, subjects)
	if err != nil {
		return nil, err
	}
	for i := range requests {
		requests[i].Now = l.now
	}
	grouped := &GroupedAccess{
		futures:       futures,
		Tables:        []*GroupedTable{},
		Answers:       []*GroupedAnswer{{Masks: []GroupedMask{}}},
		Groupings:     [][]int{},
		answerIndex:   map[string]int{},
		groupingIndex: map[string]int{},
	}
	err = access.ReadTogether(ctx, l.view, subjects, requests, func(read *access.GroupedRead) error { return grouped.add(ctx, l, read) })
	return grouped, err
}

func (in GroupedAccessInput) requests() ([]access.Request, error) {
	if len(in.Subjects) == 0 {
		return nil, catalog.Errorf(catalog.BadInput, "subjects is empty; name at least one")
	}
	if err := catalog.CheckBatch("subjects", len(in.Subjects)); err != nil {
		return nil, err
	}
	if err := catalog.CheckBatch("tables", len(in.Tables)); err != nil {
		return nil, err
	}
	requests := make([]access.Request, len(in.Tables))
	for i, name := range in.Tables {
		path, err := catalog.Ref{Type: catalog.Table, FullName: name}.Path()
		if err != nil {
			return nil, catalog.At(err, "tables[%d]", i)
		}
		requests[i] = access.Request{Operation: authz.Read, Path: path, Dialect: in.Dialect}
	}
	return requests, nil
}

// otherSubjects resolves users side by side, so that they share commands to the store.
func (l *lake) otherSubjects(ctx context.Context, given []AccessSubjectInput) ([]*access.Subject, error) {
	const subjectBytes, sideBySide = 1024, 32
	if err := memory.Charge(ctx, len(given)*subjectBytes); err != nil {
		return nil, err
	}
	subjects := make([]*access.Subject, len(given))
	var group errgroup.Group
	group.SetLimit(sideBySide)
	for i := range given {
		group.Go(func() error {
			identity, err := given[i].identity()
			if err != nil {
				return catalog.At(err, "subjects[%d]", i)
			}
			subjects[i], err = l.otherSubject(ctx, identity)
			return err
		})
	}
	return subjects, group.Wait()
}

// add gives the next table, with the answers and the grouping that no earlier one had.
func (g *GroupedAccess) add(ctx context.Context, l *lake, read *access.GroupedRead) error {
	table := describeGrouped(read)
	held := len(table.Columns) * itemBytes
	answerOf := make([]int, len(read.Decisions))
	scratch, forget := memory.Scratch(ctx)
	defer forget()
	for i, decision := range read.Decisions {
		answer, err := l.groupedAnswer(scratch, decision)
		if err != nil {
			return err
		}
		answerOf[i], err = g.indexOf(ctx, answer)
		if err != nil {
			return err
		}
	}

	grouping := make([]int, len(read.Of))
	for i, decision := range read.Of {
		if decision != access.Refused {
			grouping[i] = answerOf[decision]
		}
	}
	grouping, err := g.endWithMemberships(ctx, grouping)
	if err != nil {
		return err
	}
	var content []byte
	for _, answer := range grouping {
		content = binary.AppendUvarint(content, uint64(answer))
	}
	if _, known := g.groupingIndex[string(content)]; !known {
		g.groupingIndex[string(content)] = len(g.Groupings)
		g.Groupings = append(g.Groupings, grouping)
		held += 10 * len(grouping)
	}
	table.Grouping = g.groupingIndex[string(content)]
	g.Tables = append(g.Tables, table)
	return memory.Charge(ctx, held)
}

// indexOf returns where an answer is among Answers, and adds it if it is new.
func (g *GroupedAccess) indexOf(ctx context.Context, answer *GroupedAnswer) (int, error) {
	content, err := json.Marshal(answer)
	if err != nil {
		return 0, err
	}
	index, known := g.answerIndex[string(content)]
	if known {
		return index, nil
	}
	g.answerIndex[string(content)] = len(g.Answers)
	g.Answers = append(g.Answers, answer)
	return len(g.Answers) - 1, memory.Charge(ctx, itemBytes+2*len(content))
}
