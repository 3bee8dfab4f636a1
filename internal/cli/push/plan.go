package push

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/access/sql"
)

// A care says how far a run goes.
type care int

const (
	tidy      care = iota // every view has just the branches that are read
	quick                 // a view may keep a few branches that nobody reads
	closeOnly             // no view is touched, so no reader's lock is in the way; whoever needs a change reads nothing
)

// A planner works out the statements that take the database from what was made to what is wanted.
type planner struct {
	tx      pgx.Tx
	made    *made
	care    care
	readers string

	views   map[[2]string]*view
	byShape map[string]*storedRow

	kept    map[string]bool // the keys of the rows that stay
	wanted  map[*view]bool
	schemas []string // that hold a wanted view

	definitions, rows []string
	remade, updated   int
}

func newPlanner(tx pgx.Tx, m *made, c care, readers string) *planner {
	p := &planner{
		tx: tx, made: m, care: c, readers: readers,
		views: map[[2]string]*view{}, byShape: map[string]*storedRow{}, kept: map[string]bool{}, wanted: map[*view]bool{},
	}
	for _, v := range m.views {
		p.views[[2]string{v.Schema, v.Name}] = v
	}
	for _, row := range m.rows {
		p.byShape[row.Shape] = row
	}
	return p
}

// obstacle says why a relation can have no view. It is empty if it can.
func (p *planner) obstacle(g *governed) string {
	home := p.made.schema(g.schemaName())
	existing := p.views[[2]string{g.schemaName(), g.Name}]
	switch {
	case len(g.columns) == 0:
		return "none of its columns is registered" + syncFirst
	case len(g.schemaName()) > maxNameBytes:
		return "the name " + g.schemaName() + " is too long for PostgreSQL"
	case home != nil && !home.Ours:
		return "the schema " + g.schemaName() + " was not made by a push of this role"
	case existing != nil && !existing.Ours:
		return g.schemaName() + "." + g.Name + " was not made by push"
	}
	return ""
}

// searchPathQuery adds the schemas of extensions, whose operators a filter may mean, unless a subject could put one of their own there.
const searchPathQuery = `SELECT set_config('search_path', concat_ws(', ', 'pg_catalog', string_agg(quote_ident(nspname), ', ' ORDER BY nspname), 'pg_temp'), true)
	FROM pg_namespace n WHERE n.oid IN (SELECT extnamespace FROM pg_extension) AND nspname <> 'pg_catalog'
	AND NOT EXISTS (SELECT FROM aclexplode(coalesce(nspacl, acldefault('n', nspowner))) WHERE privilege_type = 'CREATE'
		AND (grantee = 0 OR EXISTS (SELECT FROM unnest($1::name[]) AS subject WHERE pg_has_role(subject, grantee, 'MEMBER'))))`

func (p *planner) addAll(ctx context.Context, wanted []*governed, subjects []subject) error {
	var names []string
	for _, s := range subjects {
		names = append(names, s.User)
	}
	if _, err := p.tx.Exec(ctx, searchPathQuery, names); err != nil {
		return err
	}
	if _, err := p.tx.Exec(ctx, "SAVEPOINT trial"); err != nil {
		return err
	}
	swayed, err := collect[swayedFunction](ctx, p.tx, swayedQuery)
	if err != nil {
		return err
	}
	for _, g := range wanted {
		closeSwayed(g.table, swayed)
		if err := p.add(ctx, g); err != nil {
			return err
		}
	}
	_, err = p.tx.Exec(ctx, "ROLLBACK TO SAVEPOINT trial; RELEASE SAVEPOINT trial")
	return err
}

// add plans one view. It closes the answers that cannot be written into one.
func (p *planner) add(ctx context.Context, g *governed) error {
	if why := p.obstacle(g); why != "" {
		g.table.close(why)
		return nil
	}
	existing := p.views[[2]string{g.schemaName(), g.Name}]
	row := p.byShape[g.shape()]
	if existing == nil || row != nil && row.Made != existing.Made {
		row = nil
	}
	var columns []string
	if !p.suffices(row, g) && p.care != closeOnly {
		var err error
		columns, err = p.tryBranches(ctx, g)
		if err != nil {
			return err
		}
	}
	branches, digests := g.branches()
	switch {
	case len(branches) == 0 || row == nil && p.care == closeOnly:
		return nil
	case p.care == closeOnly || p.suffices(row, g):
		p.keep(g, existing, row)
	default:
		p.remake(g, existing, columns, branches, digests)
	}
	p.wanted[existing] = true
	p.schemas = append(p.schemas, g.schemaName())
	return nil
}

// suffices reports whether a view that is as it was made, or nil, has a branch for everyone who reads it.
func (p *planner) suffices(row *storedRow, g *governed) bool {
	_, digests := g.branches()
	if row == nil {
		return len(digests) == 0
	}
	spare := 0
	if p.care == quick {
		spare = len(digests) + 8
	}
	isLacking := func(digest string) bool {
		_, found := slices.BinarySearch(row.Branches, digest)
		return !found
	}
	return !slices.ContainsFunc(digests, isLacking) && len(row.Branches) <= len(digests)+spare
}

func (p *planner) keep(g *governed, existing *view, row *storedRow) {
	p.kept[row.Key] = true
	if !existing.Granted && p.care != closeOnly {
		p.definitions = append(p.definitions, p.grant(g))
	}
	readers := g.readersRow(row.Branches)
	if digest(readers) != row.Digest {
		p.updated++
		p.rows = append(p.rows, "UPDATE precept_push.views SET (slots, branch, ends, leased, digest) = ("+
			readers+", "+literal(digest(readers))+") WHERE key = "+literal(row.Key))
	}
}

func (p *planner) grant(g *governed) string {
	return "GRANT SELECT ON " + g.quotedName() + " TO " + sql.Quote(p.readers)
}

func (p *planner) remake(g *governed, existing *view, columns []string, branches []terms, digests []string) {
	p.remade++
	for i, c := range g.columns {
		columns[i] += " " + c.collation
	}
	replaceable := existing == nil || slices.Equal(existing.Columns, columns[:min(len(columns), len(existing.Columns))])
	switch {
	case replaceable:
	case existing.Depended:
		// What is built on it is not ours to drop, and must not stand in the way. Without its row, it shows nothing.
		retired := sql.Quote("precept_retired_" + digest(existing.Made))
		p.definitions = append(p.definitions, "ALTER VIEW "+g.quotedName()+" RENAME TO "+retired)
	default:
		p.definitions = append(p.definitions, "DROP VIEW "+g.quotedName())
	}
	key := digest(append([]string{g.shape()}, digests...)...)
	p.definitions = append(p.definitions,
		"CREATE OR REPLACE VIEW "+g.quotedName()+" WITH (security_barrier) AS\n"+g.definition(key, branches), p.grant(g))
	readers := g.readersRow(digests)
	values := []string{literal(key), readers, literal(digest(readers)), literal(g.shape()), madeExpression, array(digests)}
	p.rows = append(p.rows, "INSERT INTO precept_push.views SELECT "+strings.Join(values, ", ")+
		" FROM pg_class c WHERE c.oid = "+literal(g.quotedName())+"::regclass")
}
