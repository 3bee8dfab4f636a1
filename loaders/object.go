package loaders

import (
	"context"
	"strconv"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/internal/store/record"
)

// pathBytes is about what the nodes from a catalog down to one object take.
const pathBytes = 256

// Resolve returns the node for each path, in one batch a level. What is not
// registered, a catalog included, gives a node without a record.
func (v *View) Resolve(ctx context.Context, paths []catalog.Path) ([]*catalog.Node, error) {
	if err := memory.Charge(ctx, len(paths)*pathBytes); err != nil {
		return nil, err
	}
	levels := 0
	for _, path := range paths {
		levels = max(levels, len(path.Parts))
	}
	nodes := make([]*catalog.Node, len(paths))
	for level := range levels {
		if err := v.resolveLevel(ctx, paths, level, nodes); err != nil {
			return nil, err
		}
	}
	if err := v.LinkPartitions(ctx, nodes); err != nil {
		return nil, err
	}
	return nodes, v.resolveColumns(ctx, nodes)
}

// resolveLevel moves each of the nodes one step down its path.
func (v *View) resolveLevel(ctx context.Context, paths []catalog.Path, level int, nodes []*catalog.Node) error {
	made := make([]catalog.Node, len(paths)) // one allocation for them all
	asked := make([]*catalog.Node, 0, len(paths))
	keys := make([]record.Key[catalog.Object], 0, len(paths))
	for i, path := range paths {
		if level >= len(path.Parts) {
			continue
		}
		made[i] = catalog.Node{Parent: nodes[i], Type: path.TypeAt(level), Name: path.Parts[level]}
		nodes[i] = &made[i]
		if place, possible := v.PlaceOf(nodes[i]); possible {
			asked = append(asked, nodes[i])
			keys = append(keys, record.Object(place))
		}
	}
	objects, err := Load(ctx, v, keys)
	if err != nil {
		return err
	}
	for i, object := range objects {
		if object != nil {
			node := asked[i]
			node.Object = object
			node.Type = object.Type
			node.Name = object.Name
		}
	}
	return nil
}

// PlaceOf returns where a node's record would stand. A column has no place, and nor
// has anything below what is not registered.
func (v *View) PlaceOf(node *catalog.Node) (place catalog.Place, possible bool) {
	parent := v.ID
	if node.Parent != nil {
		parent = node.Parent.ID()
	}
	place = catalog.Place{Parent: parent, Name: catalog.Fold(node.Name), Namespace: node.Type.Namespace()}
	return place, parent != "" && node.Type != catalog.Column
}

func (v *View) resolveColumns(ctx context.Context, nodes []*catalog.Node) error {
	var asked []*catalog.Node
	for _, node := range nodes {
		if node.Type == catalog.Column && node.Parent.Registered() {
			asked = append(asked, node)
		}
	}
	if asked == nil {
		return nil
	}
	lists, err := v.Columns(ctx, Each(asked, func(node *catalog.Node) catalog.ID { return node.Parent.ID() }))
	if err != nil {
		return err
	}
	indexes := map[*catalog.Columns]map[string]*catalog.ColumnDef{}
	for i, node := range asked {
		if indexes[lists[i]] == nil {
			indexes[lists[i]] = lists[i].ByName()
		}
		if column := indexes[lists[i]][catalog.Fold(node.Name)]; column != nil {
			node.Column = column
			node.Name = column.Name
		}
	}
	return nil
}

// Columns returns the columns of each table or view, nil for one that has none.
func (v *View) Columns(ctx context.Context, objects []catalog.ID) ([]*catalog.Columns, error) {
	return Load(ctx, v, Each(objects, record.Columns))
}

// Nodes returns the node for each id of an object or column. It is nil for one that
// was dropped, or lies below something that was.
func (v *View) Nodes(ctx context.Context, ids []catalog.ID) ([]*catalog.Node, error) {
	nodes, err := v.unlinkedNodes(ctx, ids)
	if err != nil {
		return nil, err
	}
	return nodes, v.LinkPartitions(ctx, nodes)
}

func (v *View) unlinkedNodes(ctx context.Context, ids []catalog.ID) ([]*catalog.Node, error) {
	if err := memory.Charge(ctx, len(ids)*pathBytes); err != nil {
		return nil, err
	}
	objectIDs := Each(ids, catalog.ID.Object)
	objects, err := v.objectsAndAncestors(ctx, objectIDs)
	if err != nil {
		return nil, err
	}
	built := map[catalog.ID]*catalog.Node{}
	var build func(catalog.ID) *catalog.Node
	build = func(id catalog.ID) *catalog.Node {
		if object := objects[id]; object != nil && built[id] == nil {
			if parent := build(object.Parent); parent != nil || object.Parent == v.ID {
				built[id] = parent.Child(object)
			}
		}
		return built[id]
	}
	nodes := Each(objectIDs, build)
	return nodes, v.descendToColumns(ctx, ids, nodes)
}

// objectsAndAncestors climbs from the ids, one batch a level, and then loads every object on the way.
func (v *View) objectsAndAncestors(ctx context.Context, ids []catalog.ID) (map[catalog.ID]*catalog.Object, error) {
	var keys []record.Key[catalog.Object]
	seen := map[catalog.ID]bool{v.ID: true}
	for len(ids) > 0 {
		var asked []record.Key[catalog.Place]
		for _, id := range ids {
			if !seen[id] {
				seen[id] = true
				asked = append(asked, record.Place(id))
			}
		}
		places, err := Load(ctx, v, asked)
		if err != nil {
			return nil, err
		}
		ids = nil
		for _, place := range places {
			if place != nil {
				ids = append(ids, place.Parent)
				keys = append(keys, record.Object(*place))
			}
		}
	}
	loaded, err := Load(ctx, v, keys)
	if err != nil {
		return nil, err
	}
	objects := make(map[catalog.ID]*catalog.Object, len(loaded))
	for _, object := range loaded {
		if object != nil {
			objects[object.ID] = object
		}
	}
	return objects, nil
}

// descendToColumns replaces the table's node with the column's, wherever the id is a column's.
func (v *View) descendToColumns(ctx context.Context, ids []catalog.ID, nodes []*catalog.Node) error {
	var asked []int
	for i, node := range nodes {
		if node != nil && node.ID() != ids[i] {
			asked = append(asked, i)
		}
	}
	lists, err := v.Columns(ctx, Each(asked, func(i int) catalog.ID { return nodes[i].ID() }))
	if err != nil {
		return err
	}
	for j, i := range asked {
		table := nodes[i]
		nodes[i] = nil
		number, _ := strconv.Atoi(string(ids[i][len(table.ID())+1:]))
		for _, column := range lists[j].All() {
			if column.Number == number {
				nodes[i] = table.ColumnChild(column)
				break
			}
		}
	}
	return nil
}
