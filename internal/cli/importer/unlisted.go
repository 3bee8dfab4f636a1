package importer

import (
	"context"
	"fmt"

	"github.com/precept-gql/precept/internal/catalog"
)

const unlistedQuery = `query ImportUnlisted($metalake: String!, $catalog: String!) {
  metadataObject(metalake: $metalake, type: CATALOG, fullName: $catalog) { protectedObjects { type fullName } }
}`

// warnOfUnlisted names what has protection on it, lies in one of the file's schemas, and is not in the file.
// If that was renamed, its data is now under a name that has none.
func (im *importer) warnOfUnlisted(ctx context.Context, existingCatalogs map[string]bool) error {
	var protected []catalog.Path
	for _, name := range im.inventory.CatalogNames() {
		if !existingCatalogs[name] {
			continue
		}
		var found struct {
			MetadataObject *struct{ ProtectedObjects []catalog.Ref }
		}
		err := im.client.DoPatiently(ctx, unlistedQuery, map[string]string{"metalake": im.metalake, "catalog": name}, &found)
		// Whoever may register only a few tables is not told what protects the others.
		if catalog.CodeOf(err) == catalog.Forbidden || err == nil && found.MetadataObject == nil {
			continue
		}
		if err != nil {
			return fmt.Errorf("the file was imported, but looking for protected objects that it lacks failed: %w", err)
		}
		for _, ref := range found.MetadataObject.ProtectedObjects {
			path, err := ref.Path()
			if err != nil {
				return err
			}
			protected = append(protected, path)
		}
	}
	for _, path := range im.inventory.Lacks(protected) {
		im.typeWarnings.Addf(0, "%s is protected, and is not in the file; if it was renamed, its data has no protection "+
			"under the new name, which `precept sync --rename` would give it", path)
	}
	return nil
}
