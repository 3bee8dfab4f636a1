package bench

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/test/support/harness"
	"github.com/precept-gql/precept/test/support/postgres"
)

const pushedUsers = 1000

// A pushed is a database whose users each read one of some tenants, with the email masked.
type pushed struct {
	*testing.B
	url, prefix, catalog string
	admin                *harness.Caller
	role                 string // that lets the first user's tenant read
}

func newPushed(b *testing.B, server *harness.Process, tenants int, tables func(url string)) *pushed {
	p := &pushed{B: b, url: postgres.URL(b), admin: server.NewLake(b)}
	p.catalog = postgres.Exec(b, p.url, "SELECT current_database()")
	p.prefix = p.catalog[:14] + "_"
	tables(p.url)
	script := "CREATE ROLE " + p.prefix + "readers;"
	for i := range pushedUsers {
		if i < tenants {
			script += fmt.Sprintf("CREATE ROLE %st%d IN ROLE %[1]sreaders;", p.prefix, i)
		}
		script += fmt.Sprintf("CREATE USER %su%d IN ROLE %[1]st%[3]d;", p.prefix, i, i%tenants)
		p.admin.Mutate("setMetalakeUser", M{"name": fmt.Sprint(p.prefix, "u", i), "attributes": M{"tenant": fmt.Sprint(i % tenants)}})
	}
	postgres.Exec(b, p.url, script+"ALTER USER "+p.prefix+"u0 PASSWORD '"+postgres.RolePassword+"'")
	p.admin.Run(b, "sync", p.url).Succeeded(b)
	p.admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA")
	for i := range min(tenants, 20) {
		p.role = cmp.Or(p.role, p.admin.Allow(fmt.Sprint("@", p.prefix, "t", i), "METALAKE", "SELECT_TABLE"))
	}
	if tenants > 20 {
		p.admin.Allow("@public", "METALAKE", "SELECT_TABLE")
	}
	p.admin.Enforce("own", "CATALOG "+p.catalog, harness.Filter("@public", "tenant = ${user.tenant}"))
	p.admin.Enforce("hide", "CATALOG "+p.catalog, harness.Mask("@public", "NULLIFY", M{"columns": "email"}))
	return p
}

func (p *pushed) arguments() []string {
	return []string{"push", p.url, "--readers", p.prefix + "readers"}
}

// BenchmarkGovernedRead reads a million rows under PostgreSQL's own row security, through a governed view, and by a rewritten query.
// The row security has one policy for the reader's role, which is the least that it can cost.
func BenchmarkGovernedRead(b *testing.B) {
	server := harness.Serve(b)
	for _, tenants := range []int{20, pushedUsers} {
		b.Run(fmt.Sprint(tenants, " answers"), func(b *testing.B) {
			p := newPushed(b, server, tenants, func(url string) {
				postgres.Exec(b, url, `CREATE TABLE t AS SELECT n AS id, n % 20 AS tenant, n % 97 AS amount, md5(n::text) AS email
					FROM generate_series(0, 999999) n; ALTER TABLE t ADD PRIMARY KEY (id); VACUUM ANALYZE t`)
			})
			p.admin.Run(b, p.arguments()...).Succeeded(b)
			postgres.Exec(b, p.url, fmt.Sprintf(`ALTER TABLE t ENABLE ROW LEVEL SECURITY; GRANT SELECT ON t TO %sreaders;
				CREATE POLICY own ON t TO %[1]st0 USING (tenant = 0)`, p.prefix))
			reader, owner := postgres.Connect(b, p.url, p.prefix+"u0"), postgres.Connect(b, p.url, "")
			const lookUp = "SELECT amount, email FROM t WHERE id = $1"
			p.compare("look-up", lookUp, 2000, pgx.QueryExecModeExec, reader, owner)
			p.compare("prepared", lookUp, 2000, pgx.QueryExecModeCacheStatement, reader, owner)
			p.compare("scan", "SELECT sum(amount), count(email) FROM t", 15, pgx.QueryExecModeExec, reader, owner)
			b.ReportMetric(0, "ns/op")
		})
	}
}

func (p *pushed) compare(name, query string, rounds int, mode pgx.QueryExecMode, reader, owner *pgx.Conn) {
	input := M{"sql": query, "defaultCatalog": p.catalog, "defaultSchema": "public", "subject": M{"user": p.prefix + "u0", "groups": p.prefix + "t0"}}
	ways := []struct {
		conn  *pgx.Conn
		query string
		times []time.Duration
	}{
		{conn: reader, query: query},
		{conn: reader, query: strings.Replace(query, "FROM t", "FROM public_governed.t", 1)},
		{conn: owner, query: p.admin.Ask("rewriteQuery", input, "sql").Get("sql").Str},
	}
	for range rounds {
		for i, way := range ways {
			arguments := []any{mode, 20 * rand.IntN(50_000)}[:1+strings.Count(query, "$1")]
			ways[i].times = append(ways[i].times, timed(func() {
				result, err := way.conn.Exec(p.Context(), way.query, arguments...)
				if err != nil || result.RowsAffected() != 1 {
					p.Fatal(way.query, result, err)
				}
			}))
		}
	}
	native := median(ways[0].times)
	p.ReportMetric(native, "ms/"+name)
	p.ReportMetric(median(ways[1].times)/native, name+"-view")
	p.ReportMetric(median(ways[2].times)/native, name+"-rewritten")
}

// BenchmarkPush pushes 1,000 tables for 1,000 users with 20 distinct answers, and then revokes one answer's grant on them all under --watch.
func BenchmarkPush(b *testing.B) {
	onEachStore(b, func(b *testing.B, serve func() *harness.Process) {
		p := newPushed(b, serve(), 20, func(url string) {
			postgres.Exec(b, url, `SELECT format('CREATE TABLE t%s AS SELECT 1 AS id, 0 AS tenant, 5 AS amount, text ''a'' AS email', n)
				FROM generate_series(1, 1000) n \gexec`)
		})
		push := func() { p.admin.Run(b, p.arguments()...).Succeeded(b) }
		b.ReportMetric(timed(push).Seconds(), "s/first")
		b.ReportMetric(timed(push).Seconds(), "s/again")

		var log harness.Output
		watch := p.admin.Command(b, append(p.arguments(), "--watch")...)
		watch.Stderr = &log
		harness.Equal(b, watch.Start(), nil)
		defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
		harness.Eventually(b, "it watches", func() bool { return log.String() != "" })
		reader := postgres.Connect(b, p.url, p.prefix+"u0")
		await := func(rows int64) {
			harness.Eventually(b, "the change holds", func() bool {
				result, err := reader.Exec(b.Context(), "SELECT FROM public_governed.t1000")
				return err == nil && result.RowsAffected() == rows
			})
		}
		grant := M{"role": p.role, "grants": M{"on": harness.Securable("METALAKE"), "privileges": "SELECT_TABLE"}}
		var times []time.Duration
		for range 5 {
			times = append(times, timed(func() {
				p.admin.Mutate("revokePrivileges", grant)
				await(0)
			}))
			p.admin.Mutate("grantPrivileges", grant)
			await(1)
		}
		b.ReportMetric(median(times)/1000, "s/revoke")
		b.ReportMetric(slices.Max(times).Seconds(), "s/slowest")
		b.ReportMetric(0, "ns/op")
	})
}
