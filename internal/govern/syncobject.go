package govern

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A followed is one object of the source, and what has become of it so far.
type followed struct {
	in       *SourceObjectInput
	path     catalog.Path
	implicit bool // a schema that is only on the path of another object

	id catalog.ID // of its record, from the first stage on

	// past is the record that stood for the same data before, as it was. It is nil for what is new.
	past    *catalog.Node
	renamed map[string]string // from the folded name of each column of past to the one that it has now
	shifted bool              // something happened that could change which policies reach it

	definitionChanged bool
}

// materialized reports whether a table has taken the place of a view, which makes it a copy of what the view read.
func (one *followed) materialized() bool {
	return one.past != nil && one.past.Type == catalog.View && one.path.Type == catalog.Table
}

// followAll goes through the objects a level at a time, so that each finds its parent as the source has it.
func (f *follower) followAll(ctx context.Context) error {
	levels := map[int][]*followed{}
	seen := map[string]bool{}
	add := func(one *followed) {
		key := one.path.Type.Namespace() + "\n" + catalog.Fold(strings.Join(one.path.Parts, "\n"))
		if !seen[key] {
			seen[key] = true
			levels[len(one.path.Parts)] = append(levels[len(one.path.Parts)], one)
		}
	}
	for _, in := range f.in.Objects {
		one := &followed{in: in, path: f.in.pathOf(in)}
		f.followed = append(f.followed, one)
		add(one)
	}
	for _, one := range f.followed {
		for end := 2; end < len(one.path.Parts); end++ {
			schema := catalog.Path{Type: catalog.Schema, Parts: one.path.Parts[:end]}
			add(&followed{in: &SourceObjectInput{Type: catalog.Schema}, path: schema, implicit: true})
		}
	}
	for _, depth := range slices.Sorted(maps.Keys(levels)) {
		if err := f.followLevel(ctx, levels[depth]); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) followLevel(ctx context.Context, level []*followed) error {
	paths := loaders.Each(level, func(one *followed) catalog.Path { return one.path })
	nodes, err := f.draft.Resolve(ctx, paths)
	if err != nil {
		return err
	}
	if err := f.loadPast(ctx, level, nodes); err != nil {
		return err
	}
	parents := map[catalog.ID]*catalog.Object{}
	holds := map[catalog.ID]*catalog.Object{}
	for i, one := range level {
		node := nodes[i]
		if one.implicit && node.Registered() {
			continue
		}
		if err := f.follow(ctx, one, node); err != nil {
			return err
		}
		parent := node.Parent.ID()
		if parents[parent] == nil {
			parents[parent] = node.Parent.Object
			holds[parent] = new(*node.Parent.Object)
		}
		holds[parent].Hold(one.path.Type)
	}
	for id, parent := range parents {
		if len(holds[id].Holds) != len(parent.Holds) {
			f.batch.SaveObject(parent, holds[id])
		}
	}
	return f.settle(f.draft)
}

// loadPast finds what each object was, and reads the columns of them all in one batch.
func (f *follower) loadPast(ctx context.Context, level []*followed, nodes []*catalog.Node) error {
	var known []*followed
	var ids, withColumns []catalog.ID
	for i, one := range level {
		id := *cmp.Or(one.in.Formerly, new(nodes[i].ID()))
		if id != "" {
			known = append(known, one)
			ids = append(ids, id)
			withColumns = append(withColumns, id, cmp.Or(nodes[i].ID(), id))
		}
	}
	pasts, err := f.view.Nodes(ctx, ids)
	if err != nil {
		return err
	}
	for i, one := range known {
		one.past = pasts[i]
		if one.in.Formerly != nil && !f.couldHaveBeen(one.past, one.path) {
			return catalog.Errorf(catalog.Conflict, "what %s was before is no longer in its catalog; run the sync again", one.path)
		}
	}
	_, err = f.view.Columns(ctx, withColumns)
	return err
}

func (f *follower) couldHaveBeen(past *catalog.Node, path catalog.Path) bool {
	return past != nil && past.Type.Namespace() == path.Type.Namespace() && catalog.Fold(past.Catalog().Name) == catalog.Fold(f.in.Catalog)
}

// follow makes the record at a node what the source says. A name keeps all that it carries. If the data
// that is now under it had another name, the record takes on the protection of that one as well.
func (f *follower) follow(ctx context.Context, one *followed, node *catalog.Node) error {
	stored, err := f.recordFor(ctx, one, node)
	if err != nil {
		return err
	}
	node.Name = one.path.Parts[len(one.path.Parts)-1]
	object := f.newObject(node)
	if stored != nil {
		object = new(*stored)
		object.Parent = node.Parent.ID()
		object.Name = node.Name
	}
	one.id = object.ID
	// A source that sees only a part does not overrule one that reads the database.
	if f.in.Partial && object.Origin != nil {
		one.path.Type = object.Type
	}
	if object.Type != one.path.Type {
		one.shifted = true
		if err := f.retype(ctx, object, one.path.Type); err != nil {
			return err
		}
	}
	node.Type = object.Type
	node.Object = object
	if one.past != nil && one.past.ID() != object.ID {
		one.shifted = true
		if err := f.takeOn(ctx, object, one.past); err != nil {
			return err
		}
	}
	object.Missing = false
	isNew := one.past == nil && object.Type.HasColumns()
	object.Tags = f.withTags(object.Tags, one.in.Tags, isNew || one.materialized())
	if one.in.Comment != "" {
		object.Comment = &one.in.Comment
	}
	if !f.in.Partial && !one.implicit {
		object.Ambiguous = one.in.Ambiguous
		object.Origin = &catalog.Origin{Identity: one.in.Identity, Definition: one.in.Definition, Digest: one.in.Digest}
		one.definitionChanged = stored != nil && stored.Origin != nil && stored.Origin.Definition != one.in.Definition
	}
	columns, err := f.followColumns(ctx, one, node, stored)
	if err != nil {
		return err
	}
	return f.save(ctx, one, node, stored, columns)
}

// recordFor returns the record that is to stand at a node, or nil if that is a new one.
func (f *follower) recordFor(ctx context.Context, one *followed, node *catalog.Node) (*catalog.Object, error) {
	if node.Registered() || one.past == nil || !one.in.Moved {
		return node.Object, nil
	}
	one.shifted = true
	if node.Type == catalog.Schema {
		if err := checkMove(one.past.Path(), one.path); err != nil {
			return nil, err
		}
		if err := f.checkDepth(ctx, one.past.Object, len(one.path.Parts)-1); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(f.followed, func(other *followed) bool { return other.id == one.past.ID() }) {
		return nil, catalog.Errorf(catalog.BadInput, "%s is said to be under two names", one.past)
	}
	return one.past.Object, nil
}

// takeOn gives an object the policies, tags and denials of another. It gives nobody a right.
func (f *follower) takeOn(ctx context.Context, object *catalog.Object, other *catalog.Node) error {
	object.Tags = joinTags(object.Tags, other.Assignments())
	if len(other.Attached()) > 0 {
		object.Policies = distinct(slices.Concat(object.Policies, other.Attached()), itself)
	}
	grants, err := loaders.ScanAll(ctx, f.view, 0, record.Granted(other.ID()))
	if err != nil {
		return err
	}
	kind := catalog.SecurableType(object.Type)
	for _, grant := range grants {
		if grant.Denied == 0 {
			continue
		}
		own, err := loaders.LoadOne(ctx, f.draft.View, record.Grant(grant.Role, object.ID))
		if err != nil {
			return err
		}
		own = cmp.Or(own, &catalog.Grant{})
		joined := catalog.Grant{Role: grant.Role, On: object.ID, Type: kind, Allowed: own.Allowed.On(kind), Denied: own.Denied.On(kind)}
		joined.Set(grant.Denied.On(kind), catalog.Deny)
		f.batch.SaveGrant(joined)
	}
	return nil
}

// save stores an object and records what became of it. A digest alone is not worth a revision.
func (f *follower) save(ctx context.Context, one *followed, node *catalog.Node, stored *catalog.Object, columns *catalog.Columns) error {
	object := node.Object
	if slices.ContainsFunc(columns.All(), func(column *catalog.ColumnDef) bool { return column.Missing }) {
		object.Diverge()
	}
	after, err := f.describe(ctx, node.Path(), object)
	if err != nil {
		return err
	}
	if stored == nil {
		created := describeObject(object)
		if columns != nil {
			created["columns"] = describeColumns(columns, nil)
		}
		f.log(objectItem(node), nil, created)
		if len(object.Tags)+len(object.Policies) > 0 {
			f.log(objectItem(node), fields{}, fields{"tags": after["tags"], "policies": after["policies"]})
		}
		f.batch.SaveObject(nil, object)
		return nil
	}
	formerPath := node.Path()
	if one.past != nil && one.past.ID() == stored.ID && stored.Place() != object.Place() {
		formerPath = one.past.Path()
	}
	formerPath.Parts[len(formerPath.Parts)-1] = stored.Name
	before, err := f.describe(ctx, formerPath, stored)
	if err != nil {
		return err
	}
	maps.DeleteFunc(before, func(key string, value any) bool { return reflect.DeepEqual(after[key], value) })
	maps.DeleteFunc(after, func(key string, _ any) bool {
		_, differs := before[key]
		return !differs
	})
	if len(after) > 0 {
		f.modified(&object.Audit)
		f.log(objectItem(node), before, after)
	}
	f.batch.SaveObject(stored, object)
	return nil
}

// describe has all that a sync can change about an object, but for its columns and links.
func (f *follower) describe(ctx context.Context, path catalog.Path, object *catalog.Object) (fields, error) {
	tags, err := f.describeTags(ctx, object.Tags)
	if err != nil {
		return nil, err
	}
	policies, err := loaders.ByID(ctx, f.view, record.Policies, object.Policies)
	if err != nil {
		return nil, err
	}
	policies = without(policies, func(policy *catalog.Policy) bool { return policy == nil })
	definition := ""
	if object.Origin != nil {
		definition = object.Origin.Definition
	}
	return fields{
		"fullName": path.FullName(), "type": object.Type, "comment": object.Comment, "tags": tags, "policies": policyNames(policies),
		"missing": object.Missing, "ambiguous": object.Ambiguous,
		"synced": object.Origin != nil, "identity": object.Identity(), "definition": definition,
	}, nil
}

func (f *follower) describeTags(ctx context.Context, assignments []catalog.Assignment) ([]TagAssignmentInput, error) {
	tags, err := loaders.ByID(ctx, f.draft.View, record.Tags, loaders.Each(assignments, func(a catalog.Assignment) catalog.ID { return a.Tag }))
	live := carried{}
	for i, tag := range tags {
		if tag != nil {
			live[tag] = assignments[i].Value
		}
	}
	return live.describe(), err
}
