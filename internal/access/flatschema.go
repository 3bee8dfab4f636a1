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
	for _, path := range pathsOf(decisions, func(d *Decision) bool { return d.FlatSchema }) {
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

// pathsOf returns the paths of some decisions, for the caller to change.
func pathsOf(decisions []*Decision, wanted func(*Decision) bool) []*catalog.Path {
	var paths []*catalog.Path
	for _, d := range decisions {
		if !wanted(d) {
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

// otherSpelling returns a path with its nested schema as one name with dots, or the reverse, if it has such a spelling.
func otherSpelling(path catalog.Path) (_ catalog.Path, possible bool) {
	end := len(path.Parts)
	switch path.Type {
	case catalog.Catalog:
		return catalog.Path{}, false
	case catalog.Schema:
	case catalog.Column:
		end -= 2
	default:
		end--
	}
	levels := path.Parts[1:end]
	if len(levels) == 1 && !strings.Contains(levels[0], ".") {
		return catalog.Path{}, false
	}
	other := []string{strings.Join(levels, ".")}
	if len(levels) == 1 {
		other = strings.Split(levels[0], ".")
	}
	respelled, err := catalog.NewPath(path.Type, slices.Concat(path.Parts[:1], other, path.Parts[end:]))
	return respelled, err == nil
}

// respellSchemas takes the other spelling of a path where the registry knows more of that. Iceberg's namespace
// eu.retail is one name in an export from Trino, and two levels to Polaris, and both must find the same object.
func respellSchemas(ctx context.Context, view *loaders.View, decisions []*Decision) error {
	var paths []*catalog.Path
	var readings []catalog.Path // two for each: as given, and respelled
	for _, path := range pathsOf(decisions, func(d *Decision) bool { return !d.AsSpelled }) {
		other, possible := otherSpelling(*path)
		if possible {
			paths = append(paths, path)
			readings = append(readings, *path, other)
		}
	}
	nodes, err := view.Resolve(ctx, readings)
	if err != nil {
		return err
	}
	for i, path := range paths {
		if familiarity(nodes[2*i+1]) > familiarity(nodes[2*i]) {
			*path = readings[2*i+1]
		}
	}
	return nil
}

// familiarity is 2 for a registered object, 1 for one in a registered schema, and otherwise 0.
func familiarity(node *catalog.Node) int {
	node = node.Judged()
	switch {
	case node.Registered():
		return 2
	case node.Type != catalog.Schema && node.Parent.Registered():
		return 1
	}
	return 0
}
