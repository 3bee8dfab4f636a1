package enforce

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// takeOnTables puts the request to each table that the object is a partition of, and takes on the answer.
// The policies that counted there do not count again, so a partition with none of its own has just its table's terms.
func (e *evaluation) takeOnTables() {
	for _, node := range e.Object.PartitionOf {
		request := *e.Request
		request.Object = node
		request.Registered = e.scope.Partitioned[node.ID()].All
		request.Columns = slices.Clone(e.Columns)
		for i, column := range e.Columns {
			request.Columns[i] = e.scope.ColumnOf(node, column)
		}
		table := evaluate(e.scope, &request, e.basis)
		e.tables = append(e.tables, table)
		e.predicates = append(e.predicates, table.predicates...)
		e.decision.takeOn(&table.decision)
	}
}

func (d *Decision) takeOn(other *Decision) {
	if d.Denial == nil {
		d.Denial = other.Denial
	}
	if d.MaxRows == nil || other.MaxRows != nil && *other.MaxRows < *d.MaxRows {
		d.MaxRows = other.MaxRows
	}
	d.Notices = append(d.Notices, other.Notices...)
	d.Maskable = d.Maskable || other.Maskable
	d.OnColumnNames = d.OnColumnNames || other.OnColumnNames
	d.Logged = append(d.Logged, other.Logged...)
	d.Violations = append(d.Violations, other.Violations...)
	d.Alert = d.Alert || other.Alert
	d.steps = append(d.steps, other.steps...)
	d.counted = append(d.counted, other.counted...)
}

// countedForTable reports whether a filter or an access control policy had its say for one of the object's tables.
// One that looks at the object's name gets another, as it may mean the partition.
func (e *evaluation) countedForTable(policy *catalog.Policy) bool {
	counted := func(table *evaluation) bool { return slices.Contains(table.decision.counted, policy) }
	return slices.ContainsFunc(e.tables, counted) && !MentionsOf(policy).FullName
}

// keyOf is the same for the columns that have the same tags, here and in the object's tables.
func (e *evaluation) keyOf(column *catalog.ColumnDef) tagsKey {
	key := tagsKeyOf(column)
	for _, table := range e.tables {
		key += "\x00" + table.keyOf(e.scope.ColumnOf(table.Object, column))
	}
	return key
}

// rankedForTable is countedForTable for a mask, and a column.
func (e *evaluation) rankedForTable(policy *catalog.Policy, column *catalog.ColumnDef) bool {
	for _, table := range e.tables {
		there := e.scope.ColumnOf(table.Object, column)
		isPolicy := func(c candidate) bool { return c.policy == policy && c.matchesTable }
		if slices.ContainsFunc(table.decision.masks.candidatesFor(there).sorted, isPolicy) || table.rankedForTable(policy, there) {
			return !MentionsOf(policy).FullName
		}
	}
	return false
}

// withMasksOfTables adds to a column's own mask those that it has in the object's tables. Two different ones leave nothing of it.
func (e *evaluation) withMasksOfTables(mask Mask, column *catalog.ColumnDef) Mask {
	for _, table := range e.tables {
		there := table.decision.masks.maskOfWhole(e.scope.ColumnOf(table.Object, column))
		switch {
		case there.Type == catalog.NoMask:
		case mask.Type == catalog.NoMask || mask.Expression == there.Expression:
			mask = there
		default:
			mask = e.builtInMask(catalog.Nullify, column, there.Policy)
		}
	}
	return mask
}
