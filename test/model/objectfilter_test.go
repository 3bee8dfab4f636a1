package model

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

const orderedList = `query($m: String!, $filter: MetadataObjectFilter, $order: MetadataObjectOrder) {
	metadataObjects(metalake: $m, filter: $filter, orderBy: $order, PAGE) { ITEMS } }`

// filterMembers each draw a value for a member of the filter, and say which objects pass it.
var filterMembers = map[string]func(r reader) (any, func(*thing) bool){
	"contains": func(r reader) (any, func(*thing) bool) {
		name := []rune(r.existing(objectKinds...).name)
		start := r.IntN(len(name))
		text := one(r.dice, []string{".", "%", strings.ToUpper(string(name[start:])), string(name[:start+1]), string(name)})
		return text, func(x *thing) bool { return strings.Contains(strings.ToLower(x.name), strings.ToLower(text)) }
	},
	"owner": func(r reader) (any, func(*thing) bool) {
		owner := cmp.Or(r.existing(carrierKinds...).owner, "nobody")
		return owner.input(), func(x *thing) bool { return x.judgedAs().owner == owner }
	},
	"ownedByCaller": func(r reader) (any, func(*thing) bool) {
		wanted := r.chance(70)
		return wanted, func(x *thing) bool { return r.as.owns(x.judgedAs()) == wanted }
	},
	"tagged": func(r reader) (any, func(*thing) bool) {
		wanted := r.chance(70)
		return wanted, func(x *thing) bool {
			return slices.ContainsFunc(r.effectiveTags(x), func(l label) bool { return r.as.sees(l.tag) }) == wanted
		}
	},
	"tags": func(r reader) (any, func(*thing) bool) {
		var targets []harness.M
		var wanted []valued
		for range one(r.dice, []int{1, 1, 2}) {
			target := valued{thing: r.existing(tag)}
			input := harness.M{"tag": r.spelled(target.thing)}
			for _, x := range some(r.dice, where(r.things, func(x *thing) bool { return x.labels(target.thing) != nil }), 0, 1) {
				target.value = x.labels(target.thing)[0].value
				input["value"] = orNull(target.value)
			}
			targets = append(targets, input)
			wanted = append(wanted, target)
		}
		return targets, func(x *thing) bool {
			return !slices.ContainsFunc(wanted, func(target valued) bool {
				labels := x.labels(target.thing)
				return labels == nil || !r.as.sees(target.thing) || target.value != "" && labels[0].value != target.value
			})
		}
	},
}

// compareFilters asks with some members of the filter, in each order, and for each facet.
func (r reader) compareFilters() {
	for _, order := range []string{"TREE", "NAME", "RECENTLY_CHANGED"} {
		kinds := some(r.dice, objectKinds, 6, len(objectKinds))
		filter := harness.M{"types": kinds}
		found := r.all(kinds...)
		members := some(r.dice, slices.Sorted(maps.Keys(filterMembers)), 1, 2)
		for _, member := range members {
			value, passes := filterMembers[member](r)
			filter[member] = value
			found = where(found, passes)
		}
		variables := harness.M{"filter": filter, "order": order}
		shown := r.objects(orderedList, variables, found)
		for _, member := range members {
			r.seen.note(len(shown) > 0, "objects found by "+member)
		}
		switch order {
		case "TREE":
			r.inTreeOrder(shown)
		case "NAME":
			r.inNameOrder(shown)
		default:
			r.newestFirst(variables, len(shown))
		}
		r.compareFacets(variables, shown)
	}
	for _, p := range some(r.dice, where(r.all(policy), r.as.sees), 1, 1) {
		reached := where(r.all(objectKinds...), func(x *thing) bool { return r.reaches(p, x) })
		r.inTreeOrder(r.objects(`query($m: String!, $name: String!, $types: [MetadataObjectType!]) {
			policy(metalake: $m, name: $name) { in: reachedObjects(types: $types, PAGE) { ITEMS } } }`, harness.M{"name": p.name, "types": objectKinds}, reached))
	}
}

func (r reader) newestFirst(variables harness.M, count int) {
	times := each(r.pages(orderedList, variables, "audit { createTime lastModifiedTime }", count), func(node gjson.Result) time.Time {
		return cmp.Or(node.Get("audit.lastModifiedTime").Time(), node.Get("audit.createTime").Time())
	})
	if !slices.IsSortedFunc(times, func(a, b time.Time) int { return b.Compare(a) }) {
		r.t.Fatalf("%s is shown a list that does not go by time: %v", r.as.name, times)
	}
}

func (r reader) compareFacets(variables harness.M, shown []*thing) {
	for facet, valuesOf := range map[string]func(*thing) []string{
		"TYPE":    func(x *thing) []string { return []string{string(x.kind)} },
		"CATALOG": func(x *thing) []string { return []string{x.catalog().name} },
		"OWNER":   func(x *thing) []string { return []string{string(x.judgedAs().owner)} },
		"TAG": func(x *thing) []string {
			return each(where(r.effectiveTags(x), func(l label) bool { return r.as.sees(l.tag) }), func(l label) string { return l.tag.name })
		},
	} {
		want := map[string]int64{}
		for _, value := range slices.Concat(each(shown, valuesOf)...) {
			want[value]++
		}
		document := strings.NewReplacer("PAGE", "first: 0", "ITEMS", fmt.Sprintf("facets(by: %s) { value ownerType count }", facet)).Replace(orderedList)
		got := map[string]int64{}
		for _, counted := range r.caller.Query(document, variables).Get("facets").Array() {
			mark := map[string]string{"GROUP": "@"}[counted.Get("ownerType").String()]
			got[mark+counted.Get("value").String()] = counted.Get("count").Int()
		}
		harness.Equal(r.t, got, want)
	}
}

// compareMasked has the owner list the columns that some rule could mask for someone.
func (c *enforcementComparison) compareMasked() {
	masks := func(x *thing) bool {
		for _, p := range c.enabledPolicies() {
			rules := p.enforcing.ColumnMask
			hides := rules != nil && slices.ContainsFunc(rules.Masks, func(r rule) bool { return r.MaskType != noMask })
			if hides && rules.picksTable(x.parent) && matches(rules.Columns, x.name) && c.placeOf(p, x) != outOfReach {
				return true
			}
			control := p.enforcing.AccessControl
			reaches := slices.ContainsFunc(append(c.children(x.parent), x.parent), func(y *thing) bool { return c.placeOf(p, y) != outOfReach })
			overlays := func(a action) bool { return a.Type == "MASK" && matches(a.Columns, x.name) }
			if control != nil && control.Mode != "MONITOR" && reaches && slices.ContainsFunc(control.Actions, overlays) {
				return true
			}
		}
		return false
	}
	for _, wanted := range []bool{true, false} {
		passing := where(c.all(column, table, view), func(x *thing) bool {
			return wanted == (x.kind == column && masks(x) || slices.ContainsFunc(c.children(x), masks))
		})
		got := c.owner.Objects(harness.M{"types": []kind{column, table, view}, "masked": wanted}, 7)
		harness.Equal(c.t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(each(passing, (*thing).fullName))))
	}
}
