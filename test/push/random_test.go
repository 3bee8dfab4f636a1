package push

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

var worlds = flag.Int("worlds", 4, "random worlds to push")

// In these tables, each row's code is a number if its region is EU, so a cast can tell a hidden one.
const tables = `CREATE SCHEMA a; CREATE SCHEMA b; CREATE DOMAIN mail AS varchar(70) CHECK (VALUE LIKE '%@%');
	CREATE TABLE a.t (id int PRIMARY KEY, region text, email mail, born date, code text, owner text);
	INSERT INTO a.t SELECT n, (ARRAY['EU', 'US', NULL])[1 + n % 3], 'user' || n || '@example.org', DATE '1990-03-04' + 200 * n,
		CASE n % 3 WHEN 0 THEN n::text ELSE 'code' || n END, '@@u' || n % 6 FROM generate_series(1, 12) n;
	CREATE TABLE a.u AS TABLE a.t; CREATE TABLE b.t (LIKE a.t) PARTITION BY RANGE (id);
	CREATE TABLE a.p PARTITION OF b.t DEFAULT; INSERT INTO b.t TABLE a.t;
	CREATE ROLE @@g0; CREATE ROLE @@g1 IN ROLE @@g0; CREATE ROLE @@g2;
	CREATE FUNCTION peek(text) RETURNS bool LANGUAGE plpgsql COST 0.0001 AS
		$$ BEGIN PERFORM set_config('test.seen', current_setting('test.seen') || coalesce($1, '') || ' ', false); RETURN true; END $$`

var (
	users      = []string{"u0", "u1", "u2", "u3", "u4", "u5"}
	tableNames = []string{"a.t", "a.u", "b.t", "a.p"}
	columns    = []string{"id", "region", "email", "born", "code", "owner"}
)

type world struct {
	*shop
	*rand.Rand
	policies int
}

func (w *world) pick(items ...string) string { return items[w.IntN(len(items))] }

func (w *world) member() string {
	return w.pick("@public", "@public", "@"+w.prefix+w.pick("g0", "g1", "g2"), "@stored", w.prefix+w.pick(users...))
}

func (w *world) target() string {
	return w.pick("CATALOG shop", "SCHEMA shop.a", "TABLE shop."+w.pick(tableNames...), "TABLE shop."+w.pick(tableNames...))
}

func (w *world) change() {
	filter := w.pick("region = 'EU'", "region IN (${user.region})", "owner = ${user.name}", "id % 2 = 0", "owner IN (${user.groups})",
		"id IN (SELECT id FROM a.u WHERE region = ${user.region})")
	test := []M{{"attribute": "region", "value": "EU"}, {"condition": "user.name.endsWith('1') || size(user.groups) > 2"},
		{"condition": "size(user.roles) > 1"}, {"condition": "'level' in user.attributes"}}[w.IntN(4)]
	name := fmt.Sprint("p", w.policies)
	w.policies++
	switch w.IntN(11) {
	case 0:
		w.admin.Allow(w.member(), w.target(), "SELECT_TABLE")
	case 1:
		w.admin.Deny(w.prefix+w.pick(users...), w.target(), "SELECT_TABLE")
	case 2:
		attributes := []M{{}, {"region": "EU"}, {"region": "US", "level": "1"}, {"region": []string{"EU", "US"}}}[w.IntN(4)]
		w.admin.Mutate("setMetalakeUser", M{"name": w.prefix + w.pick(users...), "attributes": attributes, "groups": []string{w.pick("stored", "other")}})
	case 3:
		w.exec(w.pick("GRANT @@g1 TO", "GRANT @@g2 TO", "REVOKE @@g1 FROM") + " @@" + w.pick(users...))
	case 4, 5:
		w.admin.Enforce(name, w.target(), harness.Filter(w.member(), w.pick(filter, filter, filter, "")))
	case 6, 7:
		maskType := w.pick("REDACT", "HASH", "NULLIFY", "SHOW_LAST_4", "DATE_SHOW_YEAR", "NONE")
		w.admin.Enforce(name, w.pick(w.target(), "TAG pii"), harness.Mask(w.member(), maskType, M{"columns": w.pick(columns...)}))
	case 8:
		rule := M{"audience": M{"groups": "public"}, "maskType": "CUSTOM", "expression": "left({col}, 2) || ${user.region}"}
		w.admin.Enforce(name, w.target(), M{"content": M{"columnMask": M{"columns": "email", "masks": rule}}})
	case 9:
		w.admin.Tag("COLUMN shop."+w.pick(tableNames...)+"."+w.pick(columns...), "pii")
		w.admin.Give("TABLE shop."+w.pick(tableNames...), w.prefix+w.pick(users...))
	default:
		rules := []M{{"requirements": M{"name": "r", "test": test}}, {"maxRows": 3},
			{"rowFilters": []M{{"name": "f", "expression": filter, "when": test}, {"name": "g", "expression": "id > 1"}}}}[w.IntN(3)]
		w.admin.Enforce(name, "TABLE shop."+w.pick(tableNames...), harness.Control(rules, w.pick("BLOCK", "MASK", "NOTIFY")))
	}
}

// allowed returns the query for what dataAccess gives a user, without its row limit.
func (w *world) allowed(user, table string) (query string, limit int) {
	var groups []string
	err := w.db.QueryRow(w.Context(), "SELECT array_agg(rolname::text) FROM pg_roles WHERE pg_has_role($1, oid, 'MEMBER') AND rolname <> $1", w.prefix+user).Scan(&groups)
	harness.Equal(w, err, nil)
	terms := w.admin.Ask("dataAccess", M{"table": "shop." + table, "subject": M{"user": w.prefix + user, "groups": groups}}, "rowFilter maxRows masks { column expression }")
	var list []string
	for _, column := range columns {
		list = append(list, cmp.Or(terms.Get(`masks.#(column=="`+column+`").expression`).Str, column)+" AS "+column)
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + table + " WHERE " + cmp.Or(terms.Get("rowFilter").Str, "TRUE"), int(terms.Get("maxRows").Int())
}

// compare returns how many rows the user reads.
func (w *world) compare(user, table string) int {
	view := strings.Replace(table, ".", "_governed.", 1)
	query, limit := w.allowed(user, table)
	want := strings.Fields(w.rows(w.db, query))
	got := strings.Fields(w.read(user, "TABLE "+view))
	if limit > 0 && len(want) > limit {
		harness.Equal(w, len(got), limit)
		harness.Holds(w, strings.Join(want, " "), got...)
	} else {
		harness.Equal(w, got, want)
	}
	for _, column := range columns {
		w.run(w.session(user), "SET test.seen = ''")
		w.read(user, "SELECT 1 FROM "+view+" WHERE peek("+column+"::text)")
		var seen string
		harness.Equal(w, w.session(user).QueryRow(w.Context(), "SHOW test.seen").Scan(&seen), nil)
		for value := range strings.FieldsSeq(seen) {
			harness.Holds(w, w.rows(w.db, "SELECT "+column+" FROM ("+query+") allowed"), "("+value+")")
		}
	}
	const cast = " WHERE code::int > 0"
	failure := w.read(user, "SELECT 1 FROM "+view+cast)
	if _, quoted, failed := strings.Cut(failure, `integer: "`); failed {
		value, _, _ := strings.Cut(quoted, `"`)
		harness.Holds(w, w.rows(w.db, "SELECT code FROM ("+query+") allowed"), "("+value+")")
	}
	return len(got)
}

func TestEveryoneReadsWhatDataAccessGivesAndNothingElse(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	sizes := map[int]bool{}
	for number := range *worlds {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			w := &world{shop: newShop(t, server, tables, users...), Rand: rand.New(rand.NewPCG(uint64(number), 2))}
			w.admin.CreateTag("pii")
			w.admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
			w.admin.Allow("@public", w.pick("CATALOG shop", "SCHEMA shop.a"), "SELECT_TABLE")
			for range 3 {
				for range 6 {
					w.change()
				}
				harness.Equal(t, strings.Contains(w.push(0), "warning"), false)
				for _, user := range users {
					for _, table := range tableNames {
						sizes[w.compare(user, table)] = true
					}
				}
			}
			harness.Holds(t, w.push(0), "Nothing to change")
		})
	}
	if len(sizes) < 4 {
		t.Errorf("the worlds are too much alike: people read %v rows", sizes)
	}
}

func TestCustomMaskIsNeverTriedOnAHiddenRow(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.admin.Enforce("costly", "TABLE shop.sales.people", harness.Filter("@public", strings.Repeat("reverse(", 8)+"region"+strings.Repeat(")", 8)+" = 'EU'"), M{"priority": 1})
	rule := M{"audience": M{"groups": "public"}, "maskType": "CUSTOM", "expression": "CAST({col} AS int) / 5"}
	s.admin.Enforce("rough", "CATALOG shop", M{"content": M{"columnMask": M{"columns": "note", "masks": rule}}})
	s.push(0)
	s.reads("ann", "SELECT id FROM sales_governed.people WHERE note = '2'", "(1)")
}

// cutter passes on a client's first messages, and then calls kill.
func cutter(t *testing.T, to string, messages int, kill func()) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := net.Dial("tcp", to)
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(client, server) }()
		buffer := make([]byte, 1<<20)
		for range messages {
			n, err := client.Read(buffer)
			if err != nil {
				return
			}
			_, _ = server.Write(buffer[:n])
		}
		kill()
	}()
	return listener.Addr().String()
}

func TestKillingAPushAfterAnyMessageLeavesTheOldStateOrTheNew(t *testing.T) {
	t.Parallel()
	s, _ := withAnn(t)
	s.exec("CREATE TABLE sales.more AS TABLE sales.people")
	s.sync()
	s.push(0)
	s.setRegion("ann", "US")
	// The database may still be at work for the killed push. A reader in the push's own order waits for that, and cannot deadlock.
	const both = "SELECT id, email FROM sales_governed.more UNION ALL " + everyone
	direct, _ := url.Parse(s.url)
	for messages := 1; ; messages++ {
		started := make(chan *os.Process, 1)
		arguments := s.pushArguments("--lock-timeout", "1m")
		arguments[1] = strings.Replace(s.url, direct.Host, cutter(t, direct.Host, messages, func() { _ = (<-started).Kill() }), 1)
		command := s.admin.Command(t, arguments...)
		harness.Equal(t, command.Start(), nil)
		started <- command.Process
		finished := command.Wait() == nil
		read := s.read("ann", both)
		if read == second+" "+second {
			harness.Equal(t, messages > 20, true)
			break
		}
		harness.Equal(t, read, first+" "+first)
		harness.Equal(t, finished, false)
	}
	s.push(0, "--check")
}
