package push

import (
	"regexp"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/test/support/harness"
)

func TestScriptHidesRowsFirstAndClosesWhatAServiceCannotDo(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	script := func(dialect string) harness.Outcome {
		return admin.Run(t, "push", "--script", "--dialect", dialect, "--catalog", "c")
	}
	admin.RegisterObjects(harness.Ref("TABLE c.s.t", harness.Columns("id int", "region string", "email string", "odd int); DROP TABLE t; --")), harness.Ref("VIEW c.s.v"))
	script("snowflake").Failed(t, "no stored users")
	script("oracle").Failed(t, "snowflake or databricks")
	admin.Allow("@public", "METALAKE", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE")
	for _, user := range []string{"ann", "bob", "kim", "lee"} {
		admin.Mutate("setMetalakeUser", M{"name": user, "groups": user, "attributes": M{"region": `E'U\`}})
	}
	admin.Enforce("own", "CATALOG c", harness.Filter("@public", "region = ${user.region}"))
	admin.Enforce("hide", "CATALOG c", harness.Mask("@public", "HASH", M{"columns": "email"}))
	admin.Enforce("by_email", "CATALOG c", harness.Filter("@bob", "email LIKE 'b%'"))
	admin.Enforce("untyped", "CATALOG c", harness.Mask("@kim", "NULLIFY", M{"columns": "odd"}))
	admin.Enforce("late", "CATALOG c", harness.Control(M{"requirements": M{"name": "r", "test": M{"condition": "user.name != 'lee' || now.getHours() < 24"}}}))

	snowflake := script("snowflake")
	harness.Holds(t, snowflake.Stderr, "closed for bob: the service cannot both filter by column email", "closed for kim: column odd", "closed for lee: a condition reads the clock", "c.s.v is a view")
	harness.Holds(t, snowflake.Succeeded(t), "WHEN CURRENT_USER() IN ('ann') THEN ((region = 'E\\'U\\\\'))\n  ELSE FALSE END;", `USING ("email") FORCE;`)
	databricks := script("databricks").Succeeded(t)
	harness.Are(t, regexp.MustCompile(`ON \(.*\)|`+"`\\w+` (SET|DROP) MASK").FindAllString(databricks, -1),
		"ON ()", "`id` DROP MASK", "`region` DROP MASK", "`email` SET MASK", "`odd` DROP MASK", "ON (`region`, `email`)")
	harness.Equal(t, strings.Contains(databricks+snowflake.Stdout, "DROP TABLE"), false)

	admin.Register("TABLE c.s.bare")
	harness.Equal(t, script("databricks").Code, 3)
	harness.Holds(t, script("snowflake").Stderr, "Alarm: c.s.bare is not secured")

	admin.Refused(catalog.BadInput, "Snowflake cannot be rewritten").Ask("rewriteQuery", M{"sql": "SELECT 1", "defaultCatalog": "c", "dialect": "SNOWFLAKE"}, "sql")
	harness.Are(t, harness.Strings(admin.Lake(`users(search: "E", first: 1) { nodes { name } }`).Get("users.nodes.#.name")), "lee")
	harness.Are(t, harness.Strings(admin.As("kim").Lake("users { nodes { name } }").Get("users.nodes.#.name")), "kim")
}
