package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

const lookUpsPerQuery = 100

type lookedUp struct {
	Registered, Mirrored bool
	Type                 catalog.ObjectType
}

// existingCatalogs returns the full names, as the file spells them, of its catalogs that the caller can see.
func (im *importer) existingCatalogs(ctx context.Context) (map[string]bool, error) {
	types, err := im.registeredTypes(ctx, catalog.Catalog, im.inventory.CatalogNames())
	if err != nil {
		return nil, err
	}
	existing := make(map[string]bool, len(types))
	for name := range types {
		existing[name] = true
	}
	return existing, nil
}

// settleTypes deals with the tables of a batch that are registered as views, and the reverse. In a mirrored catalog a type
// that the file states is right, and otherwise the registered one is. It reports whether there were any.
func (im *importer) settleTypes(ctx context.Context, batch []objectInput) (changed bool, _ error) {
	isRelation := func(in objectInput) bool { return in.Type.Namespace() == catalog.Table.Namespace() }
	var names []string
	for _, in := range batch {
		if isRelation(in) {
			names = append(names, in.FullName)
		}
	}
	types, err := im.registeredTypes(ctx, catalog.Table, names)
	if err != nil {
		return false, err
	}
	for i, in := range batch {
		registered, found := types[in.FullName]
		if !found || !isRelation(in) || registered.Type == in.Type {
			continue
		}
		changed = true
		if in.TypeStated && registered.Mirrored {
			batch[i].CorrectType = true
			continue
		}
		if in.TypeStated {
			im.typeWarnings.Addf(in.Line,
				"%s is a %s here, but stays the %s that it is registered as; to change that, drop it and import again",
				in.FullName, in.Type.Noun(), registered.Type.Noun())
		}
		batch[i].Type = registered.Type
	}
	return changed, nil
}

// registeredTypes looks up full names, and leaves out those that the caller sees no record of.
func (im *importer) registeredTypes(ctx context.Context, as catalog.ObjectType, names []string) (map[string]*lookedUp, error) {
	types := map[string]*lookedUp{}
	for chunk := range slices.Chunk(names, lookUpsPerQuery) {
		variables := map[string]string{"metalake": im.metalake, "type": string(as)}
		for i, name := range chunk {
			variables[alias(i)] = name
		}
		var found map[string]*lookedUp
		if err := im.client.DoPatiently(ctx, lookUpQuery(len(chunk)), variables, &found); err != nil {
			return nil, err
		}
		for i, name := range chunk {
			object := found[alias(i)]
			if object != nil && object.Registered {
				types[name] = object
			}
		}
	}
	return types, nil
}

func alias(i int) string { return fmt.Sprintf("o%d", i) }

// lookUpQuery takes each name as a variable, named like its field.
func lookUpQuery(count int) string {
	var parameters, fields strings.Builder
	for i := range count {
		fmt.Fprintf(&parameters, ", $%s: String!", alias(i))
		fmt.Fprintf(&fields, "  %s: metadataObject(metalake: $metalake, type: $type, fullName: $%[1]s) { registered mirrored type }\n", alias(i))
	}
	return "query ImportLookUp($metalake: String!, $type: MetadataObjectType!" + parameters.String() + ") {\n" + fields.String() + "}"
}
