package govern

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/precept-gql/precept/internal/access/protection"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// A columnMatch pairs the source's columns of one table with the registry's, by the same rules as for objects.
type columnMatch struct {
	*follower
	of    *followed
	table *catalog.Node

	stored map[string]*catalog.ColumnDef // the record's own, by folded name
	given  map[string]bool               // the folded names that the source has

	// The columns that stood for the same data. They are the record's own, unless the table has taken another's name.
	pastByName, pastByIdentity map[string]*catalog.ColumnDef
	ownPast                    bool

	after catalog.Columns
	used  map[*catalog.ColumnDef]bool // the stored ones that live on, under any name
}

// followColumns saves and returns the columns of a table, whose record was stored or is new.
func (f *follower) followColumns(ctx context.Context, one *followed, table *catalog.Node, stored *catalog.Object) (*catalog.Columns, error) {
	if !table.Type.HasColumns() {
		return nil, nil
	}
	var before *catalog.Columns
	var err error
	if stored != nil {
		before, err = loaders.LoadOne(ctx, f.view, record.Columns(stored.ID))
		if err != nil {
			return nil, err
		}
	}
	m := &columnMatch{follower: f, of: one, table: table, stored: before.ByName(), given: map[string]bool{}, used: map[*catalog.ColumnDef]bool{}}
	given, err := m.loadPast(ctx)
	if err != nil || given == nil {
		return before, err
	}
	if before != nil {
		m.after = catalog.Columns{Numbered: before.Numbered, Reordered: before.Reordered}
	}
	for _, column := range given {
		m.given[catalog.Fold(column.Name)] = true
	}
	for _, column := range given {
		if err := m.follow(ctx, column, stored); err != nil {
			return nil, err
		}
	}
	if err := m.settleTheRest(ctx, before); err != nil {
		return nil, err
	}
	return &m.after, m.save(ctx, before)
}

// loadPast returns the source's columns. If it does not know them, a table that takes another's place has that one's.
func (m *columnMatch) loadPast(ctx context.Context) ([]*SourceColumnInput, error) {
	one := m.of
	one.renamed = map[string]string{}
	if one.past == nil {
		return one.in.Columns, nil
	}
	past, err := loaders.LoadOne(ctx, m.view, record.Columns(one.past.ID()))
	if err != nil {
		return nil, err
	}
	m.ownPast = one.past.ID() == m.table.ID()
	m.pastByName = past.ByName()
	m.pastByIdentity = map[string]*catalog.ColumnDef{}
	sameTable := one.in.Identity != "" && one.in.Identity == one.past.Object.Identity()
	for _, column := range past.All() {
		if sameTable && column.Identity != "" {
			m.pastByIdentity[column.Identity] = column
		}
	}
	if one.in.Columns != nil {
		return one.in.Columns, nil
	}
	var assumed []*SourceColumnInput
	for _, column := range past.All() {
		one.renamed[catalog.Fold(column.Name)] = catalog.Fold(column.Name)
		if !m.ownPast {
			assumed = append(assumed, &SourceColumnInput{Name: column.Name})
		}
	}
	return assumed, nil
}

// follow adds the record of one of the source's columns.
func (m *columnMatch) follow(ctx context.Context, in *SourceColumnInput, storedTable *catalog.Object) error {
	name := catalog.Fold(in.Name)
	past := cmp.Or(m.pastByName[catalog.Fold(in.Formerly)], m.pastByIdentity[in.Identity], m.pastByName[name])
	stored := m.stored[name]
	if past != nil {
		m.of.renamed[catalog.Fold(past.Name)] = cmp.Or(m.movedTo(past), name)
		m.of.shifted = m.of.shifted || catalog.Fold(past.Name) != name
	}
	if past != nil && m.ownPast && !m.given[catalog.Fold(past.Name)] && !m.used[past] {
		m.used[past] = true
		stored = cmp.Or(stored, past)
	}
	m.used[stored] = true

	column := &catalog.ColumnDef{Number: m.after.Numbered + 1}
	assign(column, stored)
	m.after.Numbered = max(m.after.Numbered, column.Number)
	column.Missing = false
	if past != nil {
		column.Tags = joinTags(column.Tags, past.Tags)
	}
	column.Tags = m.withTags(column.Tags, in.Tags, m.of.past != nil && stored == nil && past == nil)
	m.describeAs(column, in, storedTable)
	if reflect.DeepEqual(column, stored) {
		column = stored
	}
	m.after.List = append(m.after.List, column)
	if storedTable == nil || column == stored {
		return nil
	}
	return m.logColumn(ctx, stored, column)
}

// movedTo returns the folded name that a past column has been found under, if that is not its own.
func (m *columnMatch) movedTo(past *catalog.ColumnDef) string {
	name := m.of.renamed[catalog.Fold(past.Name)]
	if name == catalog.Fold(past.Name) {
		return ""
	}
	return name
}

// describeAs takes on what the source says. One that sees only a part does not overrule one that reads the database.
func (m *columnMatch) describeAs(column *catalog.ColumnDef, in *SourceColumnInput, storedTable *catalog.Object) {
	defers := m.in.Partial && storedTable != nil && storedTable.Origin != nil && column.Name != ""
	if !defers {
		column.Name = in.Name
	}
	if in.DataType != "" && !defers {
		column.DataType = &in.DataType
	}
	if in.Comment != "" {
		column.Comment = &in.Comment
	}
	if !m.in.Partial {
		column.Identity = in.Identity
		column.PrimaryKey = in.PrimaryKey
	}
}

// settleTheRest deals with the stored columns that the source did not name.
func (m *columnMatch) settleTheRest(ctx context.Context, before *catalog.Columns) error {
	for _, stored := range before.All() {
		if m.used[stored] {
			continue
		}
		if m.in.Partial {
			m.after.List = append(m.after.List, stored)
			continue
		}
		if err := m.lose(ctx, stored); err != nil {
			return err
		}
	}
	if m.in.Partial {
		position := map[int]int{}
		for i, stored := range before.All() {
			position[stored.Number] = i - len(before.All())
		}
		slices.SortStableFunc(m.after.List, func(a, b *catalog.ColumnDef) int { return position[a.Number] - position[b.Number] })
	}
	return nil
}

// lose drops a column that is gone, or keeps it as missing if it carries a tag.
func (m *columnMatch) lose(ctx context.Context, stored *catalog.ColumnDef) error {
	tags, err := m.describeTags(ctx, stored.Tags)
	if err != nil {
		return err
	}
	node := m.table.ColumnChild(stored)
	if len(tags) == 0 && len(m.pastByIdentity) == 0 {
		if err := m.suspectRename(ctx, node); err != nil {
			return err
		}
	}
	if len(tags) == 0 || m.in.Prune {
		// A filter may have come with its tag.
		m.of.shifted = m.of.shifted || len(tags) > 0
		return m.logColumn(ctx, stored, nil)
	}
	m.reportMissing(node, stored.Missing)
	if stored.Missing {
		m.after.List = append(m.after.List, stored)
		return nil
	}
	missing := *stored
	missing.Missing = true
	missing.Identity = ""
	missing.PrimaryKey = false
	m.after.List = append(m.after.List, &missing)
	return m.logColumn(ctx, stored, &missing)
}

func (m *columnMatch) save(ctx context.Context, before *catalog.Columns) error {
	if slices.Equal(before.All(), m.after.List) {
		return nil
	}
	if err := checkColumnCount(len(m.after.List)); err != nil {
		return catalog.At(err, "%s", m.table)
	}
	m.after.Reordered = m.after.Reordered || !slices.IsSortedFunc(m.after.List, func(a, b *catalog.ColumnDef) int { return a.Number - b.Number })
	m.batch.SaveColumns(m.table.ID(), before, &m.after)
	if before == nil {
		return nil
	}
	numbers := func(columns []*catalog.ColumnDef) []int {
		return loaders.Each(columns, func(column *catalog.ColumnDef) int { return column.Number })
	}
	was := numbers(before.All())
	is := numbers(m.after.List)
	if !slices.Equal(was, is) && slices.Equal(slices.Sorted(slices.Values(was)), slices.Sorted(slices.Values(is))) {
		m.log(objectItem(m.table), fields{}, fields{"columnsReordered": true})
	}
	reranks, err := protection.ReranksFilter(ctx, m.view, before.All(), m.after.List)
	if reranks {
		m.alarmf("%s: a tag that was on every column no longer is, or the reverse, which can change the row filter that wins", m.table)
	}
	return err
}

// logColumn records a change to a column of a table that was there before. Either side may be nil.
func (m *columnMatch) logColumn(ctx context.Context, before, after *catalog.ColumnDef) error {
	var sides [2]fields
	for i, column := range []*catalog.ColumnDef{before, after} {
		if column == nil {
			continue
		}
		tags, err := m.describeTags(ctx, column.Tags)
		if err != nil {
			return err
		}
		sides[i] = fields{"name": column.Name, "dataType": column.DataType, "comment": column.Comment, "tags": tags}
		for key, set := range map[string]bool{"missing": column.Missing, "primaryKey": column.PrimaryKey} {
			if set {
				sides[i][key] = true
			}
		}
	}
	// The first sync of an imported table gives every column an identity, which is no news.
	if reflect.DeepEqual(sides[0], sides[1]) {
		if m.ownPast && m.of.past.Object.Identity() == m.of.in.Identity && before.Identity != after.Identity {
			m.log(objectItem(m.table.ColumnChild(after)), fields{"identity": before.Identity}, fields{"identity": after.Identity})
		}
		return nil
	}
	m.log(objectItem(m.table.ColumnChild(cmp.Or(after, before))), sides[0], sides[1])
	return nil
}
