package findings

import (
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/enforce"
	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/loaders"
)

// A tableCheck holds one table against the policies that reach it.
type tableCheck struct {
	*finder
	loaders.Table
	scope   *catalog.Scope
	reach   *enforce.Reach
	present []*catalog.ColumnDef // those that the source still has
}

func (f *finder) newTableCheck(scope *catalog.Scope, table loaders.Table) *tableCheck {
	present := slices.DeleteFunc(slices.Clone(table.Columns), func(column *catalog.ColumnDef) bool { return column.Missing })
	return &tableCheck{finder: f, Table: table, scope: scope, reach: enforce.ReachOf(scope, table.Node, table.Columns), present: present}
}

func (f *finder) checkTable(scope *catalog.Scope, table loaders.Table) {
	t := f.newTableCheck(scope, table)
	t.checkMissing()
	t.notePatterns()
	if table.Missing() {
		return
	}
	t.checkNamedColumns()
	t.checkTies()
	t.checkFit()
	t.checkTags()
}

func (t *tableCheck) checkMissing() {
	hasTag := func(column *catalog.ColumnDef) bool { return carriesSomething(t.scope, t.ColumnChild(column)) }
	if t.Object.Missing {
		if carriesSomething(t.scope, t.Node) || slices.ContainsFunc(t.Columns, hasTag) || t.reach.Restricted() {
			t.addMissing(t.Node)
		}
		return
	}
	for _, column := range t.Columns {
		if column.Missing && (hasTag(column) || t.reach.Masked(column)) {
			t.addMissing(t.ColumnChild(column))
		}
	}
}

func (t *tableCheck) checkNamedColumns() {
	if !t.wants(UnknownColumn) || len(t.Columns) == 0 {
		return
	}
	has := map[string]bool{}
	policies := slices.Concat(t.reach.Filters, t.reach.Controls)
	for _, column := range t.present {
		has[catalog.Fold(column.Name)] = true
		for _, mask := range t.reach.Masks(column) {
			if !slices.Contains(policies, mask) {
				policies = append(policies, mask)
			}
		}
	}
	for _, policy := range policies {
		named, known := t.namedColumns[policy.ID]
		if !known {
			named = enforce.ColumnsNamedBy(policy)
			t.namedColumns[policy.ID] = named
		}
		lacking := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return has[catalog.Fold(name)] })
		if len(lacking) > 0 {
			t.add(about(UnknownColumn, t.Node, policy), "policy %q reaches %s, which has no column %s, so its readers' queries fail; "+
				"correct the SQL, or narrow the policy", policy.Name, t.Node, some(lacking))
		}
	}
}

// checkTies reports each pair of policies once, where they are first seen to meet.
func (t *tableCheck) checkTies() {
	if !t.wants(Overridden) {
		return
	}
	report := func(ties []enforce.Tie, node *catalog.Node) {
		for _, tie := range ties {
			pair := [2]catalog.ID{tie.Winner.ID, tie.Loser.ID}
			if !t.overridden[pair] {
				t.overridden[pair] = true
				t.add(about(Overridden, node, tie.Loser, tie.Winner), "policy %q loses to policy %q for %s on %s, only by its name; "+
					"give one a higher priority, or make one policy of them", tie.Loser.Name, tie.Winner.Name, tie.Who, node)
			}
		}
	}
	report(t.ties.OfFilters(t.reach), t.Node)
	for _, column := range t.present {
		report(t.ties.OfMasks(t.reach, column), t.ColumnChild(column))
	}
}

func (t *tableCheck) checkFit() {
	if !t.wants(MaskDoesNotFit) {
		return
	}
	type misfit struct {
		policy *catalog.Policy
		mask   catalog.MaskType
	}
	columns := map[misfit][]*catalog.ColumnDef{}
	for _, column := range t.present {
		for _, policy := range t.reach.Masks(column) {
			for _, rule := range policy.Content.ColumnMask.Masks {
				key := misfit{policy, rule.MaskType}
				if column.DataType != nil && !sql.Fits(rule.MaskType, *column.DataType) && !slices.Contains(columns[key], column) {
					columns[key] = append(columns[key], column)
				}
			}
		}
	}
	for key, unfit := range columns {
		node := t.Node
		if len(unfit) == 1 {
			node = t.ColumnChild(unfit[0])
		}
		names := loaders.Each(unfit, func(column *catalog.ColumnDef) string { return column.Name + " " + *column.DataType })
		t.add(about(MaskDoesNotFit, node, key.policy), "the mask %s of policy %q does not fit %s in %s, and gives NULL there; choose another mask",
			key.mask, key.policy.Name, some(names), t.Node)
	}
}

// checkTags asks the evaluator what public gets of each column that should be masked.
func (t *tableCheck) checkTags() {
	if !t.wants(UnmaskedTag) {
		return
	}
	inheritsTags := len(t.scope.EffectiveTags(t.Node)) > 0 || t.PartitionOf != nil
	for _, column := range t.present {
		if len(column.Tags) == 0 && !inheritsTags {
			continue
		}
		node := t.ColumnChild(column)
		tags := t.scope.EffectiveTags(node)
		i := slices.IndexFunc(tags, func(tag catalog.EffectiveTag) bool { return t.asksForMask(tag, column) })
		if i < 0 || !t.isRawForPublic(column) {
			continue
		}
		t.add(Finding{Kind: UnmaskedTag, Objects: []*catalog.Node{node}, Tag: tags[i].Tag},
			"%s has the tag %q, but no mask covers it for public; give the tag a mask with a rule for that group", node, tags[i].Tag.Name)
	}
}

// asksForMask counts a tag from above a column only if one of its masks would pick that column.
func (t *tableCheck) asksForMask(tag catalog.EffectiveTag, column *catalog.ColumnDef) bool {
	picks := func(mask *catalog.Policy) bool {
		return tag.Source.Type == catalog.Column || mask.Content.ColumnMask.Selector().Columns.Match(catalog.Fold(column.Name))
	}
	return slices.Contains(t.Tags, tag.Tag.ID) || slices.ContainsFunc(t.maskingTags[tag.Tag.ID], picks)
}

func (t *tableCheck) isRawForPublic(column *catalog.ColumnDef) bool {
	decision := enforce.Evaluate(t.scope, &enforce.Request{
		Subject:    t.public,
		Operation:  authz.Read,
		Object:     t.Node,
		Columns:    []*catalog.ColumnDef{column},
		Registered: t.Columns,
		Now:        t.resolver.Now,
		Dialect:    sql.PostgreSQL,
	})
	for range decision.Masks() {
		return false
	}
	return decision.Denial == nil
}
