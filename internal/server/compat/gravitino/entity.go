package gravitino

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/query"
)

// apiVersion is the Gravitino whose routes these are. A client refuses a server that is older than itself.
const apiVersion = "2.0.0"

type versionInfo struct {
	Version     string `json:"version"`
	CompileDate string `json:"compileDate"`
	GitCommit   string `json:"gitCommit"`
}

// An entity is a metalake or an object, with as much as a client needs to get to its policies.
type entity struct {
	Name       string            `json:"name"`
	Comment    *string           `json:"comment,omitzero"`
	Properties map[string]string `json:"properties"`
	Audit      audit             `json:"audit"`

	Type     string `json:"type,omitzero"` // of a catalog
	Provider string `json:"provider,omitzero"`

	Columns      []column      `json:"columns,omitzero"`
	Partitioning []struct{}    `json:"partitioning,omitzero"`
	Distribution *distribution `json:"distribution,omitzero"`
}

// A distribution always says that there is none. The Python client fails on a table that leaves it out.
type distribution struct {
	Strategy string     `json:"strategy"`
	Number   int        `json:"number"`
	FuncArgs []struct{} `json:"funcArgs"`
}

type column struct {
	Name    string       `json:"name"`
	Comment *string      `json:"comment,omitzero"`
	Type    externalType `json:"type"`
}

// An externalType is Gravitino's way to pass on a type as another system spells it.
type externalType struct {
	Type          string `json:"type"`
	CatalogString string `json:"catalogString"`
}

func getVersion(context.Context, *request) (*answer, error) { //nolint:unparam // every route has this shape
	return &answer{Version: &versionInfo{Version: apiVersion, CompileDate: "unknown", GitCommit: "precept"}}, nil
}

func getMetalake(ctx context.Context, r *request) (*answer, error) {
	found, err := r.visibleMetalake(ctx)
	if err != nil {
		return nil, err
	}
	return &answer{Metalake: &entity{Name: found.Name, Comment: found.Comment, Properties: map[string]string{}, Audit: auditOf(found.Audit)}}, nil
}

// load returns the registered object that the path names.
func (r *request) load(ctx context.Context, objectType catalog.ObjectType) (*query.Object, *entity, error) {
	parts := []string{r.Request.PathValue("catalog")}
	if objectType != catalog.Catalog {
		parts = append(parts, strings.Split(r.Request.PathValue("schema"), ":")...)
	}
	if !objectType.IsContainer() {
		parts = append(parts, r.Request.PathValue("name"))
	}
	path, err := catalog.NewPath(objectType, parts)
	if err != nil {
		return nil, nil, err
	}
	found, err := r.session.Object(ctx, r.metalake, path.Ref())
	if err != nil {
		return nil, nil, err
	}
	if found == nil || !found.Registered() {
		return nil, nil, r.explain(ctx, noSuch(objectType), missing(objectType.Noun(), path.FullName()))
	}
	return found, &entity{Name: found.Name(), Comment: found.Comment(), Properties: map[string]string{}, Audit: auditOf(*found.Audit())}, nil
}

// getCatalog gives the type by what the catalog holds, as one of Gravitino's holds a single kind.
func getCatalog(ctx context.Context, r *request) (*answer, error) {
	found, loaded, err := r.load(ctx, catalog.Catalog)
	if err != nil {
		return nil, err
	}
	loaded.Provider = "precept"
	loaded.Type = "relational"
	types := map[catalog.ObjectType]string{catalog.Table: "relational", catalog.Topic: "messaging", catalog.Model: "model", catalog.Fileset: "fileset"}
	filter := &query.ObjectFilter{Under: &catalog.Ref{Type: catalog.Catalog, FullName: found.FullName()}, Types: slices.Collect(maps.Keys(types))}
	first, err := r.session.Objects(ctx, r.metalake, filter, nil, 1, nil)
	if err == nil && len(first.Nodes) > 0 {
		loaded.Type = types[first.Nodes[0].Type()]
	}
	return &answer{Catalog: loaded}, err
}

func getSchema(ctx context.Context, r *request) (*answer, error) {
	found, loaded, err := r.load(ctx, catalog.Schema)
	if err != nil {
		return nil, err
	}
	loaded.Name = strings.Join(found.Path()[1:], ":")
	return &answer{Schema: loaded}, nil
}

func getTable(ctx context.Context, r *request) (*answer, error) {
	found, loaded, err := r.load(ctx, catalog.Table)
	if err != nil {
		return nil, err
	}
	columns, err := everyObject(func(first int, after *string) (*query.MetadataObjectConnection, error) {
		return found.Children(ctx, nil, first, after)
	})
	loaded.Partitioning = []struct{}{}
	loaded.Distribution = &distribution{Strategy: "none", FuncArgs: []struct{}{}}
	loaded.Columns = each(columns, func(c *query.Object) column {
		return column{Name: c.Name(), Comment: c.Comment(), Type: externalType{"external", *cmp.Or(c.DataType(), new("unknown"))}}
	})
	return &answer{Table: loaded}, err
}

func getTopic(ctx context.Context, r *request) (*answer, error) {
	_, loaded, err := r.load(ctx, catalog.Topic)
	return &answer{Topic: loaded}, err
}

func getModel(ctx context.Context, r *request) (*answer, error) {
	_, loaded, err := r.load(ctx, catalog.Model)
	return &answer{Model: loaded}, err
}
