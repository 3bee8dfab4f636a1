package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// A dbtFolder is the folder `target` of a dbt project. dbt sees only a part of a database.
type dbtFolder struct {
	path    string
	options Options
}

// A dbtNode is a model, a seed, a snapshot or a source of manifest.json.
type dbtNode struct {
	ResourceType                                           string `json:"resource_type"`
	Database, Schema, Name, Alias, Identifier, Description string
	Tags                                                   []string
	RawCode                                                string `json:"raw_code"`
	Config                                                 struct{ Materialized string }
	DependsOn                                              struct{ Nodes []string } `json:"depends_on"`
	Columns                                                map[string]dbtColumn
}

type dbtColumn struct {
	Name, Description string
	DataType          string `json:"data_type"`
	Tags              []string
	Config            struct{ Tags []string }
}

// A dbtRelation is what `dbt docs generate` found in the database, in catalog.json.
type dbtRelation struct {
	Metadata struct{ Type string }
	Columns  map[string]struct {
		Name, Type string
		Index      int
	}
}

// A dbtFile has both kinds of entry by their unique ids.
type dbtFile[T any] struct{ Nodes, Sources map[string]*T }

func readDbtFile[T any](f dbtFolder, name string) (map[string]*T, error) {
	file, err := textfile.Open(filepath.Join(f.path, name), nil, catalog.MaxInventoryBytes, f.options.Encoding)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var read dbtFile[T]
	if err := json.NewDecoder(file).Decode(&read); err != nil {
		return nil, fmt.Errorf("%s is cut off, or is not dbt's: %w", file.Name(), err)
	}
	if read.Nodes == nil {
		return nil, fmt.Errorf("%s has no nodes, so it is not dbt's", file.Name())
	}
	maps.Copy(read.Nodes, read.Sources)
	maps.DeleteFunc(read.Nodes, func(_ string, entry *T) bool { return entry == nil })
	return read.Nodes, nil
}

func (f dbtFolder) Read(context.Context) ([]*Catalog, error) {
	nodes, err := readDbtFile[dbtNode](f, "manifest.json")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no manifest.json; name the folder `target` of a dbt project, after `dbt build`", f.path)
	}
	if err != nil {
		return nil, err
	}
	relations, err := readDbtFile[dbtRelation](f, "catalog.json")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}

	project := dbtProject{nodes: nodes, relations: relations, catalog: f.options.Catalog}
	var catalogs []*Catalog
	byDatabase := map[string]*Catalog{}
	for _, id := range slices.Sorted(maps.Keys(nodes)) {
		node := nodes[id]
		if !node.isRelation() {
			continue
		}
		database := catalog.Fold(node.Database)
		if byDatabase[database] == nil {
			byDatabase[database], err = newCatalog(node.Database, f.options)
			if err != nil {
				return nil, err
			}
			byDatabase[database].Partial = true
			catalogs = append(catalogs, byDatabase[database])
		}
		// A source may be declared twice, or be a model of the same project.
		object := project.object(id)
		if byDatabase[database].Find(Key(object.Type, object.Path)) == nil {
			byDatabase[database].add(object)
		}
	}
	return catalogs, f.check(catalogs, relations != nil)
}

func (f dbtFolder) check(catalogs []*Catalog, hasCatalogFile bool) error {
	switch {
	case len(catalogs) == 0:
		return fmt.Errorf("the manifest in %s has no model or source", f.path)
	case len(catalogs) > 1 && f.options.Catalog != "":
		return fmt.Errorf("the project in %s spans %d databases, so --catalog cannot name them; leave it out", f.path, len(catalogs))
	case !hasCatalogFile:
		catalogs[0].warnf("%s has no catalog.json, so only documented columns are known; run `dbt docs generate`", f.path)
	}
	return nil
}

func (n *dbtNode) isRelation() bool {
	return slices.Contains([]string{"model", "seed", "snapshot", "source"}, n.ResourceType) && n.Config.Materialized != "ephemeral"
}

func (n *dbtNode) path() []string { return []string{n.Schema, cmp.Or(n.Alias, n.Identifier, n.Name)} }

type dbtProject struct {
	nodes     map[string]*dbtNode
	relations map[string]*dbtRelation
	catalog   string // in place of the database's name, or empty
}

var viewWords = regexp.MustCompile(`(?i)view$|^dynamic.table$`)

func (p dbtProject) object(id string) *Object {
	node := p.nodes[id]
	relation := cmp.Or(p.relations[id], &dbtRelation{})
	kind := cmp.Or(node.Config.Materialized, relation.Metadata.Type)
	object := &Object{TypeUnknown: kind == ""}
	object.Type = catalog.Table
	if viewWords.MatchString(kind) {
		object.Type = catalog.View
	}
	if object.Type == catalog.View && node.ResourceType == "model" {
		object.DependsOn = p.reads(node, map[*dbtNode]bool{})
	}
	object.Path = node.path()
	object.Comment = node.Description
	object.Tags = node.Tags
	object.Columns = dbtColumns(node, relation)
	return object
}

var (
	reference = regexp.MustCompile(`\{\{-?\s*(ref|source)\s*\([\w\s'",=.-]*\)\s*-?\}\}`)
	noCode    = regexp.MustCompile(`(?s)\{#.*?#\}|\{\{-?\s*config\s*\(.*?\)\s*-?\}\}`)
)

// readsOnlyReferences reports whether a model is a plain SELECT, with no macro, that names all its tables through ref or source.
func readsOnlyReferences(code string) bool {
	const standIn = "precept_reference"
	code = reference.ReplaceAllString(noCode.ReplaceAllString(code, ""), standIn)
	if strings.Contains(code, "{") {
		return false
	}
	query, err := sql.Parse(code, sql.PostgreSQL, "catalog", "schema")
	return err == nil && !slices.ContainsFunc(query.Tables(), func(table sql.Table) bool { return table.Name != standIn })
}

// reads returns what a model reads, through the ephemeral ones. It is nil if that is not known.
func (p dbtProject) reads(node *dbtNode, seen map[*dbtNode]bool) []string {
	if !readsOnlyReferences(node.RawCode) {
		return nil
	}
	names := []string{}
	for _, id := range node.DependsOn.Nodes {
		other := p.nodes[id]
		switch {
		case other == nil:
			return nil
		case other.isRelation():
			parts := append([]string{cmp.Or(p.catalog, other.Database)}, other.path()...)
			names = append(names, catalog.Path{Type: catalog.Table, Parts: parts}.FullName())
		case !seen[other]:
			seen[other] = true
			further := p.reads(other, seen)
			if further == nil {
				return nil
			}
			names = append(names, further...)
		}
	}
	return names
}

// dbtColumns returns those that the database had, if that is known, and otherwise the documented ones.
func dbtColumns(node *dbtNode, relation *dbtRelation) []*Column {
	documented := map[string]dbtColumn{}
	var columns []*Column
	for _, key := range slices.Sorted(maps.Keys(node.Columns)) {
		column := node.Columns[key]
		documented[catalog.Fold(column.Name)] = column
		columns = append(columns, &Column{Name: column.Name, DataType: column.DataType})
	}
	if len(relation.Columns) > 0 {
		columns = nil
		byIndex := func(a, b string) int { return relation.Columns[a].Index - relation.Columns[b].Index }
		for _, key := range slices.SortedFunc(maps.Keys(relation.Columns), byIndex) {
			columns = append(columns, &Column{Name: relation.Columns[key].Name, DataType: relation.Columns[key].Type})
		}
	}
	for _, column := range columns {
		written := documented[catalog.Fold(column.Name)]
		column.Comment = written.Description
		column.Tags = slices.Concat(written.Tags, written.Config.Tags)
	}
	return columns
}
