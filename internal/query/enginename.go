package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// splitSchemas reads names from SQL, where a schema is one name. One with colons stands for nested levels,
// unless it is registered as it is. So does one with dots, as Trino shows Iceberg's namespaces, if its first
// level is registered. Where both readings are, it could mean either.
func (l *lake) splitSchemas(ctx context.Context, paths []*catalog.Path) error {
	var ambiguous []*catalog.Path
	var readings []catalog.Path
	for _, path := range paths {
		if path == nil || len(path.Parts) < 2 || !strings.ContainsAny(path.Parts[1], ":.") {
			continue
		}
		levels := strings.Split(path.Parts[1], ":")
		if len(levels) == 1 {
			levels = strings.Split(path.Parts[1], ".")
		}
		if nested, err := catalog.NewPath(catalog.Schema, append([]string{path.Parts[0]}, levels...)); err == nil {
			ambiguous, readings = append(ambiguous, path), append(readings, catalog.Path{Type: catalog.Schema, Parts: path.Parts[:2]}, nested)
		}
	}
	nodes, err := l.view.Resolve(ctx, readings)
	if err != nil {
		return err
	}
	for i, path := range ambiguous {
		flat, nested, colons := nodes[2*i], nodes[2*i+1], strings.Contains(path.Parts[1], ":")
		switch rooted := nested.Lineage()[1].Registered(); {
		case !flat.Registered() && (colons || rooted):
			path.Parts = slices.Concat(readings[2*i+1].Parts, path.Parts[2:])
		case flat.Registered() && (colons && rooted || nested.Registered()):
			return catalog.Errorf(catalog.BadInput, "the schema %q could be a nested one, or the one with that very name; rename one of them", path.Parts[1])
		}
	}
	return nil
}
