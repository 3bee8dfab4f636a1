package push

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A relation is a table or view of the database's users.
type relation struct {
	OID          uint32
	Schema, Name string

	IsView, IsPartition, HasRowSecurity, InExtension bool
	Readable                                         bool // by the role that pushes

	Numbers                    []int16 // of its columns; the others are in the same order
	Columns, Types, Collations []string
	IsDomain                   []bool
}

// relationsQuery gives each type without its length and its domains, so that any mask's value fits it.
const relationsQuery = `SELECT c.oid, nspname, relname, relkind IN ('v', 'm'), c.oid IN (SELECT inhrelid FROM pg_inherits), relrowsecurity,
	c.oid IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e'),
	has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE'), a.*
	FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace, LATERAL (
		SELECT array_agg(attnum ORDER BY attnum), array_agg(attname::text ORDER BY attnum),
			array_agg(format_type(CASE WHEN typtype <> 'd' THEN atttypid ELSE (
				WITH RECURSIVE base (oid, depth) AS (
					SELECT atttypid, 0 UNION ALL SELECT typbasetype, depth + 1 FROM base JOIN pg_type USING (oid) WHERE typtype = 'd')
				SELECT oid FROM base ORDER BY depth DESC LIMIT 1) END, -1) ORDER BY attnum),
			array_agg(attcollation::regcollation::text ORDER BY attnum), array_agg(typtype = 'd' ORDER BY attnum)
		FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS a
	WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND n.oid IN (SELECT oid FROM pg_namespace
		WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
		AND NOT (starts_with(coalesce(obj_description(oid, 'pg_namespace'), ''), $1) AND pg_get_userbyid(nspowner) = current_user))
	ORDER BY nspname COLLATE "C", relname COLLATE "C"`

func readRelations(ctx context.Context, tx pgx.Tx) ([]*relation, error) {
	return collect[relation](ctx, tx, relationsQuery, source.PushedSchemaComment)
}

func quoteTable(schema, name string) string { return sql.Quote(schema) + "." + sql.Quote(name) }

func (r *relation) String() string { return r.Schema + "." + r.Name }

const syncFirst = "; run `precept sync`"

// doubt says why the registry's table of this name may not be this one. It is empty if nothing speaks against it.
func (r *relation) doubt(t *table, epoch string) string {
	switch {
	case r.IsView != (t.Type == catalog.View):
		return "the registry takes it for a " + t.Type.Noun() + syncFirst
	case r.IsPartition && t.Identity == nil:
		return "it is a partition, which the registry does not know" + syncFirst
	case t.syncedFrom(epoch) && *t.Identity != source.PostgresIdentity(epoch, r.OID):
		return "another table had its name at the last sync" + syncFirst
	case !r.Readable:
		return "the role that pushes may not read it"
	}
	return ""
}

// syncedFrom reports whether the table's identity, and those of its columns, mean something in this database.
func (t *table) syncedFrom(epoch string) bool {
	return epoch != "" && t.Identity != nil && strings.HasPrefix(*t.Identity, epoch+"/")
}

// A shownColumn is one that both the database and the registry have.
type shownColumn struct {
	name, number, baseType, collation string
	isDomain                          bool
}

// noCollation is how PostgreSQL writes that of a type which has none.
const noCollation = "-"

// shownColumns leaves out one that had another name at the last sync, as its protection would go by the wrong one.
func (r *relation) shownColumns(t *table, epoch string) (shown []shownColumn, unknown []string) {
	registered := map[string]column{}
	for _, c := range t.Columns {
		registered[c.Name] = c
	}
	for i, name := range r.Columns {
		c, known := registered[name]
		number := fmt.Sprint(r.Numbers[i])
		if !known || t.syncedFrom(epoch) && c.Identity != "" && c.Identity != number {
			unknown = append(unknown, name)
			continue
		}
		shown = append(shown, shownColumn{name: name, number: number, baseType: r.Types[i], collation: r.Collations[i], isDomain: r.IsDomain[i]})
	}
	return shown, unknown
}
