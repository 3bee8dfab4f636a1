package follow

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/cli/source"
)

// A batch stays well inside the server's limits, so that other writers never wait long for one.
const (
	batchColumns = 30_000
	batchBytes   = 4 << 20
)

// A batch is what one call sends.
type batch struct {
	groups           []group
	gone, superseded []catalog.ID
	last             bool
}

// A group is objects that should be one revision: those that have taken one another's names. If a run ended
// between two of them, the registry could no longer tell where the data of the second had been.
type group []*source.Object

func (b batch) objects() []*source.Object { return slices.Concat(b.groups...) }

func (b batch) size() int { return len(b.objects()) + len(b.gone) + len(b.superseded) }

// halves splits a batch that is too large, and a group only if there is no other way.
func (b batch) halves() (first, second batch) {
	groups := b.groups
	if len(groups) == 1 {
		groups = []group{groups[0][:len(groups[0])/2], groups[0][len(groups[0])/2:]}
	}
	first = batch{groups: groups[:len(groups)/2], gone: b.gone[:len(b.gone)/2], superseded: b.superseded[:len(b.superseded)/2]}
	second = batch{groups: groups[len(groups)/2:], gone: b.gone[len(b.gone)/2:], superseded: b.superseded[len(b.superseded)/2:], last: b.last}
	return first, second
}

// batches returns the calls of a run, in order. Nothing goes until all else is in place. There is always one.
func (d *diff) batches() []batch {
	batches := []batch{{}}
	var objects, columns, bytes int
	for _, next := range d.groups() {
		moreColumns, moreBytes := weigh(next)
		full := objects+len(next) > catalog.MaxBatch || columns+moreColumns > batchColumns || bytes+moreBytes > batchBytes
		if full && objects > 0 {
			batches = append(batches, batch{})
			objects, columns, bytes = 0, 0, 0
		}
		current := &batches[len(batches)-1]
		current.groups = append(current.groups, next)
		objects += len(next)
		columns += moreColumns
		bytes += moreBytes
	}

	gone := idsOf(d.gone)
	superseded := idsOf(d.superseded)
	current := &batches[len(batches)-1]
	if objects+len(gone)+len(superseded) <= catalog.MaxBatch {
		current.gone = gone
		current.superseded = superseded
	} else {
		for some := range slices.Chunk(superseded, catalog.MaxBatch) {
			batches = append(batches, batch{superseded: some})
		}
		for some := range slices.Chunk(gone, catalog.MaxBatch) {
			batches = append(batches, batch{gone: some})
		}
	}
	batches[len(batches)-1].last = true
	return batches
}

func idsOf(objects []*registered) []catalog.ID {
	var ids []catalog.ID
	for _, object := range objects {
		ids = append(ids, object.ID)
	}
	return ids
}

func weigh(objects group) (columns, bytes int) {
	const overhead = 60
	for _, object := range objects {
		columns += len(object.Columns)
		bytes += overhead*(4+len(object.DependsOn)) + len(object.Comment)
		for _, column := range object.Columns {
			bytes += overhead + len(column.Name) + len(column.DataType) + len(column.Comment)
		}
	}
	return columns, bytes
}

// groups orders the changes: schemas first, and then each table after those that it is linked to.
func (d *diff) groups() []group {
	changed := map[string]*source.Object{}
	for _, object := range d.changed {
		changed[source.Key(object.Type, object.Path)] = object
	}
	// An object's partners have its former name, or had its present one.
	partners := map[*source.Object][]*source.Object{}
	for _, object := range d.changed {
		if d.former[object] == nil {
			continue
		}
		other := changed[d.former[object].key()]
		if other != nil && other != object {
			partners[object] = append(partners[object], other)
			partners[other] = append(partners[other], object)
		}
	}

	var groups []group
	var found group
	visited := map[*source.Object]bool{}
	var visit func(*source.Object)
	visit = func(object *source.Object) {
		if object == nil || visited[object] {
			return
		}
		visited[object] = true
		for _, key := range linksOf(object) {
			visit(changed[key])
		}
		found = append(found, object)
		for _, partner := range partners[object] {
			visit(partner)
		}
	}
	schemasFirst := slices.Clone(d.changed)
	slices.SortStableFunc(schemasFirst, func(a, b *source.Object) int { return rank(a) - rank(b) })
	for _, object := range schemasFirst {
		found = nil
		visit(object)
		size := 1
		if slices.ContainsFunc(found, func(one *source.Object) bool { return partners[one] != nil }) {
			size = catalog.MaxBatch
		}
		groups = slices.AppendSeq(groups, slices.Chunk(found, size))
	}
	return groups
}

func rank(object *source.Object) int {
	if object.Type == catalog.Schema {
		return 0
	}
	return 1
}
