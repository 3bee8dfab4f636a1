package trino

import (
	"context"
	"iter"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/catalog"
)

// Trino names the columns of a query when it asks whether they may be read, but not when it asks for the
// filter and the masks. A policy whose condition reads the columns could give those requests different
// terms. This file makes sure that a read is allowed only if it will get terms at least as strict as its own.

// wholeTable asks about a read of any of a table's columns. The read itself is what gets logged.
func wholeTable(path catalog.Path) access.Request {
	request := check(authz.Read, path).Request
	request.WholeTable = true
	request.Unlogged = true
	return request
}

// followsFromWholeTable reports whether the filter and masks of the whole table include those of a read.
// The registered columns are all that the two requests are sure to share, so the whole is taken to be those.
func followsFromWholeTable(read *access.Decision) bool {
	whole, withheld := readablePart(read, append([]*catalog.ColumnDef{}, read.Registered...))
	if !carriable(whole) || slices.ContainsFunc(read.Touched, func(column *catalog.ColumnDef) bool { return withheld[column.Name] }) {
		return false
	}
	if !read.Terms.OnColumnNames {
		return true
	}
	masks := masksByColumn(whole.Masks())
	follows := func(part *enforce.Decision) bool {
		sameFilter := part.RowFilter == "" || part.RowFilter == whole.RowFilter
		otherMask := func(mask enforce.Mask) bool { return masks[mask.Column] != mask.Expression }
		return carriable(part) && sameFilter && !slices.ContainsFunc(slices.Collect(part.Masks()), otherMask)
	}
	if !follows(read.Terms) {
		return false
	}
	// Trino drops the mask of a column that it may not read alone, so each of those reads must follow too.
	for _, column := range read.Touched {
		if masks[column.Name] != "" && !follows(read.TermsFor([]*catalog.ColumnDef{column})) {
			return false
		}
	}
	return true
}

// maxTriedColumns is the widest table whose columns are tried one by one.
const maxTriedColumns = 2000

// readablePart returns the terms of reading some columns. If that is denied, it withholds those that are
// denied alone, and returns the terms of the others. The decision must be one that privileges allow.
func readablePart(d *access.Decision, columns []*catalog.ColumnDef) (_ *enforce.Decision, withheld map[string]bool) {
	terms := d.TermsFor(columns)
	if terms.Denial == nil || len(columns) > maxTriedColumns || d.TermsFor(columns[:0]).Denial != nil {
		return terms, nil
	}
	withheld = map[string]bool{}
	for i, column := range columns {
		if d.TermsFor(columns[i:i+1]).Denial != nil {
			withheld[column.Name] = true
		}
	}
	return d.TermsFor(without(columns, withheld)), withheld
}

func without(columns []*catalog.ColumnDef, names map[string]bool) []*catalog.ColumnDef {
	return slices.DeleteFunc(append([]*catalog.ColumnDef{}, columns...), func(column *catalog.ColumnDef) bool { return names[column.Name] })
}

// narrow makes a denied decision on wholeTable one about the columns that may be read, and returns the others.
func narrow(d *access.Decision) (withheld map[string]bool) {
	if d.Allowed() || !d.Privileged() {
		return nil
	}
	d.Terms, withheld = readablePart(d, d.Touched)
	d.Touched = without(d.Touched, withheld)
	return withheld
}

// carriable reports whether Trino can apply some terms. Its plugin has no way to carry a row limit.
func carriable(terms *enforce.Decision) bool { return terms.Denial == nil && terms.MaxRows == nil }

// wholeTableMasks returns the masks of an allowed decision on wholeTable. A column that only Trino knows
// must not lift a mask that followsFromWholeTable counted on, so the masks of the registered columns alone come last and win.
func wholeTableMasks(ctx context.Context, d *access.Decision, withheld map[string]bool) ([]enforce.Mask, error) {
	masks, err := d.Masks(ctx)
	registered := len(without(d.Registered, withheld))
	if err != nil || !d.Terms.OnColumnNames || registered == 0 || registered == len(d.Touched) {
		return masks, err
	}
	return slices.AppendSeq(masks, d.TermsFor(d.Touched[:registered]).Masks()), nil
}

func masksByColumn(masks iter.Seq[enforce.Mask]) map[string]string {
	expressions := map[string]string{}
	for mask := range masks {
		expressions[mask.Column] = mask.Expression
	}
	return expressions
}
