// Package demo holds the sample lakehouse that `precept demo` serves.
package demo

import (
	"context"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
)

// Metalake is the name of the sample metalake.
const Metalake = "demo"

// Query asks for a table's effective policies, one of which it inherits from its catalog.
const Query = `{ metadataObject(metalake: "demo", type: TABLE, fullName: "lake.sales.orders") ` +
	`{ effectivePolicies { name inherited sources { object { fullName } } } } }`

// Seed creates the sample metalake for a service admin. If it exists, it is left as its users have made it.
func Seed(ctx context.Context, writes *govern.Service, admin *catalog.Caller) error {
	_, err := writes.CreateMetalake(ctx, admin, govern.CreateMetalakeInput{Name: Metalake, Comment: new("A sample lakehouse")})
	if catalog.CodeOf(err) == catalog.AlreadyExists {
		return nil
	}
	s := &seeder{ctx: ctx, writes: writes, admin: admin, err: err}
	s.objects()
	s.policies()
	s.tags()
	s.roles()
	s.workInProgress()
	return s.err
}

// A seeder stops at its first error.
type seeder struct {
	ctx    context.Context
	writes *govern.Service
	admin  *catalog.Caller
	err    error
}

var request = govern.Request{Metalake: Metalake, Reason: new("sample data")}

func do[In, Out any](s *seeder, mutation func(context.Context, *catalog.Caller, In) (Out, error), in In) {
	if s.err == nil {
		_, s.err = mutation(s.ctx, s.admin, in)
	}
}

func ref(objectType catalog.ObjectType, fullName string) catalog.Ref {
	return catalog.Ref{Type: objectType, FullName: fullName}
}

// object describes an object. Each column is a name, a space and a type.
func object(objectType catalog.ObjectType, fullName, comment string, columns ...string) *govern.MetadataObjectInput {
	in := &govern.MetadataObjectInput{Ref: ref(objectType, fullName), Comment: &comment}
	for _, column := range columns {
		name, dataType, _ := strings.Cut(column, " ")
		in.Columns = append(in.Columns, &govern.MetadataColumnInput{Name: name, DataType: &dataType})
	}
	return in
}

func (s *seeder) objects() {
	do(s, s.writes.RegisterObjects, govern.RegisterMetadataObjectsInput{Request: request, Objects: []*govern.MetadataObjectInput{
		object(catalog.Catalog, "lake", "Iceberg tables"),
		object(catalog.Table, "lake.sales.orders", "One row for each order",
			"id bigint", "customer_id bigint", "region varchar", "total decimal(12,2)", "placed_at timestamp"),
		object(catalog.Table, "lake.sales.customers", "One row for each customer",
			"id bigint", "name varchar", "email varchar", "region varchar", "born date"),
		object(catalog.View, "lake.sales.revenue_by_region", "Order totals by region", "region varchar", "revenue decimal(18,2)"),
		object(catalog.Table, "lake.hr.salaries", "Pay by employee and year", "employee_id bigint", "year integer", "amount decimal(12,2)"),
		object(catalog.Schema, "lake.marts", "What dbt builds"),
		object(catalog.Catalog, "kafka", "Event streams"),
		object(catalog.Topic, `kafka.main."orders.v1"`, "Orders as they are placed"),
	}})
}

func (s *seeder) policy(definition catalog.Definition, on ...catalog.Ref) {
	definition.Enabled = true
	do(s, s.writes.CreatePolicy, govern.CreatePolicyInput{Request: request, Definition: definition})
	for _, target := range on {
		do(s, s.writes.AssociatePolicies, govern.AssociatePoliciesInput{
			Request: request, Object: target, PoliciesToAdd: []string{definition.Name},
		})
	}
}

func custom(name, comment string, rules catalog.JSON) catalog.Definition {
	content := &catalog.CustomContent{Types: []catalog.ObjectType{catalog.Catalog, catalog.Schema, catalog.Table}, CustomRules: rules}
	return catalog.Definition{Name: name, Comment: &comment, Content: catalog.PolicyContent{Custom: content}}
}

func (s *seeder) policies() {
	s.policy(custom("retention_30d", "Keep snapshots for thirty days", `{"retentionDays":30}`), ref(catalog.Catalog, "lake"))
	s.policy(custom("freshness_1h", "Load at least once an hour", `{"maxDelayMinutes":60}`), ref(catalog.Table, "lake.sales.orders"))
	s.policy(custom("legal_hold", "Delete nothing until the hold is lifted", `{"hold":true}`), ref(catalog.Schema, "lake.hr"))
}

func (s *seeder) tags() {
	do(s, s.writes.CreateTag, govern.CreateMetadataTagInput{Request: request, Name: "pii", Comment: new("Identifies a person")})
	s.tagColumns("pii", "lake.sales.customers.name", "lake.sales.customers.email", "lake.sales.customers.born")
	s.policy(catalog.Definition{Name: "mask_pii", Comment: new("Only support sees personal data"), Content: catalog.PolicyContent{
		ColumnMask: &catalog.ColumnMaskContent{Masks: []*catalog.ColumnMaskRule{
			{Audience: catalog.Audience{Groups: []string{"support"}}, MaskType: catalog.NoMask},
			{Audience: catalog.Audience{Groups: []string{catalog.PublicGroup}}, MaskType: catalog.Redact},
		}},
	}})
	do(s, s.writes.AssociateTagPolicies, govern.AssociateTagPoliciesInput{Request: request, Tag: "pii", PoliciesToAdd: []string{"mask_pii"}})
}

func grant(on catalog.SecurableType, name string, privileges ...catalog.Privilege) govern.PrivilegeGrantInput {
	return govern.PrivilegeGrantInput{On: govern.SecurableRef{Type: on, Name: &name}, Privileges: privileges, Effect: catalog.Allow}
}

func (s *seeder) role(name, group, comment string, grants ...govern.PrivilegeGrantInput) {
	do(s, s.writes.CreateRole, govern.CreateMetalakeRoleInput{Request: request, Name: name, Comment: &comment})
	do(s, s.writes.GrantPrivileges, govern.ChangePrivilegesInput{Request: request, Role: name, Grants: grants})
	members := []catalog.Principal{{Type: catalog.GroupPrincipal, Name: group}}
	do(s, s.writes.AssignRole, govern.AssignMetalakeRoleInput{Request: request, Role: name, MembersToAdd: members})
}

func (s *seeder) roles() {
	s.role("analyst", "analysts", "Reads sales data",
		grant("CATALOG", "lake", "USE_CATALOG"),
		grant("SCHEMA", "lake.sales", "USE_SCHEMA", "SELECT_TABLE", "SELECT_VIEW"),
		grant("POLICY", "retention_30d", "VIEW_POLICY"))
	s.role("steward", "stewards", "Writes and attaches policies",
		grant("METALAKE", Metalake, "CREATE_POLICY", "APPLY_POLICY", "USE_CATALOG", "USE_SCHEMA", "SELECT_TABLE", "SELECT_VIEW", "CONSUME_TOPIC"))
}
