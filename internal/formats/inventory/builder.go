package inventory

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// A builder gathers records, in any order, into objects. Where rows disagree, the first stands.
type builder struct {
	*Inventory
	warnings        WarningList
	file            *textfile.File
	opts            Options
	textIDs         map[string]textID
	indexes         map[objectKey]int32
	statesTypes     bool
	warnedSpellings map[spelling]bool // those already warned of
}

// systemSchemas describe a database, and hold none of its data.
var systemSchemas = []string{"information_schema", "pg_catalog"}

// An objectKey is what the server tells objects apart by.
type objectKey struct {
	parent    int32
	namespace textID
	folded    string
}

type spelling struct {
	object int32
	name   textID
}

func newBuilder(file *textfile.File, opts Options) *builder {
	return &builder{
		Inventory:       &Inventory{FileName: file.Name(), texts: []string{""}},
		warnings:        WarningList{FileName: file.Name()},
		opts:            opts,
		file:            file,
		textIDs:         map[string]textID{"": 0},
		indexes:         map[objectKey]int32{},
		warnedSpellings: map[spelling]bool{},
	}
}

// keep copies a text, as a cell is a slice of its whole line and would keep that alive.
func (b *builder) keep(text string) textID {
	b.texts = append(b.texts, strings.Clone(text))
	return textID(len(b.texts) - 1)
}

// intern keeps a text once. The names of objects seldom repeat, and are not worth its index.
func (b *builder) intern(text string) textID {
	id, known := b.textIDs[text]
	if !known {
		id = b.keep(text)
		b.textIDs[b.texts[id]] = id
	}
	return id
}

func (b *builder) add(lineNumber int, rec record) error {
	rec[catalogField] = cmp.Or(rec[catalogField], b.opts.Catalog)
	e, err := parseEntry(rec)
	if err != nil {
		return err
	}
	if len(e.path.Parts) > 1 && slices.Contains(systemSchemas, catalog.Fold(e.path.Parts[1])) {
		return nil
	}
	b.statesTypes = b.statesTypes || e.typeStated
	line := uint32(lineNumber)
	at := int32(noParent)
	for level, name := range e.path.Parts {
		at = b.child(at, e.path.TypeAt(level), name, line)
	}
	o := &b.objects[at]
	if e.typeStated {
		if o.typeStated && o.objectType != e.path.Type {
			return fmt.Errorf("%s is a %s in an earlier row, and a table and a view cannot share a name; correct or remove one",
				e.path, o.objectType.Noun())
		}
		o.objectType = e.path.Type
		o.typeStated = true
	}
	for _, comment := range e.objectComments {
		if !fill(&o.comment, b.intern(comment)) {
			b.warnings.Addf(line, "%s has another comment in an earlier row, which stands", e.path)
		}
	}
	if e.column == "" {
		return nil
	}
	o.columns = append(o.columns, column{b.intern(e.column), b.intern(e.dataType), b.intern(e.comment), e.ordinal, line})
	if len(o.columns) > 2*catalog.MaxColumns { // or a row that is repeated without end would fill memory
		b.mergeColumns(o)
		return b.checkSize(o)
	}
	return nil
}

// child finds or adds an object, and returns its index.
func (b *builder) child(parent int32, objectType catalog.ObjectType, name string, line uint32) int32 {
	key := objectKey{parent, b.intern(objectType.Namespace()), catalog.Fold(name)}
	at, known := b.indexes[key]
	if !known {
		at = int32(len(b.objects))
		key.folded = strings.Clone(key.folded)
		b.indexes[key] = at
		b.objects = append(b.objects, object{objectType: objectType, parent: parent, name: b.keep(name), line: line})
	}
	o := &b.objects[at]
	if b.texts[o.name] != name {
		other := spelling{at, b.intern(name)}
		if !b.warnedSpellings[other] {
			b.warnedSpellings[other] = true
			b.warnings.Addf(line, "%q is taken to be %s of line %d, as names ignore case and Unicode form", name, b.path(o), o.line)
		}
	}
	return at
}

// fill sets a text that is still empty, and reports whether the two agree.
func fill(kept *textID, given textID) bool {
	*kept = cmp.Or(*kept, given)
	return given == 0 || given == *kept
}

// finish does what needs all of an object's rows.
func (b *builder) finish() (*Inventory, error) {
	b.Warnings = b.file.Warnings()
	given := objectKey{noParent, b.intern(catalog.Catalog.Namespace()), catalog.Fold(b.opts.Catalog)}
	_, used := b.indexes[given]
	if b.opts.Catalog != "" && !used {
		b.Warnings = append(b.Warnings, fmt.Sprintf("%s: --catalog %q is not used, as every row names another", b.FileName, b.opts.Catalog))
	}
	// These are the largest part of a builder, and the rest does without them.
	b.textIDs = nil
	b.indexes = nil
	for i := range b.objects {
		o := &b.objects[i]
		b.mergeColumns(o)
		if err := b.checkSize(o); err != nil {
			return nil, err
		}
		slices.SortStableFunc(o.columns, func(x, y column) int { return cmp.Compare(x.ordinal, y.ordinal) })
		b.Counts.add(o)
	}
	b.Warnings = append(b.Warnings, b.warnings.Lines()...)
	b.Untyped = b.Counts.Tables > 0 && !b.statesTypes
	return b.Inventory, nil
}

// mergeColumns works a table at a time, so that no index of all columns is ever held.
func (b *builder) mergeColumns(o *object) {
	seen := make(map[string]int, min(len(o.columns), catalog.MaxColumns))
	kept := o.columns[:0]
	for _, c := range o.columns {
		name := b.texts[c.name]
		folded := catalog.Fold(name)
		at, repeated := seen[folded]
		if !repeated {
			seen[folded] = len(kept)
			kept = append(kept, c)
			continue
		}
		first := &kept[at]
		if first.ordinal == noOrdinal {
			first.ordinal = c.ordinal
		}
		sameType := fill(&first.dataType, c.dataType)
		sameComment := fill(&first.comment, c.comment)
		switch {
		case c.name != first.name:
			b.warnings.Addf(c.line, "the column %q of %s is taken to be %q of line %d, as names ignore case and Unicode form",
				name, b.path(o), b.texts[first.name], first.line)
		case !sameType || !sameComment || c.ordinal != noOrdinal && c.ordinal != first.ordinal:
			b.warnings.Addf(c.line, "the column %q of %s has another data type, comment or position on line %d, which stands",
				name, b.path(o), first.line)
		}
	}
	o.columns = kept
}

// checkSize refuses an object that no request could carry.
func (b *builder) checkSize(o *object) error {
	if len(o.columns) > catalog.MaxColumns {
		return b.file.ErrorAt(int(o.columns[catalog.MaxColumns].line), catalog.Errorf(catalog.LimitExceeded,
			"%s has %d columns; the limit is %d, so leave some out", b.path(o), len(o.columns), catalog.MaxColumns))
	}
	size := b.unpack(o).EncodedSize()
	if size > maxObjectBytes {
		return b.file.ErrorAt(int(o.line), catalog.Errorf(catalog.LimitExceeded,
			"%s takes %d bytes with its columns; the limit is %d, so shorten their comments", b.path(o), size, maxObjectBytes))
	}
	return nil
}
