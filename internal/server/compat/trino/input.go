package trino

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
	"github.com/precept-gql/precept/internal/server/compat"
)

// input is what the plugin sends, as far as it is used. The tags spare the decoder a search in any letter case.
type input struct {
	Context struct {
		Identity struct {
			User   string   `json:"user"`
			Groups []string `json:"groups"`
		} `json:"identity"`
		Properties catalog.JSON `json:"properties"` // from the plugin's context file
	} `json:"context"`
	Action struct {
		Operation       string     `json:"operation"`
		Resource        resource   `json:"resource"`
		TargetResource  resource   `json:"targetResource"`
		FilterResources []resource `json:"filterResources"`
	} `json:"action"`
}

// A resource has one of its members set. Most are pointers, as a batch can have 100,000 resources.
type resource struct {
	User     struct{ User string }
	Catalog  struct{ Name string }
	Schema   *name `json:"schema"`
	Table    *name `json:"table"`
	Function *name `json:"function"`
	Column   *name `json:"column"`
}

// A name has the members that its kind of resource has.
type name struct {
	CatalogName  string   `json:"catalogName"`
	SchemaName   string   `json:"schemaName"`
	TableName    string   `json:"tableName"`
	FunctionName string   `json:"functionName"`
	ColumnName   string   `json:"columnName"`
	ColumnType   string   `json:"columnType"`
	Columns      []string `json:"columns"`
}

// given returns the name, which is empty if the resource is of another kind.
func (n *name) given() name {
	if n == nil {
		return name{}
	}
	return *n
}

func (in input) Subject() (query.AccessSubjectInput, catalog.JSON, error) {
	identity := in.Context.Identity
	if identity.User == "" || in.Action.Operation == "" {
		return query.AccessSubjectInput{}, "", compat.Malformed("the input needs context.identity.user and action.operation")
	}
	return query.AccessSubjectInput{User: identity.User, Groups: identity.Groups}, in.Context.Properties, nil
}

func (in input) batch() ([]resource, error) {
	resources := in.Action.FilterResources
	switch {
	case resources == nil:
		return nil, compat.Malformed("this route needs action.filterResources")
	case len(resources) > catalog.MaxEngineBatch:
		return nil, catalog.Errorf(catalog.LimitExceeded,
			"filterResources has %d entries; the limit is %d", len(resources), catalog.MaxEngineBatch)
	default:
		return resources, nil
	}
}

func (in input) expect(operation string) error {
	if in.Action.Operation != operation {
		return compat.Malformed("this route answers %s, not %.80q; check the plugin's URIs", operation, in.Action.Operation)
	}
	return nil
}

// path returns the object of a type that the resource names.
func (r resource) path(objectType catalog.ObjectType) (catalog.Path, error) {
	var parts []string
	var members string
	switch objectType {
	case catalog.Catalog:
		parts = []string{r.Catalog.Name}
		members = "catalog with name"
	case catalog.Schema:
		schema := r.Schema.given()
		parts = []string{schema.CatalogName, schema.SchemaName}
		members = "schema with catalogName and schemaName"
	case catalog.Function:
		function := r.Function.given()
		parts = []string{function.CatalogName, function.SchemaName, function.FunctionName}
		members = "function with catalogName, schemaName and functionName"
	default:
		table := r.Table.given()
		parts = []string{table.CatalogName, table.SchemaName, table.TableName}
		members = "table with catalogName, schemaName and tableName"
	}
	if slices.Contains(parts, "") {
		return catalog.Path{}, compat.Malformed("the resource needs a %s", members)
	}
	return catalog.Path{Type: objectType, Parts: parts}, nil
}

// filteredByTrino are the tables of the catalog system of which Trino shows each user only the rows that it has asked about.
var filteredByTrino = []string{"metadata.catalogs", "metadata.table_comments", "metadata.materialized_views", "runtime.queries"}

// builtIn reports whether an object is Trino's own. It has no data but names, which Trino asks about one by one.
func builtIn(path catalog.Path) bool {
	system := path.Parts[0] == "system"
	switch path.Type {
	case catalog.Catalog:
		return system
	case catalog.Function:
		return system && path.Parts[1] == "builtin"
	case catalog.Table:
		if system && slices.Contains(filteredByTrino, path.Parts[1]+"."+path.Parts[2]) {
			return true
		}
	}
	schema := path.Parts[1]
	isFunctionSchema := schema == "builtin" && path.Type == catalog.Schema
	return schema == "information_schema" || system && (schema == "jdbc" || isFunctionSchema)
}
