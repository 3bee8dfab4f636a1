package compat

import (
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const ordersEntity = "TABLE_LIKE " + ordersName

func TestNoCredentialsForARestrictedTable(t *testing.T) {
	t.Parallel()
	for name, restriction := range map[string]M{"mask": mask("@eu", "HASH", M{"columns": "email"}), "filter": filter("@eu", "id > 1"), "limit": harness.Control(M{"maxRows": 1})} {
		admin := newLake(t)
		admin.Allow("sam", lake, "MODIFY_TABLE", "CREATE_TABLE")
		vending := func() []bool {
			return []bool{
				polaris(admin, "LOAD_TABLE_WITH_READ_DELEGATION", ordersEntity, "eu"), polaris(admin, "LOAD_TABLE_WITH_WRITE_DELEGATION", ordersEntity, "eu"),
				polaris(admin, "CREATE_TABLE_STAGED_WITH_WRITE_DELEGATION", "NAMESPACE lake/sales", "eu"), polaris(admin, "LOAD_TABLE", ordersEntity, "eu"),
			}
		}
		harness.Equal(t, vending(), []bool{true, true, true, true})
		admin.Enforce(name, sales, restriction)
		harness.Equal(t, vending(), []bool{false, false, false, true})
	}
}

func TestNoCredentialsForAnUnsaidNameThatCouldMeetAPattern(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sam", sales, "CREATE_TABLE")
	admin.Enforce("rows", sales, filter("@public", "id > 1", M{"tables": "pii_*"}))
	may := func(target string) bool { return polaris(admin, "REGISTER_TABLE_WITH_READ_DELEGATION", target) }
	holds(t, !may("NAMESPACE lake/sales"), !may("TABLE_LIKE lake/sales/pii_b"), may("TABLE_LIKE lake/sales/open"), polaris(admin, "REGISTER_TABLE", "NAMESPACE lake/sales"))
}

func TestTheActionSaysWhetherItIsAView(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Register("SCHEMA lake.eu:retail")
	admin.Allow("@viewers", "SCHEMA lake.eu:retail", "SELECT_VIEW")
	const nested = "TABLE_LIKE lake/eu/retail/new"
	holds(t, polaris(admin, "LOAD_TABLE", nested), !polaris(admin, "LOAD_VIEW", nested), polaris(admin, "LOAD_VIEW", nested, "viewers"),
		!polaris(admin, "LOAD_VIEW", "TABLE_LIKE lake/eu:retail/new", "viewers"), !polaris(admin, "NOT_INVENTED_YET", nested))
}

func TestAWriterCanNeitherExpireSnapshotsNorRenameAMaskedColumn(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Allow("sam", orders, "MODIFY_TABLE")
	admin.Allow("@janitors", orders, "MAINTAIN_TABLE")
	may := func(action string, roles ...string) bool { return polaris(admin, action, ordersEntity, roles...) }
	holds(t, may("ADD_TABLE_SNAPSHOT"), may("ADD_TABLE_SCHEMA"), may("COMMIT_TRANSACTION"), !may("REMOVE_TABLE_SNAPSHOTS"), may("REMOVE_TABLE_SNAPSHOTS", "janitors"))

	admin.Enforce("retain", orders, harness.Control(M{"requirements": M{"name": "hold", "test": M{"condition": `operation != "EXPIRE_SNAPSHOTS"`}}}))
	holds(t, may("ADD_TABLE_SNAPSHOT"), !may("COMMIT_TRANSACTION"), !may("UPDATE_TABLE"), !may("REMOVE_TABLE_SNAPSHOTS", "janitors"))
	admin.Enforce("hash", lake, mask("@public", "HASH", M{"columns": "email"}))
	holds(t, may("SET_TABLE_PROPERTIES"), !may("ADD_TABLE_SCHEMA"))
}

func TestARenameToAnUnsaidNameCouldMeetAPattern(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.Give(sales, "sam")
	holds(t, polaris(admin, "RENAME_TABLE", ordersEntity))
	admin.Enforce("exempt", lake, mask("sam", "NONE", M{"tables": "open_*"}))
	named := func(name string) bool {
		return admin.Engine("polaris/allow", polarisInput("RENAME_TABLE", ordersEntity, "TABLE_LIKE lake/sales/"+name)).Get("allow").Bool()
	}
	holds(t, !polaris(admin, "RENAME_TABLE", ordersEntity), named("other"), !named("open_orders"))
}
