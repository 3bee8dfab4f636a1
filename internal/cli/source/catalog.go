package source

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/govern"
)

// A Catalog is all that a source has in one catalog, under names that Precept can keep.
type Catalog struct {
	Name     string
	Objects  []*Object // each after its schema
	Partial  bool      // the source sees only a part, so what it lacks may still exist
	Warnings []string

	schemas catalog.Patterns // nil for all
	byKey   map[string]*Object
}

// An Object is a schema, a table or a view.
type Object struct {
	govern.SourceObjectInput
	TypeUnknown bool // it passes for a table, but may be a view
}

// A Column is a column, or a field of one.
type Column = govern.SourceColumnInput

func newCatalog(ownName string, options Options) (*Catalog, error) {
	c := &Catalog{Name: ownName, byKey: map[string]*Object{}}
	if options.Catalog != "" {
		c.Name = options.Catalog
	}
	if c.Name == "" {
		return nil, errors.New("the source does not say what its catalog is called; name it with --catalog")
	}
	if len(options.Schemas) > 0 {
		c.schemas = catalog.NewPatterns(options.Schemas)
	}
	return c, catalog.CheckName("catalog", c.Name)
}

// Key is the same for the paths, below a catalog, that name one object.
func Key(objectType catalog.ObjectType, path []string) string {
	return objectType.Namespace() + "\n" + catalog.Fold(strings.Join(path, "\n"))
}

// Find returns the object with a key, or nil.
func (c *Catalog) Find(key string) *Object { return c.byKey[key] }

// Covers reports whether the source was asked about a schema, given by its levels.
func (c *Catalog) Covers(schema []string) bool {
	return c.schemas == nil || c.schemas.Match(catalog.Fold(strings.Join(schema, ":")))
}

// FullName returns that of a table or view at a path below the catalog.
func (c *Catalog) FullName(path []string) string {
	return catalog.Path{Type: catalog.Table, Parts: append([]string{c.Name}, path...)}.FullName()
}

// SchemaOf returns the levels of a schema, or of the one that holds an object.
func SchemaOf(objectType catalog.ObjectType, path []string) []string {
	if objectType == catalog.Schema {
		return path
	}
	return path[:len(path)-1]
}

func (c *Catalog) warnf(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// add takes an object in, with the schemas above it, unless it is in another schema or has a name that Precept cannot keep.
func (c *Catalog) add(object *Object) {
	if !c.Covers(SchemaOf(object.Type, object.Path)) {
		return
	}
	path, err := catalog.NewPath(object.Type, append([]string{c.Name}, object.Path...))
	if err != nil {
		c.warnf("%s %q is left out: %v", object.Type.Noun(), strings.Join(object.Path, "."), err)
		return
	}
	for end := 1; end < len(object.Path); end++ {
		if c.byKey[Key(catalog.Schema, object.Path[:end])] == nil {
			c.put(&Object{SourceObjectInput: govern.SourceObjectInput{Type: catalog.Schema, Path: object.Path[:end]}})
		}
	}
	object.Comment = shortened(object.Comment)
	c.tidyColumns(object, path)
	c.forgetUnnameableLinks(object)

	namesake := c.byKey[Key(object.Type, object.Path)]
	switch {
	case namesake == nil:
		c.put(object)
	case object.Type.HasColumns():
		namesake.Ambiguous = true
		c.warnf("%s has a namesake that differs only in letter case; they count as one, and no query of them is rewritten", path)
	case slices.Equal(namesake.Path, object.Path):
		*namesake = *object
	}
}

func (c *Catalog) put(object *Object) {
	c.byKey[Key(object.Type, object.Path)] = object
	c.Objects = append(c.Objects, object)
}

func (c *Catalog) tidyColumns(object *Object, path catalog.Path) {
	seen := make(map[string]bool, len(object.Columns))
	object.Columns = slices.DeleteFunc(object.Columns, func(column *Column) bool {
		if err := catalog.CheckName("column", column.Name); err != nil {
			c.warnf("a column of %s is left out: %v", path, err)
			return true
		}
		folded := catalog.Fold(column.Name)
		if seen[folded] {
			object.Ambiguous = true
			c.warnf("%s has two columns %q, but for letter case; they count as one, and no query of it is rewritten", path, column.Name)
			return true
		}
		seen[folded] = true
		column.Comment = shortened(column.Comment)
		column.DataType = shortened(column.DataType)
		return false
	})
}

// forgetUnnameableLinks makes what a view reads unknown if some of it cannot be named.
func (c *Catalog) forgetUnnameableLinks(object *Object) {
	unnameable := func(fullName string) bool {
		_, err := catalog.Ref{Type: catalog.Table, FullName: fullName}.Path()
		return err != nil
	}
	if len(object.DependsOn) > catalog.MaxLinks || slices.ContainsFunc(object.DependsOn, unnameable) {
		object.DependsOn = nil
	}
	object.PartitionOf = slices.DeleteFunc(object.PartitionOf, unnameable)
	slices.Sort(object.DependsOn)
	object.DependsOn = slices.Compact(object.DependsOn)
}

// shortened cuts a text to what can be stored.
func shortened(text string) string {
	if len(text) <= catalog.MaxTextBytes && utf8.ValidString(text) {
		return text
	}
	return strings.ToValidUTF8(text[:min(len(text), catalog.MaxTextBytes)], "")
}

// digestOf tells one query of a view from another.
func digestOf(query string) string {
	sum := sha256.Sum256([]byte(query))
	return hex.EncodeToString(sum[:8])
}
