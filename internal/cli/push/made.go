package push

import (
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/cli/source"
)

// setup makes the tables that say who reads which branch of a view, and the functions that look there.
//
//go:embed setup.sql
var setup string

const (
	stateSchema  = "precept_push"
	schemaSuffix = "_governed"
	maxNameBytes = 63
)

// A schema is any of the database's.
type schema struct {
	Name, Owner string
	Ours        bool
	Usable      bool // by the readers
	HoldsOthers bool // something other than governed views
}

// A view is a relation in one of our schemas.
type view struct {
	Schema, Name string
	Ours         bool
	Made         string // changes whenever it is made anew or altered
	Granted      bool   // to the readers
	Depended     bool   // something else is built on it

	Columns []string // each with its type's OID and modifier, and its collation
}

// A storedRow is what the table of views has about one, but for who reads it.
type storedRow struct {
	Key, Digest, Shape, Made string
	Branches                 []string // a digest of each one's terms
}

// made is what earlier pushes have left in the database.
type made struct {
	schemas  []*schema
	views    []*view
	rows     []*storedRow
	subjects []string
	intact   bool // the setup need not be run
}

// madeExpression is a view's Made, given its row c of pg_class.
const madeExpression = `concat_ws('/', c.oid, c.reloptions, (SELECT string_agg(w.xmin::text, ',') FROM pg_rewrite w WHERE w.ev_class = c.oid))`

const (
	schemasQuery = `SELECT nspname, owner, ours, has_schema_privilege($2, n.oid, 'USAGE'),
		ours AND EXISTS (SELECT FROM pg_depend WHERE (refclassid, refobjid) = ('pg_namespace'::regclass, n.oid) AND deptype = 'n'
			AND NOT EXISTS (SELECT FROM pg_class c WHERE (classid, objid) = ('pg_class'::regclass, c.oid) AND relkind = 'v' AND relowner = nspowner))
		FROM pg_namespace n, pg_get_userbyid(nspowner) AS owner,
		LATERAL (SELECT starts_with(coalesce(obj_description(n.oid, 'pg_namespace'), ''), $1) AND owner = current_user) AS o (ours)
		ORDER BY nspname COLLATE "C"`

	viewsQuery = `SELECT nspname, relname, relkind = 'v' AND relowner = nspowner, ` + madeExpression + `,
		relkind = 'v' AND has_table_privilege($2, c.oid, 'SELECT'),
		EXISTS (SELECT FROM pg_depend d WHERE deptype = 'n' AND (refclassid, refobjid) = ('pg_class'::regclass, c.oid)
			AND NOT EXISTS (SELECT FROM pg_rewrite w WHERE (classid, objid, ev_class) = ('pg_rewrite'::regclass, w.oid, c.oid)))
		OR EXISTS (SELECT FROM pg_type t, pg_depend WHERE t.oid = reltype AND deptype = 'n'
			AND refclassid = 'pg_type'::regclass AND refobjid = ANY (ARRAY[t.oid, typarray])),
		ARRAY(SELECT concat_ws(' ', attname, atttypid, atttypmod, attcollation::regcollation) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 ORDER BY attnum)
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname = ANY ($1) ORDER BY nspname COLLATE "C", relname COLLATE "C"`

	intactQuery = `SELECT (SELECT count(*) = 4 FROM pg_proc WHERE pronamespace = n.oid AND proowner = nspowner)
		AND (SELECT count(*) = 3 FROM pg_class WHERE relnamespace = n.oid AND relowner = nspowner AND relrowsecurity
			AND NOT EXISTS (SELECT FROM aclexplode(relacl) WHERE grantee <> relowner))
		FROM pg_namespace n WHERE nspname = 'precept_push'`
)

// readMade first waits for any other push, if it is to lock. Readers are not held up by that.
func readMade(ctx context.Context, tx pgx.Tx, readers string, lock bool) (*made, error) {
	var locks bool
	err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename, tableowner) = ('precept_push', 'views', current_user))`).Scan(&locks)
	if err == nil && locks && lock {
		_, err = tx.Exec(ctx, "LOCK TABLE precept_push.views IN SHARE ROW EXCLUSIVE MODE")
	}
	if err != nil {
		return nil, err
	}
	m := &made{}
	m.schemas, err = collect[schema](ctx, tx, schemasQuery, source.PushedSchemaComment, readers)
	if err != nil {
		return nil, err
	}
	var governed []string
	for _, s := range m.schemas {
		if s.Ours && s.Name != stateSchema {
			governed = append(governed, s.Name)
		}
	}
	m.views, err = collect[view](ctx, tx, viewsQuery, governed, readers)
	if err != nil {
		return nil, err
	}
	return m, m.readState(ctx, tx)
}

func (m *made) readState(ctx context.Context, tx pgx.Tx) error {
	state := m.schema(stateSchema)
	if state == nil {
		return nil
	}
	if !state.Ours {
		return fmt.Errorf("the schema %s was not made by a push of this role; connect as its owner %q, or drop it", stateSchema, state.Owner)
	}
	if err := tx.QueryRow(ctx, intactQuery).Scan(&m.intact); err != nil || !m.intact {
		return err
	}
	var err error
	m.rows, err = collect[storedRow](ctx, tx, "SELECT key, digest, shape, made, branches FROM precept_push.views")
	if err != nil {
		return err
	}
	return tx.QueryRow(ctx, "SELECT ARRAY(SELECT name::text FROM precept_push.subjects ORDER BY number)").Scan(&m.subjects)
}

// schema returns nil for one that does not exist.
func (m *made) schema(name string) *schema {
	i := slices.IndexFunc(m.schemas, func(s *schema) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return m.schemas[i]
}

func literal(text string) string { return sql.PostgreSQL.QuoteString(text) }

func createSchema(name string) string {
	comment := source.PushedSchemaComment + ", which will undo any change to it."
	return "CREATE SCHEMA " + sql.Quote(name) + ";\nCOMMENT ON SCHEMA " + sql.Quote(name) + " IS " + literal(comment)
}

// removal takes away all that was made. Nothing cascades, so it fails if someone has built on it.
func (m *made) removal() (statements []string) {
	for _, v := range m.views {
		if v.Ours {
			statements = append(statements, "DROP VIEW "+quoteTable(v.Schema, v.Name))
		}
	}
	if m.schema(stateSchema) != nil {
		statements = append(statements,
			"DROP FUNCTION IF EXISTS precept_push.holds, precept_push.plan_again, precept_push.planned, precept_push.latest",
			"DROP TABLE IF EXISTS precept_push.subjects, precept_push.views, precept_push.lease")
	}
	for _, s := range m.schemas {
		if s.Ours {
			statements = append(statements, "DROP SCHEMA "+sql.Quote(s.Name))
		}
	}
	return statements
}
