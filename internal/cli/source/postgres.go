package source

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/catalog"
)

// PushedSchemaComment starts the comment of a schema that `precept push` made.
const PushedSchemaComment = "Made by precept push"

type postgres struct {
	config  *pgx.ConnConfig
	options Options
}

// ParsePostgres reads a URL or libpq's keywords, with libpq's variables and password file. Its error does not repeat the text.
func ParsePostgres(text string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(text)
	if err != nil || schemePattern.MatchString(text) && misplacedAt.MatchString(text) {
		return nil, errBadURL
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = answerTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "precept"
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	// Nothing is prepared by name, so a pooler in transaction mode does no harm.
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec
	return config, nil
}

func openPostgres(text string, options Options) (Source, error) {
	config, err := ParsePostgres(text)
	if err != nil {
		return nil, err
	}
	return postgres{config, options}, nil
}

// inSnapshot reads in one transaction, in which no name can be one of a user's, and no lock is waited for long.
func (p postgres) inSnapshot(ctx context.Context, read func(pgx.Tx) error) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer func() {
		closing, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_ = conn.Close(closing) // nothing was written
	}()
	return pgx.BeginTxFunc(ctx, conn, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SET LOCAL search_path = pg_catalog, pg_temp; SET LOCAL lock_timeout = '10s'; SET LOCAL jit = off"); err != nil {
			return err
		}
		return read(tx)
	})
}

func (p postgres) Read(ctx context.Context) ([]*Catalog, error) {
	r := &postgresRead{schemas: map[uint32]*Object{}, relations: map[uint32]*Object{}}
	err := p.inSnapshot(ctx, func(tx pgx.Tx) error {
		r.tx = tx
		return r.run(ctx, p.options)
	})
	if err != nil {
		return nil, fmt.Errorf("reading PostgreSQL: %w", err)
	}
	return []*Catalog{r.catalog}, nil
}

// A postgresRead gathers one database from its system catalogs, which show everything whatever the user may read.
type postgresRead struct {
	tx      pgx.Tx
	catalog *Catalog

	// epoch starts each identity. It differs wherever OIDs mean something else, as after a restore from a dump.
	epoch string

	schemas, relations map[uint32]*Object // by OID
	order              []*Object
}

func (r *postgresRead) run(ctx context.Context, options Options) error {
	if err := r.readDatabase(ctx, options); err != nil {
		return err
	}
	for _, read := range []func(context.Context) error{r.readSchemas, r.readRelations, r.readColumns, r.readParents, r.readDependencies} {
		if err := read(ctx); err != nil {
			return err
		}
	}
	for _, object := range r.order {
		r.catalog.add(object)
	}
	return nil
}

// each scans every row of a query into the same variables, and calls visit.
func (r *postgresRead) each(ctx context.Context, query string, arguments, into []any, visit func()) error {
	rows, err := r.tx.Query(ctx, query, arguments...)
	if err != nil {
		return err
	}
	_, err = pgx.ForEachRow(rows, into, func() error {
		visit()
		return nil
	})
	return err
}

// IdentifyPostgres returns the name of a database, and the epoch that starts its identities. That is empty if it may not be asked for.
func IdentifyPostgres(ctx context.Context, tx pgx.Tx) (name, epoch string, err error) {
	var oid uint32
	var mayAsk bool
	err = tx.QueryRow(ctx, `SELECT datname, oid, has_function_privilege('pg_control_system()', 'EXECUTE')
		FROM pg_database WHERE datname = current_database()`).Scan(&name, &oid, &mayAsk)
	if err != nil || !mayAsk {
		return name, "", err
	}
	var cluster int64
	err = tx.QueryRow(ctx, "SELECT system_identifier FROM pg_control_system()").Scan(&cluster)
	return name, digestOf(fmt.Sprint(cluster, "/", oid)), err
}

// PostgresIdentity returns the identity of a schema or a relation.
func PostgresIdentity(epoch string, oid uint32) string { return fmt.Sprint(epoch, "/", oid) }

func (r *postgresRead) readDatabase(ctx context.Context, options Options) error {
	name, epoch, err := IdentifyPostgres(ctx, r.tx)
	if err != nil {
		return err
	}
	r.epoch = epoch
	r.catalog, err = newCatalog(name, options)
	if err == nil && epoch == "" {
		r.catalog.warnf("renames cannot be seen, as the database's user may not run pg_control_system()")
	}
	return err
}

func (r *postgresRead) newObject(objectType catalog.ObjectType, oid uint32, path []string, comment string) *Object {
	object := &Object{}
	object.Type = objectType
	object.Path = path
	object.Comment = comment
	if r.epoch != "" {
		object.Identity = PostgresIdentity(r.epoch, oid)
	}
	r.order = append(r.order, object)
	return object
}

// Of two names that differ only in case the first counts, so lower case comes first.
const (
	schemasQuery = `SELECT oid, nspname, comment FROM pg_namespace, coalesce(obj_description(oid, 'pg_namespace'), '') AS comment
		WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' AND NOT starts_with(comment, $1)
		ORDER BY lower(nspname), nspname DESC`
	relationsQuery = `SELECT c.oid, relnamespace, relname, relkind IN ('v', 'm'), coalesce(description, '')
		FROM pg_class c LEFT JOIN pg_description d ON (d.classoid, d.objoid, d.objsubid) = ('pg_class'::regclass, c.oid, 0)
		WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND relnamespace = ANY ($1) ORDER BY lower(relname), relname DESC, relnamespace`
)

func (r *postgresRead) readSchemas(ctx context.Context) error {
	var oid uint32
	var name, comment string
	return r.each(ctx, schemasQuery, []any{PushedSchemaComment}, []any{&oid, &name, &comment}, func() {
		r.schemas[oid] = r.newObject(catalog.Schema, oid, []string{name}, comment)
	})
}

// readRelations reads those of the schemas that are left out too, as a view or a partition may name them.
func (r *postgresRead) readRelations(ctx context.Context) error {
	var oid, schema uint32
	var name, comment string
	var isView bool
	schemas := slices.Collect(maps.Keys(r.schemas))
	return r.each(ctx, relationsQuery, []any{schemas}, []any{&oid, &schema, &name, &isView, &comment}, func() {
		object := r.newObject(catalog.Table, oid, []string{r.schemas[schema].Path[0], name}, comment)
		object.Columns = []*Column{}
		if isView {
			object.Type = catalog.View
		} else {
			object.PartitionOf = []string{}
		}
		r.relations[oid] = object
	})
}

func (r *postgresRead) readParents(ctx context.Context) error {
	var child, parent uint32
	return r.each(ctx, "SELECT inhrelid, inhparent FROM pg_inherits ORDER BY inhseqno", nil, []any{&child, &parent}, func() {
		// Indexes have parents too.
		if r.relations[child] != nil && r.relations[parent] != nil {
			r.relations[child].PartitionOf = append(r.relations[child].PartitionOf, r.catalog.FullName(r.relations[parent].Path))
		}
	})
}

// dependenciesQuery gives each view's query, the relations that it reads, and whether it can read anything else.
// It can through a function or an operator that is not built in. PostgreSQL records no dependency on what is built in,
// so the query itself is searched for the system's own tables and for the functions that run a query or read a file.
const dependenciesQuery = `SELECT w.ev_class, md5(v.query),
	ARRAY(SELECT DISTINCT refobjid FROM pg_depend WHERE (classid, objid, refclassid) = ('pg_rewrite'::regclass, w.oid, 'pg_class'::regclass)
		AND refobjid <> w.ev_class AND (SELECT relkind FROM pg_class WHERE oid = refobjid) <> 'c'),
	EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = ('pg_rewrite'::regclass, w.oid)
		AND refclassid IN ('pg_proc'::regclass, 'pg_operator'::regclass))
	OR w.ev_action::text ~ ':relid ([1-9]\d{0,3}|1[0-5]\d{3}) '
	OR v.query ~ '\m(\w+_to_xml\w*|ts_stat|ts_rewrite|pg_read_\w+|pg_stat_get_\w+|pg_logical_\w+|lo_get|loread)\('
	FROM pg_rewrite w, pg_get_viewdef(w.ev_class) AS v (query) WHERE w.rulename = '_RETURN' AND w.ev_class = ANY ($1)`

func (r *postgresRead) readDependencies(ctx context.Context) error {
	var oid uint32
	var definition *string
	var reads []uint32
	var opaque *bool
	definitions := map[uint32]string{}
	readBy := map[uint32][]uint32{}
	err := r.each(ctx, dependenciesQuery, []any{r.covered()}, []any{&oid, &definition, &reads, &opaque}, func() {
		// The definition is null for a view that was dropped a moment ago.
		if definition == nil {
			return
		}
		view := r.relations[oid]
		definitions[oid] = *definition
		readBy[oid] = slices.Clone(reads)
		names := []string{}
		for _, read := range reads {
			if r.relations[read] == nil {
				return
			}
			names = append(names, r.catalog.FullName(r.relations[read].Path))
		}
		if !*opaque {
			view.DependsOn = names
		}
	})
	for view := range definitions {
		r.relations[view].Definition = deepDefinition(view, definitions, readBy)
	}
	return err
}

// deepDefinition changes with the query of a view, and with that of any view below it.
func deepDefinition(view uint32, definitions map[uint32]string, readBy map[uint32][]uint32) string {
	var all []string
	seen := map[uint32]bool{}
	for waiting := []uint32{view}; len(waiting) > 0; waiting = waiting[1:] {
		if !seen[waiting[0]] {
			seen[waiting[0]] = true
			all = append(all, definitions[waiting[0]])
			waiting = append(waiting, readBy[waiting[0]]...)
		}
	}
	slices.Sort(all[1:])
	return digestOf(strings.Join(all, ""))
}

// covered returns the relations of the schemas that were asked for.
func (r *postgresRead) covered() []uint32 {
	var oids []uint32
	for oid, relation := range r.relations {
		if r.catalog.Covers(relation.Path[:1]) {
			oids = append(oids, oid)
		}
	}
	slices.Sort(oids)
	return oids
}
