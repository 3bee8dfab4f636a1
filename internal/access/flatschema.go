package access

import (
	"context"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// splitFlatSchemas reads names that come from SQL, where a schema is one name.
//
// A schema with colons stands for nested levels, unless it is registered under that very name. So does one
// with dots, which is how Trino shows Iceberg's namespaces, if its first level is registered. Where both
// readings are registered the name is ambiguous, which is an error.
func splitFlatSchemas(ctx context.Context, view *loaders.View, decisions []*Decision) error {
	var splittable []*catalog.Path
	var readings []catalog.Path // two for each: the schema as one name, and as levels
	for _, path := range flatPaths(decisions) {
		if nested, possible := nestedReading(*path); possible {
			splittable = append(splittable, path)
			readings = append(readings, catalog.Path{Type: catalog.Schema, Parts: path.Parts[:2]}, nested)
		}
	}
	nodes, err := view.Resolve(ctx, readings)
	if err != nil {
		return err
	}
	for i, path := range splittable {
		flat, nested := nodes[2*i], nodes[2*i+1]
		hasColons := strings.Contains(path.Parts[1], ":")
		firstLevelExists := nested.Lineage()[1].Registered()
		switch {
		case !flat.Registered() && (hasColons || firstLevelExists):
			path.Parts = slices.Concat(readings[2*i+1].Parts, path.Parts[2:])
		case flat.Registered() && (hasColons && firstLevelExists || nested.Registered()):
			return catalog.Errorf(catalog.BadInput,
				"the schema %q could be a nested one, or the one with that very name; rename one of them", path.Parts[1])
		}
	}
	return nil
}

// flatPaths returns the paths that come from SQL, for the caller to change.
func flatPaths(decisions []*Decision) []*catalog.Path {
	var paths []*catalog.Path
	for _, d := range decisions {
		if !d.FlatSchema {
			continue
		}
		paths = append(paths, &d.Path)
		if d.Destination != nil {
			d.Destination = new(*d.Destination)
			paths = append(paths, d.Destination)
		}
	}
	return paths
}

// nestedReading returns the schema of a path as nested levels, if it can be read so.
func nestedReading(path catalog.Path) (_ catalog.Path, possible bool) {
	if len(path.Parts) < 2 || !strings.ContainsAny(path.Parts[1], ":.") {
		return catalog.Path{}, false
	}
	levels := strings.Split(path.Parts[1], ":")
	if len(levels) == 1 {
		levels = strings.Split(path.Parts[1], ".")
	}
	nested, err := catalog.NewPath(catalog.Schema, append([]string{path.Parts[0]}, levels...))
	return nested, err == nil
}
