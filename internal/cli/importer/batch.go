package importer

import (
	"iter"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/inventory"
)

// A batch stays well inside the server's limits, so that other writers never wait long for
// one. An object that is larger than a batch goes alone.
const (
	batchBytes   = 4 << 20
	batchColumns = 30_000
)

// objectInput is a MetadataObjectInput.
type objectInput struct {
	inventory.Object
	Mirrored    bool `json:"mirrored,omitempty"`
	CorrectType bool `json:"correctType,omitempty"`
}

// batches yields every object, none before its parent: a catalog that the server made as
// a missing ancestor would not be mirrored. existing holds the full names of catalogs.
func batches(inv *inventory.Inventory, existing map[string]bool) iter.Seq[[]objectInput] {
	return func(yield func([]objectInput) bool) {
		var next batch
		for object := range inv.Objects() {
			size := object.EncodedSize()
			if !next.hasRoom(size, len(object.Columns)) {
				if !yield(next.objects) {
					return
				}
				next = batch{}
			}
			mirrored := object.Type == catalog.Catalog && !existing[object.FullName]
			next.objects = append(next.objects, objectInput{Object: object, Mirrored: mirrored})
			next.bytes += size
			next.columns += len(object.Columns)
		}
		if len(next.objects) > 0 {
			yield(next.objects)
		}
	}
}

// A batch is the objects that one mutation registers.
type batch struct {
	objects        []objectInput
	bytes, columns int
}

func (b batch) hasRoom(bytes, columns int) bool {
	if len(b.objects) == 0 {
		return true
	}
	return len(b.objects) < catalog.MaxBatch && b.bytes+bytes <= batchBytes && b.columns+columns <= batchColumns
}
