package inventory

import (
	"iter"

	"github.com/precept-gql/precept/internal/catalog"
)

// A batch stays well inside the server's limits, so that other writers never wait long for
// one. An object that is larger than a batch goes alone.
const (
	batchBytes     = 4 << 20
	batchColumns   = 30_000
	maxObjectBytes = catalog.MaxBodyBytes - 64<<10 // leaves room for the rest of the request
)

// objectInput is a MetadataObjectInput. What is empty is left out, and so stays as it is.
type objectInput struct {
	catalog.Ref
	Comment  string        `json:"comment,omitempty"`
	Columns  []columnInput `json:"columns,omitempty"`
	Mirrored bool          `json:"mirrored,omitempty"`
}

type columnInput struct {
	Name     string `json:"name"`
	DataType string `json:"dataType,omitempty"`
	Comment  string `json:"comment,omitempty"`
}

// batches yields every object, none before its parent: a catalog that the server made as
// a missing ancestor would not be mirrored. existing holds the full names of catalogs.
func (inv *Inventory) batches(existing map[string]bool) iter.Seq[[]objectInput] {
	return func(yield func([]objectInput) bool) {
		var batch []objectInput
		var bytes, columns int
		for i := range inv.objects {
			o := &inv.objects[i]
			size := inv.encodedSize(o)
			if len(batch) == catalog.MaxBatch || len(batch) > 0 && (bytes+size > batchBytes || columns+len(o.columns) > batchColumns) {
				if !yield(batch) {
					return
				}
				batch, bytes, columns = nil, 0, 0
			}
			input := inv.input(o)
			input.Mirrored = o.objectType == catalog.Catalog && !existing[input.FullName]
			batch, bytes, columns = append(batch, input), bytes+size, columns+len(o.columns)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

func (inv *Inventory) input(o *object) objectInput {
	input := objectInput{Ref: inv.path(o).Ref(), Comment: inv.texts[o.comment], Columns: make([]columnInput, len(o.columns))}
	for i, c := range o.columns {
		input.Columns[i] = columnInput{inv.texts[c.name], inv.texts[c.dataType], inv.texts[c.comment]}
	}
	return input
}

// encodedSize is at least the size of the object's input as JSON.
func (inv *Inventory) encodedSize(o *object) int {
	size := len(`{"type":"FUNCTION","fullName":"","comment":"","columns":[],"mirrored":true},`) +
		escapedSize(inv.path(o).FullName()) + escapedSize(inv.texts[o.comment])
	for _, c := range o.columns {
		size += len(`{"name":"","dataType":"","comment":""},`) +
			escapedSize(inv.texts[c.name]) + escapedSize(inv.texts[c.dataType]) + escapedSize(inv.texts[c.comment])
	}
	return size
}

func escapedSize(text string) int {
	size := len(text)
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '\n':
			size++
		case r < ' ' || r == '\u2028' || r == '\u2029':
			size += len(`\u0000`) - 1
		}
	}
	return size
}
