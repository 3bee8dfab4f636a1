package query

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// splitSchemas reads names from SQL, where a schema is one name. One with colons stands for
// nested levels, unless it is registered as it is. If both are, it could mean either.
func (l *lake) splitSchemas(ctx context.Context, paths []*catalog.Path) error {
	var ambiguous []*catalog.Path
	var readings []catalog.Path
	for _, path := range paths {
		if path == nil || len(path.Parts) < 2 || !strings.Contains(path.Parts[1], ":") {
			continue
		}
		if nested, err := catalog.NewPath(catalog.Schema, append([]string{path.Parts[0]}, strings.Split(path.Parts[1], ":")...)); err == nil {
			ambiguous, readings = append(ambiguous, path), append(readings, catalog.Path{Type: catalog.Schema, Parts: path.Parts[:2]}, nested)
		}
	}
	nodes, err := l.view.Resolve(ctx, readings)
	if err != nil {
		return err
	}
	for i, path := range ambiguous {
		switch flat, nested := nodes[2*i], nodes[2*i+1]; {
		case !flat.Registered():
			path.Parts = slices.Concat(readings[2*i+1].Parts, path.Parts[2:])
		case nested.Lineage()[1].Registered():
			return catalog.Errorf(catalog.BadInput, "the schema %q could be a nested one, or the one with colons in its name; rename one of them", path.Parts[1])
		}
	}
	return nil
}
