package polaris

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/compat"
)

// An entity is something of Polaris's. Its parents come outermost first, one for each level of a namespace.
type entity struct {
	Type, Name string
	Parents    []entity
}

// unnamed stands for the name of something new, of which Polaris says only where it goes.
const unnamed = "*"

// unknown stands for the name of a table or view in a federated catalog, of which Polaris says only where it lies.
const unknown = "?"

// entityTypes are what Polaris calls each type of object.
var entityTypes = map[catalog.ObjectType]string{
	catalog.Catalog: "CATALOG",
	catalog.Schema:  "NAMESPACE",
	catalog.Table:   "TABLE_LIKE",
	catalog.View:    "TABLE_LIKE",
	catalog.Model:   "SEMANTIC_MODEL",
}

// split returns the names of the catalog and namespaces that an entity is or lies in, and whether it is one of them.
func (e entity) split() (containers []string, isContainer bool, _ error) {
	chain := slices.DeleteFunc(append(slices.Clone(e.Parents), e), func(link entity) bool { return link.Type == "ROOT" })
	for i, link := range chain {
		switch {
		case link.Name == "":
			return nil, false, compat.Malformed("a %.40q has no name", link.Type)
		case i == 0 && link.Type == "CATALOG", i > 0 && link.Type == "NAMESPACE":
			containers = append(containers, link.Name)
		case i == 0 || i < len(chain)-1:
			return nil, false, compat.Malformed("the parents of %.300q must be a CATALOG and then NAMESPACEs", e.Name)
		}
	}
	return containers, len(containers) == len(chain), nil
}

// A locator finds the object that an action is about.
type locator func(entity) (catalog.Path, error)

// the finds the entity itself.
func the(objectType catalog.ObjectType) locator {
	return func(e entity) (catalog.Path, error) {
		if e.Type != entityTypes[objectType] {
			return catalog.Path{}, compat.Malformed("%.300q is a %.40q, but must be a %s", e.Name, e.Type, entityTypes[objectType])
		}
		parts, isContainer, err := e.split()
		if !isContainer {
			parts = append(parts, e.Name)
		}
		return catalog.Path{Type: objectType, Parts: parts}, err
	}
}

// theOrAny finds the entity itself, or a stand-in for any that lies in it.
func theOrAny(objectType catalog.ObjectType) locator {
	return func(e entity) (catalog.Path, error) {
		if e.Type != entityTypes[catalog.Catalog] && e.Type != entityTypes[catalog.Schema] {
			return the(objectType)(e)
		}
		parts, _, err := e.split()
		if len(parts) == 1 {
			parts = append(parts, unknown)
		}
		return catalog.Path{Type: objectType, Parts: append(parts, unknown)}, err
	}
}

// aNew finds what is to be created. Polaris names the place for it, or in some versions the thing.
func aNew(objectType catalog.ObjectType) locator {
	return func(e entity) (catalog.Path, error) {
		if objectType != catalog.Schema && e.Type == entityTypes[objectType] {
			return the(objectType)(e)
		}
		parts, isContainer, err := e.split()
		if err == nil && !isContainer {
			err = compat.Malformed("%.300q is a %.40q, in which no %s can be created", e.Name, e.Type, objectType.Noun())
		}
		return catalog.Path{Type: objectType, Parts: append(parts, unnamed)}, err
	}
}

// container finds the innermost catalog or namespace that the entity is or lies in.
func container(e entity) (catalog.Path, error) {
	parts, _, err := e.split()
	switch {
	case err != nil:
		return catalog.Path{}, err
	case len(parts) == 0:
		return catalog.Path{}, compat.Malformed("%.300q lies in no catalog", e.Name)
	case len(parts) == 1:
		return catalog.Path{Type: catalog.Catalog, Parts: parts}, nil
	default:
		return catalog.Path{Type: catalog.Schema, Parts: parts}, nil
	}
}

// itsCatalog finds the catalog that the entity is or lies in.
func itsCatalog(e entity) (catalog.Path, error) {
	path, err := container(e)
	if err != nil {
		return path, err
	}
	return catalog.Path{Type: catalog.Catalog, Parts: path.Parts[:1]}, nil
}
