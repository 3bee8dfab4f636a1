package query

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// An Object is a catalog, or something in one, that the caller may see. It need not be registered: a table that
// Precept has no record of still inherits from what lies above it. It carries the caller's rights on it, against
// which the guard checks the @rule of each field.
type Object struct {
	node   *catalog.Node
	lake   *lake
	rights rights.Rights

	scopeLoader *loaders.ScopeLoader // shared with its siblings; set by shareScopeLoader before the object leaves this package
}

// object admits a node, and returns nil if it is missing, hidden or under an unknown catalog.
func (l *lake) object(node *catalog.Node) *Object {
	if node == nil || !node.Catalog().Registered() {
		return nil
	}
	if r := l.subject.OnObject(node); r.Visible() {
		return &Object{node: node, lake: l, rights: r}
	}
	return nil
}

// above admits a node of the object's own lineage, which its scope loader already covers.
func (o *Object) above(node *catalog.Node) *Object {
	ancestor := o.lake.object(node)
	if ancestor != nil {
		ancestor.scopeLoader = o.scopeLoader
	}
	return ancestor
}

func (l *lake) objectsByPath(ctx context.Context, paths []catalog.Path) ([]*Object, error) {
	nodes, err := l.view.Resolve(ctx, paths)
	if err != nil {
		return nil, err
	}
	return l.shareScopeLoader(loaders.Each(nodes, l.object)), nil
}

// Object returns the named object.
func (s *Session) Object(ctx context.Context, metalake string, ref catalog.Ref) (*Object, error) {
	path, err := ref.Path()
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	objects, err := l.objectsByPath(ctx, []catalog.Path{path})
	if err != nil {
		return nil, err
	}
	return objects[0], nil
}

// ObjectByID returns a registered object.
func (s *Session) ObjectByID(ctx context.Context, metalake string, id catalog.ID) (*Object, error) {
	l, err := s.lake(ctx, metalake)
	if l == nil {
		return nil, err
	}
	objects, err := l.objectsByID(ctx, []catalog.ID{id})
	if err != nil {
		return nil, err
	}
	return objects[0], nil
}

// objectsByID takes any text for an id, and gives nil for one that Precept never gave out.
func (l *lake) objectsByID(ctx context.Context, ids []catalog.ID) ([]*Object, error) {
	nodes, err := l.view.Nodes(ctx, loaders.Each(ids, func(id catalog.ID) catalog.ID {
		if catalog.CheckName("", string(id)) != nil {
			return ""
		}
		return id
	}))
	if err != nil {
		return nil, err
	}
	for i, node := range nodes {
		if node != nil && node.ID() != ids[i] {
			nodes[i] = nil
		}
	}
	return l.shareScopeLoader(loaders.Each(nodes, l.object)), nil
}

// ID returns the object's identity, or one derived from its name while it is not registered.
func (o *Object) ID() string {
	if id := o.node.ID(); id != "" {
		return string(id)
	}
	parts := append([]string{string(o.lake.view.ID), o.Kind()}, loaders.Each(o.Path(), catalog.Fold)...)
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return "unregistered-" + hex.EncodeToString(sum[:16])
}

// Metalake returns the name of the object's metalake.
func (o *Object) Metalake() string { return o.lake.subject.Metalake.Name }

// Type returns the registered type, or else the one asked for.
func (o *Object) Type() catalog.ObjectType { return o.node.Type }

// Kind returns the type as a string.
func (o *Object) Kind() string { return string(o.node.Type) }

// FullName returns the dotted name.
func (o *Object) FullName() string { return o.node.Path().FullName() }

// Name returns the last part of the path.
func (o *Object) Name() string { return o.node.Name }

// Path returns the bare parts of the name.
func (o *Object) Path() []string { return o.node.Path().Parts }

// Registered reports whether there is a record of the object.
func (o *Object) Registered() bool { return o.node.Registered() }

// Mirrored reports whether the object's catalog is mirrored.
func (o *Object) Mirrored() bool { return o.node.Mirrored() }

// Comment returns the comment, if there is one.
func (o *Object) Comment() *string {
	switch {
	case o.node.Object != nil:
		return o.node.Object.Comment
	case o.node.Column != nil:
		return o.node.Column.Comment
	}
	return nil
}

// Properties returns the properties, which a column lacks.
func (o *Object) Properties() catalog.JSON {
	if o.node.Object == nil {
		return catalog.EmptyObject
	}
	return o.node.Object.Properties.OrEmpty()
}

// DataType returns a column's type, if it has one.
func (o *Object) DataType() *string {
	if o.node.Column == nil {
		return nil
	}
	return o.node.Column.DataType
}

// SecurityMode returns a view's mode, if it has one.
func (o *Object) SecurityMode() *catalog.SecurityMode {
	if o.node.Object == nil {
		return nil
	}
	return o.node.Object.SecurityMode
}

// Owner returns the owner of a registered object; a column's is its table's.
func (o *Object) Owner() *catalog.Principal {
	if !o.Registered() {
		return nil
	}
	return &o.node.Judged().Object.Owner
}

// Audit returns who made and changed a registered object; a column's is its table's.
func (o *Object) Audit() *catalog.Audit {
	if !o.Registered() {
		return nil
	}
	return &o.node.Judged().Object.Audit
}

// CallerOperations returns what privileges and ownership let the caller do.
func (o *Object) CallerOperations() []authz.Action { return o.rights.Operations() }

// CallerCanSetOwner reports whether the caller may give the object away.
func (o *Object) CallerCanSetOwner() bool {
	return o.Registered() && o.node.Column == nil && o.rights.May(authz.Own)
}

// Parent returns the object above.
func (o *Object) Parent() *Object { return o.above(o.node.Parent) }

// Rights returns the caller's rights on the object.
func (o *Object) Rights() rights.Rights { return o.rights }

func (o *Object) String() string { return o.node.String() }
