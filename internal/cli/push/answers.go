package push

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
)

// A subject is a user as the server is asked about them.
type subject struct {
	User   string   `json:"user"`
	Groups []string `json:"groups,omitempty"`
}

// A table is what Precept says of one table or view.
type table struct {
	Type       catalog.ObjectType
	Registered bool
	Identity   *string
	Columns    []column
	Grouping   int

	path     catalog.Path
	answers  []*answer
	answerOf []int // for each subject, an index into answers
}

type column struct{ Name, DataType, Identity string }

// An answer is the terms that some subjects share.
type answer struct {
	terms
	Allowed    bool
	Obstacle   string
	ValidUntil time.Time

	ReadsClock, ReadsContext, Logged bool

	digest string // of its terms
}

type terms struct {
	RowFilter string
	Masks     []mask
	MaxRows   *int
}

type mask struct {
	Column, Expression string
	MaskType           catalog.MaskType
}

// reads reports whether the answer lets any row through.
func (a *answer) reads() bool { return a.Allowed && a.Obstacle == "" && a.RowFilter != "FALSE" }

func (t terms) maskOf(column string) (_ mask, masked bool) {
	i := slices.IndexFunc(t.Masks, func(m mask) bool { return m.Column == column })
	if i < 0 {
		return mask{}, false
	}
	return t.Masks[i], true
}

// digest is short, and different for different lists of texts. No name and no SQL holds a NUL.
func digest(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

// Questions says whom to ask, and which answers a database cannot be left to enforce.
type Questions struct {
	Server     *client.Client
	Metalake   string
	WithoutLog bool // open what a policy wants logged, although nothing will be
}

const (
	tablesPerRequest = 250
	requestsAtOnce   = 2
)

const groupedQuery = `query Push($input: GroupedAccessInput!) {
  groupedAccess(input: $input) {
    groupings
    tables { type registered identity grouping columns { name dataType identity } }
    answers { allowed obstacle rowFilter masks { column maskType expression } maxRows validUntil readsClock readsContext logged }
  }
}`

type groupedInput struct {
	Metalake string      `json:"metalake"`
	Tables   []string    `json:"tables"`
	Subjects []subject   `json:"subjects"`
	Dialect  sql.Dialect `json:"dialect"`
}

// ask returns a table for each path. Without subjects, it has no answers.
func (q *Questions) ask(ctx context.Context, dialect sql.Dialect, paths []catalog.Path, subjects []subject) ([]*table, error) {
	tables := make([]*table, len(paths))
	for i, path := range paths {
		tables[i] = &table{path: path}
	}
	for users := range slices.Chunk(subjects, catalog.MaxBatch) {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(requestsAtOnce)
		for page := range slices.Chunk(tables, tablesPerRequest) {
			group.Go(func() error {
				return q.askAbout(ctx, page, groupedInput{Metalake: q.Metalake, Subjects: users, Dialect: dialect})
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return tables, nil
}

// askAbout adds the answers about some more subjects. It halves a request whose answer would be too large.
func (q *Questions) askAbout(ctx context.Context, tables []*table, input groupedInput) error {
	input.Tables = nil
	for _, t := range tables {
		input.Tables = append(input.Tables, t.path.FullName())
	}
	var data struct {
		GroupedAccess *struct {
			Groupings [][]int
			Tables    []*table
			Answers   []answer
		}
	}
	err := q.Server.DoPatiently(ctx, groupedQuery, map[string]groupedInput{"input": input}, &data)
	if catalog.CodeOf(err) == catalog.LimitExceeded && len(tables) > 1 {
		if err := q.askAbout(ctx, tables[:len(tables)/2], input); err != nil {
			return err
		}
		return q.askAbout(ctx, tables[len(tables)/2:], input)
	}
	if err != nil {
		return err
	}
	if data.GroupedAccess == nil {
		return q.unseen()
	}
	answers := data.GroupedAccess.Answers
	for i := range answers {
		answers[i].digest = digestOf(answers[i].terms)
		q.closeUnenforceable(&answers[i])
	}
	for i, more := range data.GroupedAccess.Tables {
		if err := tables[i].add(more, answers, data.GroupedAccess.Groupings[more.Grouping]); err != nil {
			return err
		}
	}
	return nil
}

// checkCatalog keeps a misspelled name from taking every view away.
func (q *Questions) checkCatalog(ctx context.Context, name string) error {
	const query = `query PushCatalog($metalake: String!, $name: String!) {
  metalake(name: $metalake) { name }
  metadataObject(metalake: $metalake, type: CATALOG, fullName: $name) { name }
}`
	var data struct{ Metalake, MetadataObject *struct{ Name string } }
	variables := map[string]string{"metalake": q.Metalake, "name": catalog.Path{Type: catalog.Catalog, Parts: []string{name}}.FullName()}
	err := q.Server.DoPatiently(ctx, query, variables, &data)
	switch {
	case err != nil:
		return err
	case data.Metalake == nil:
		return q.unseen()
	case data.MetadataObject == nil:
		return fmt.Errorf("you can see no catalog %q; run `precept sync` first, or check --catalog, and that you have VIEW_AUDIT", name)
	}
	return nil
}

func (q *Questions) unseen() error {
	return fmt.Errorf("you can see no metalake %q; check --metalake, and that the token's user has VIEW_AUDIT there", q.Metalake)
}

// add takes a copy of each answer, as one may yet be closed for this table alone.
func (t *table) add(more *table, answers []answer, answerOf []int) error {
	// The earlier answers have no mask for a column that has been registered since.
	if t.answers != nil && !slices.Equal(t.Columns, more.Columns) {
		return fmt.Errorf("the columns of %s changed while it was being asked about; push again", t.path)
	}
	t.Type = more.Type
	t.Registered = more.Registered
	t.Identity = more.Identity
	t.Columns = more.Columns
	copies := map[int]int{}
	t.answerOf = slices.Grow(t.answerOf, len(answerOf))
	for _, index := range answerOf {
		copied, known := copies[index]
		if !known {
			copied = len(t.answers)
			copies[index] = copied
			t.answers = append(t.answers, new(answers[index]))
		}
		t.answerOf = append(t.answerOf, copied)
	}
	return nil
}

func (q *Questions) closeUnenforceable(a *answer) {
	switch {
	case a.Obstacle != "":
	case a.ReadsContext:
		a.Obstacle = "a condition reads context, which the database does not have"
	case a.reads() && a.Logged && !q.WithoutLog:
		a.Obstacle = "a policy wants these reads logged, which the database cannot do; --without-log opens it all the same"
	}
}

// close puts an obstacle in the way of everyone who could read the table.
func (t *table) close(why string) {
	for _, a := range t.answers {
		if a.reads() {
			a.Obstacle = why
		}
	}
}

// obstacles returns a line for each reason for which the table is closed to subjects whom no denial keeps out.
func (t *table) obstacles(subjects []subject) (lines []string) {
	var reasons []string
	users := map[string][]string{}
	for i, index := range t.answerOf {
		why := t.answers[index].Obstacle
		if why == "" {
			continue
		}
		if users[why] == nil {
			reasons = append(reasons, why)
		}
		users[why] = append(users[why], subjects[i].User)
	}
	for _, why := range reasons {
		lines = append(lines, fmt.Sprintf("%s is closed for %s: %s", t.path.FullName(), some(users[why]), why))
	}
	return lines
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}
