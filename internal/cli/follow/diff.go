package follow

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A diff matches the objects of a source with those of the registry. It is the same for every kind of source.
//
// A name that both have is one object. An identity that the source shows under another name than the registry
// does is the same data, and is sent with what it was formerly. The server works out what follows for protection.
type diff struct {
	source   *source.Catalog
	registry *registry

	byKey      map[string]*registered // under the names that they have once their schemas are renamed
	byIdentity map[string]*registered
	told       map[*source.Object]*registered
	forced     map[*source.Object]bool // to be sent, whatever the digest says

	former  map[*source.Object]*registered
	renamed map[*registered]bool
	fresh   map[string]bool // the keys whose record is not the one that the last sync left there

	changed          []*source.Object
	gone, superseded []*registered
}

func compare(from *source.Catalog, with *registry, renames []Rename) (*diff, error) {
	d := &diff{
		source: from, registry: with,
		byIdentity: map[string]*registered{}, told: map[*source.Object]*registered{}, forced: map[*source.Object]bool{},
		former: map[*source.Object]*registered{}, renamed: map[*registered]bool{}, fresh: map[string]bool{},
	}
	for _, object := range with.objects {
		if object.Origin.Identity != "" {
			d.byIdentity[object.Origin.Identity] = object
		}
	}
	d.index()
	if err := d.refuseEmptiness(); err != nil {
		return nil, err
	}
	// The digests stand for what the source said, so they are taken before anything is added to that.
	for _, object := range from.Objects {
		object.Digest = digestOf(object)
	}
	for _, rename := range renames {
		if err := d.tell(rename); err != nil {
			return nil, err
		}
	}
	for _, object := range from.Objects {
		d.findFormer(object)
	}
	d.findChanged()
	d.findGone()
	return d, nil
}

func (d *diff) index() {
	d.byKey = make(map[string]*registered, len(d.registry.objects))
	for _, object := range d.registry.objects {
		d.byKey[object.key()] = object
	}
}

// refuseEmptiness takes a source that suddenly shows nothing for one that has failed.
func (d *diff) refuseEmptiness() error {
	isTable := func(object *source.Object) bool { return object.Type.HasColumns() }
	wasThere := func(object *registered) bool { return object.Type.HasColumns() && !object.Missing && d.covers(object) }
	if d.source.Partial || slices.ContainsFunc(d.source.Objects, isTable) || !slices.ContainsFunc(d.registry.objects, wasThere) {
		return nil
	}
	return fmt.Errorf("the source shows no table in catalog %q, though the registry has some; nothing was changed. "+
		"If they are really all gone, drop them from the registry by name", d.source.Name)
}

func (d *diff) covers(object *registered) bool {
	return d.source.Covers(source.SchemaOf(object.Type, object.Path))
}

func digestOf(object *source.Object) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(object) // it holds only text, and a hash takes any
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// findFormer notes what an object was, if that had another name. Schemas come before what they hold.
func (d *diff) findFormer(object *source.Object) {
	key := source.Key(object.Type, object.Path)
	here := d.byKey[key]
	former := d.told[object]
	if former == nil && (here == nil || here.Origin.Identity != object.Identity) {
		former = d.byIdentity[object.Identity]
	}
	if former == nil || former == here || former.Type.Namespace() != object.Type.Namespace() {
		return
	}
	d.former[object] = former
	object.Formerly = &former.ID
	object.Moved = !d.source.Partial && d.covers(former) && d.source.Find(former.key()) == nil && !d.renamed[former]
	if !object.Moved {
		return
	}
	if here != nil {
		// What a schema held may still have to be moved out of it, so it is left to count as gone.
		if object.Type != catalog.Schema {
			d.superseded = append(d.superseded, former)
		}
		return
	}
	d.renamed[former] = true
	d.fresh[key] = true
	d.move(former, object.Path)
}

// move gives a record, and all that lies below it, the name that it is about to have.
func (d *diff) move(record *registered, path []string) {
	if record.Type != catalog.Schema {
		delete(d.byKey, record.key())
		record.Path = path
		d.byKey[record.key()] = record
		return
	}
	old := record.Path
	for _, object := range d.registry.objects {
		if len(source.SchemaOf(object.Type, object.Path)) >= len(old) && slices.Equal(object.Path[:len(old)], old) {
			object.Path = slices.Concat(path, object.Path[len(old):])
		}
	}
	d.index()
}

func (d *diff) findChanged() {
	for _, object := range d.source.Objects {
		key := source.Key(object.Type, object.Path)
		here := d.byKey[key]
		if here == nil || here.Origin.Digest == "" {
			d.fresh[key] = true
		}
		if here != nil && object.TypeUnknown {
			object.Type = here.Type
		}
	}
	for _, object := range d.source.Objects {
		key := source.Key(object.Type, object.Path)
		relinks := slices.ContainsFunc(linksOf(object), func(other string) bool { return d.fresh[other] })
		if d.fresh[key] || relinks || d.forced[object] || d.former[object] != nil || d.byKey[key].Origin.Digest != object.Digest {
			d.changed = append(d.changed, object)
		}
	}
}

// linksOf returns the keys of the tables that an object is a partition of, or reads.
func linksOf(object *source.Object) []string {
	var keys []string
	for _, fullName := range slices.Concat(object.PartitionOf, object.DependsOn) {
		path, err := catalog.Ref{Type: catalog.Table, FullName: fullName}.Path()
		if err == nil {
			keys = append(keys, source.Key(path.Type, path.Parts[1:]))
		}
	}
	return keys
}

// findGone lists each object before the schema that holds it.
func (d *diff) findGone() {
	if d.source.Partial {
		return
	}
	superseded := map[*registered]bool{}
	for _, object := range d.superseded {
		superseded[object] = true
	}
	// A schema stays for as long as something in it does that the source was not asked about.
	holdsOthers := map[string]bool{}
	for _, object := range slices.Backward(d.registry.objects) {
		stays := !d.covers(object) || d.source.Find(object.key()) != nil || holdsOthers[object.key()]
		if stays {
			holdsOthers[source.Key(catalog.Schema, object.Path[:len(object.Path)-1])] = true
		} else if !superseded[object] {
			d.gone = append(d.gone, object)
		}
	}
}
