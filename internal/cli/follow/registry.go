package follow

import (
	"context"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A registered is a schema, table or view as the registry has it.
type registered struct {
	ID      catalog.ID
	Type    catalog.ObjectType
	Path    []string // below the catalog
	Missing bool
	Origin  origin
}

type origin struct{ Identity, Digest string }

// A registry is what Precept has of one catalog.
type registry struct {
	exists, synced bool
	objects        []*registered // each after its schema
}

const registryQuery = `query SyncRegistry($metalake: String!, $catalog: String!, $after: String) {
  catalog: metadataObject(metalake: $metalake, type: CATALOG, fullName: $catalog) { origin { digest } }
  page: metadataObjects(metalake: $metalake, first: 1000, after: $after,
      filter: {under: {type: CATALOG, fullName: $catalog}, types: [SCHEMA, TABLE, VIEW]}) {
    nodes { id type path missing origin { identity digest } }
    pageInfo { hasNextPage endCursor }
  }
}`

func readRegistry(ctx context.Context, server *client.Client, metalake, name string) (*registry, error) {
	fullName := catalog.Path{Type: catalog.Catalog, Parts: []string{name}}.FullName()
	variables := map[string]string{"metalake": metalake, "catalog": fullName}
	read := &registry{}
	for {
		var data struct {
			Catalog *struct{ Origin *origin }
			Page    struct {
				Nodes    []*registered
				PageInfo client.PageInfo
			}
		}
		if err := server.DoPatiently(ctx, registryQuery, variables, &data); err != nil {
			return nil, err
		}
		read.exists = data.Catalog != nil
		read.synced = read.exists && data.Catalog.Origin != nil
		for _, object := range data.Page.Nodes {
			object.Path = object.Path[1:]
			read.objects = append(read.objects, object)
		}
		if !data.Page.PageInfo.HasNextPage {
			return read, nil
		}
		variables["after"] = data.Page.PageInfo.EndCursor
	}
}

func (r *registered) key() string { return source.Key(r.Type, r.Path) }
