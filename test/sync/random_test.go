package sync

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var histories = flag.Int("histories", 8, "random histories of DDL to try")

const syncsInAHistory = 10

// A history changes a database at random. Each value with the word secret in it starts out masked.
type history struct {
	*shop
	*rand.Rand
	fresh int
	log   []string
}

const start = `CREATE SCHEMA s0; CREATE SCHEMA s1; CREATE SCHEMA s2; CREATE TABLE public.anchor (id int);
	CREATE TABLE s0.t0 AS SELECT 1 AS id, 'secret'::text AS c0, 'open'::text AS c1;
	CREATE TABLE s0.t1 AS SELECT 1 AS id, 'open'::text AS c0, 'secret'::text AS c1;
	CREATE TABLE s0.t2 AS SELECT 1 AS id, 'open'::text AS c0, 'open'::text AS c1;
	CREATE TABLE s1.t0 AS SELECT 1 AS id, 'secret'::text AS c0, 'secret'::text AS c1;
	CREATE TABLE s2.t3 AS SELECT 1 AS id, 'open'::text AS c0, 'secret'::text AS c2;
	CREATE TABLE s2.t4 (id int, c0 text, c1 text) PARTITION BY LIST (id);
	CREATE TABLE s0.t5 PARTITION OF s2.t4 FOR VALUES IN (2); INSERT INTO s2.t4 VALUES (2, 'secret', 'open')`

func TestNoHistoryOfDDLShowsAMaskedValueInSilence(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	for number := range *histories {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			h := &history{shop: newShop(t, server, start), Rand: rand.New(rand.NewPCG(uint64(number), 1))}
			h.admin.Tag("COLUMN shop.s0.t0.c0", "pii")
			h.admin.Tag("COLUMN shop.s2.t4.c0", "pii")
			h.admin.Enforce("on_table", "TABLE shop.s0.t1", harness.Mask("@public", "NULLIFY", M{"columns": "c1"}))
			h.admin.Enforce("on_schema", "SCHEMA shop.s1", harness.Mask("@public", "NULLIFY", M{"columns": "c?"}))
			h.admin.Enforce("by_names", "CATALOG shop", harness.Mask("@public", "NULLIFY", M{"schemas": "s2", "tables": "t3", "columns": "c2"}))
			for range syncsInAHistory {
				h.change()
				outcome := h.sync(h.admin, "--tag-new", "unreviewed")
				h.log = append(h.log, "-- sync\n"+outcome.Stderr)
				if outcome.Code != 0 && outcome.Code != 3 {
					h.fail("the sync failed")
				}
				h.wantSameRegistry()
				h.wantNoSilentLeak(outcome)
			}
			harness.Holds(t, h.sync(h.admin).Stdout, "Nothing to change")
		})
	}
}

func (h *history) fail(format string, args ...any) {
	h.Helper()
	h.Fatalf("%s\n%s", fmt.Sprintf(format, args...), strings.Join(h.log, "\n"))
}

func (h *history) list(query string) []string {
	return strings.Fields(strings.NewReplacer("(", "", ")", "").Replace(h.rows(query)))
}

const relations = `FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE nspname ~ '^(s\d|public)' AND relkind IN ('r', 'p', 'v')`

func (h *history) one(list []string) string {
	if len(list) == 0 {
		return "nothing"
	}
	return list[h.IntN(len(list))]
}

// change runs a few statements. Many cannot be done, which is no matter.
func (h *history) change() {
	for done := 0; done < 3; {
		statement, last := h.statement()
		if _, err := h.db.Exec(h.Context(), statement); err != nil {
			continue
		}
		h.log = append(h.log, statement+";")
		done += 1 + h.IntN(2)
		if last {
			return
		}
	}
}

// statement reuses names where it can. A copy has a new name, or else the very shape of what it replaces.
func (h *history) statement() (_ string, syncNext bool) {
	tables := h.list("SELECT nspname || '.' || relname " + relations + " AND relname <> 'anchor'")
	table, other := h.one(tables), h.one(tables)
	columns := h.list("SELECT attname FROM pg_attribute WHERE attrelid = '" + table + "'::regclass AND attnum > 0 AND NOT attisdropped AND attname <> 'id'")
	column, second := h.one(columns), h.one(columns)
	schema, name, _ := strings.Cut(table, ".")
	otherSchema, otherName, _ := strings.Cut(other, ".")
	h.fresh++
	fill := strings.NewReplacer("$table", table, "$other", other, "$column", column, "$second", second, "$schema", schema, "$name", name,
		"$farSchema", otherSchema, "$farName", otherName, "$fresh", fmt.Sprint("new", h.fresh),
		"$t", fmt.Sprint("t", h.IntN(8)), "$c", fmt.Sprint("c", h.IntN(4)), "$s", fmt.Sprint("s", h.IntN(4)))
	statements := []string{
		"CREATE TABLE $s.$t AS SELECT 1 AS id, 'open'::text AS c0, 'open'::text AS c1",
		"ALTER TABLE $table ADD $c text DEFAULT 'open'",
		"ALTER TABLE $table ADD $fresh text; UPDATE $table SET $fresh = $column -- copies",
		"CREATE TABLE $schema.$fresh AS TABLE $table -- copies",
		"DROP TABLE $table CASCADE",
		"ALTER TABLE $table DROP $column CASCADE",
		"ALTER TABLE $table RENAME TO $t",
		"ALTER TABLE $table RENAME $column TO $c",
		"ALTER SCHEMA $schema RENAME TO $s",
		"ALTER TABLE $table SET SCHEMA $s",
		"ALTER TABLE $table RENAME $column TO x; ALTER TABLE $table RENAME $second TO $column; ALTER TABLE $table RENAME x TO $second",
		"ALTER TABLE $table RENAME TO x; ALTER TABLE $other RENAME TO $name; ALTER TABLE $schema.x RENAME TO $farName",
		"ALTER SCHEMA $schema RENAME TO x; ALTER SCHEMA $farSchema RENAME TO $schema; ALTER SCHEMA x RENAME TO $farSchema",
		"CREATE TABLE $schema.$t (LIKE $table) PARTITION BY LIST (id); ALTER TABLE $schema.$t ATTACH PARTITION $table DEFAULT",
		"CREATE TABLE $s.$t PARTITION OF $table FOR VALUES IN (3)",
		"ALTER TABLE $other DETACH PARTITION $table",
		"ALTER TABLE $table INHERIT $other",
		"ALTER TABLE $table NO INHERIT $other",
		"CREATE VIEW $s.$t AS SELECT id, $column AS c1 FROM $table",
		"CREATE TABLE $schema.x AS TABLE $table; ALTER TABLE $table RENAME TO $t; ALTER TABLE $schema.x RENAME TO $name -- rebuilds",
	}
	statement := statements[h.IntN(len(statements))]
	// A rebuilt table is known only by its name and those of its columns, so they must be the ones that were last synced.
	justSynced := len(h.log) == 0 || strings.HasPrefix(h.log[len(h.log)-1], "-- sync")
	if strings.HasSuffix(statement, "rebuilds") && !justSynced {
		return h.statement()
	}
	return fill.Replace(statement), strings.Contains(statement, "--")
}

func (h *history) wantSameRegistry() {
	want := h.list(`SELECT concat_ws('/', nspname, relname, CASE relkind WHEN 'v' THEN 'VIEW' ELSE 'TABLE' END,
		(SELECT relname FROM pg_inherits JOIN pg_class p ON p.oid = inhparent WHERE inhrelid = c.oid ORDER BY inhseqno LIMIT 1),
		(SELECT string_agg(attname, '+' ORDER BY attnum) FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped)) ` + relations)
	var got []string
	for _, table := range h.admin.Query(`query($m: String!) { metadataObjects(metalake: $m, filter: {types: [TABLE, VIEW]}) {
		nodes { path type missing partitionOf { name } children { nodes { name missing } } } } }`, nil).Get("nodes.#(missing==false)#").Array() {
		parts := []string{table.Get("path.1").Str, table.Get("path.2").Str, table.Get("type").Str, table.Get("partitionOf.name").Str,
			strings.Join(harness.Strings(table.Get("children.nodes.#(missing==false)#.name")), "+")}
		got = append(got, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "/"))
	}
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		h.fail("the registry has\n%v\nand the database\n%v", got, want)
	}
}

// wantNoSilentLeak does what a steward would about a leak that was named, so that the history can go on.
func (h *history) wantNoSilentLeak(outcome harness.Outcome) {
	var alarms string
	for line := range strings.Lines(outcome.Stderr) {
		if outcome.Code == 3 && strings.HasPrefix(line, "Alarm:") {
			alarms += line
		}
	}
	for _, kinds := range []string{"relkind <> 'v'", "relkind = 'v'"} {
		for _, table := range h.list("SELECT nspname || '.' || relname " + relations + " AND " + kinds) {
			rows := h.read("SELECT * FROM " + table)
			switch {
			case strings.HasPrefix(rows, "failed"):
				h.fail("reading %s %s", table, rows)
			case !strings.Contains(rows, "secret"):
			case !strings.Contains(alarms, "shop."+table):
				h.fail("%s shows %s, and no alarm names it", table, rows)
			default:
				h.admin.Tag("TABLE shop."+table, "pii")
			}
		}
	}
}
