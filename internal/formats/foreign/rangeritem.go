package foreign

import (
	"slices"
	"strconv"
	"strings"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/catalog"
)

var maskTypes = map[string]catalog.MaskType{
	"MASK":                catalog.Redact,
	"MASK_SHOW_FIRST_4":   catalog.ShowFirst4,
	"MASK_SHOW_LAST_4":    catalog.ShowLast4,
	"MASK_HASH":           catalog.Hash,
	"MASK_DATE_SHOW_YEAR": catalog.DateShowYear,
	"MASK_NULL":           catalog.Nullify,
	"MASK_NONE":           catalog.NoMask,
	"NONE":                catalog.NoMask,
	"CUSTOM":              catalog.CustomMask,
}

// An item is one of a policy's that applies to reading, with whom it is for.
type item struct {
	*mapping
	audience catalog.Audience
	info     *mapping
}

func (r *ranger) masks(policy *mapping) []*catalog.ColumnMaskRule {
	var rules []*catalog.ColumnMaskRule
	for _, item := range r.items(policy, "dataMaskPolicyItems", "dataMaskInfo") {
		info := item.info
		written := info.required("dataMaskType")
		name, own := r.stripServiceType(info, "dataMaskType", written)
		if !own {
			item.warn("", "an item with the mask %.80q is for another type of service, and is skipped", written)
			continue
		}
		rule := &catalog.ColumnMaskRule{Audience: item.audience, MaskType: maskTypes[strings.ToUpper(name)]}
		expression := info.text("valueExpr")
		switch {
		case rule.MaskType == "" && written != "":
			rule.MaskType = catalog.Nullify
			info.warn("dataMaskType", "the mask type %.80q is unknown here, and becomes NULLIFY", written)
		case rule.MaskType != catalog.CustomMask:
			info.skip("valueExpr")
		case expression == "":
			rule.MaskType = catalog.Nullify // as in Ranger
		default:
			translated := r.orClosed(info, "valueExpr", "NULLIFY", func() {
				text := withoutShowCalls(info, "valueExpr", translate(info, "valueExpr", withoutCasts(expression), r.isHive(policy)))
				rule.Expression = checked(info, "valueExpr", text, sql.CheckMask)
			})
			if !translated {
				rule = &catalog.ColumnMaskRule{Audience: item.audience, MaskType: catalog.Nullify}
			}
		}
		// Ranger's own form saves a custom mask under both keys.
		if info.text("conditionExpr") != expression {
			info.forbid("conditionExpr", "write it as a CUSTOM mask with CASE")
		}
		info.close()
		rules = append(rules, rule)
	}
	return rules
}

func (r *ranger) filters(policy *mapping) []*catalog.RowFilterRule {
	var rules []*catalog.RowFilterRule
	var passedOver []string
	for _, item := range r.items(policy, "rowFilterPolicyItems", "rowFilterInfo") {
		// An empty expression gives all rows. Without one, an item spares its people only the rest of its own policy.
		if item.info.value.Get("filterExpr") == nil && r.filterPolicies > 1 {
			passedOver = append(passedOver, conditionFor(item.audience)...)
			item.info.close()
			continue
		}
		rule := &catalog.RowFilterRule{Audience: item.audience}
		if passedOver != nil {
			rule.Audience.Condition = new("!(" + strings.Join(passedOver, " || ") + ")")
		}
		expression := item.info.text("filterExpr")
		carryOver := func() {
			rule.Expression = checked(item.info, "filterExpr", translate(item.info, "filterExpr", expression, r.isHive(policy)), sql.CheckFilter)
		}
		if expression != "" && !r.orClosed(item.info, "filterExpr", "a filter that gives no rows", carryOver) {
			rule.Expression = new("FALSE")
		}
		rules = append(rules, rule)
		item.info.close()
	}
	return rules
}

// conditionFor returns tests in CEL, of which an audience's people pass at least one.
func conditionFor(audience catalog.Audience) (tests []string) {
	for _, user := range audience.Users {
		tests = append(tests, "user.name == "+strconv.Quote(user))
	}
	for _, group := range audience.Groups {
		tests = append(tests, strconv.Quote(group)+" in user.groups")
	}
	for _, role := range audience.Roles {
		tests = append(tests, strconv.Quote(role)+" in user.roles")
	}
	return tests
}

func (r *ranger) items(policy *mapping, key, infoKey string) []item {
	var items []item
	afterPublic := false
	for _, m := range policy.children(key) {
		if !r.selects(m) {
			m.warn("", "an item for another type of service is skipped")
			continue
		}
		audience := r.audience(m)
		info := m.child(infoKey)
		if !r.sharesTagCondition(m) {
			m.forbid("conditions", "remove them, and give the rule a condition in CEL after importing")
		}
		m.skip("delegateAdmin")
		m.close()
		named := len(audience.Users) + len(audience.Groups) + len(audience.Roles)
		if named == 0 {
			m.warn("", "an item that names nobody is skipped")
			continue
		}
		public := slices.Contains(audience.Groups, catalog.PublicGroup)
		if afterPublic && (!public || named > 1) {
			m.warn("", "Ranger never reaches this item, as one for everyone comes first; here it wins for those it names")
		}
		afterPublic = afterPublic || public
		items = append(items, item{m, audience, info})
	}
	return items
}

// stripServiceType strips the type of service that a tag policy puts before a name, and reports whether it is this service's.
func (r *ranger) stripServiceType(in *mapping, key, written string) (name string, own bool) {
	prefix, name, prefixed := strings.Cut(written, ":")
	if !prefixed {
		return written, true
	}
	prefix = strings.ToLower(prefix)
	if r.serviceType == "" {
		r.serviceType = prefix
		r.typeGuessed = true
	}
	if prefix != r.serviceType && r.typeGuessed {
		in.refuse(key, "%.80q is for another type of service than %.80q, and the file does not say which is meant; "+
			"keep the items of one", written, r.serviceType)
	}
	return name, prefix == r.serviceType || r.typeGuessed
}

// selects is false for an item whose accesses are all another service's. It refuses any other that is not about reading.
func (r *ranger) selects(item *mapping) bool {
	accesses := item.children("accesses")
	foreign := 0
	selects := false
	for _, access := range accesses {
		name, own := r.stripServiceType(access, "type", access.required("type"))
		allowed := access.flag("isAllowed", true)
		access.close()
		if !own {
			foreign++
		}
		selects = selects || own && allowed && (strings.EqualFold(name, "select") || strings.EqualFold(name, "all"))
	}
	if foreign > 0 && foreign == len(accesses) {
		return false
	}
	if !selects {
		item.refuse("accesses", "an item's accesses do not allow select, but here it would apply to reading; add select, or remove the item")
	}
	return true
}

func (r *ranger) audience(item *mapping) catalog.Audience {
	audience := catalog.Audience{Users: item.texts("users"), Groups: item.texts("groups"), Roles: item.texts("roles")}
	if slices.Contains(audience.Users, "{USER}") {
		audience.Users = slices.DeleteFunc(audience.Users, func(user string) bool { return user == "{USER}" })
		audience.Groups = distinct(append(audience.Groups, catalog.PublicGroup), strings.Clone)
	}
	for _, name := range slices.Concat(audience.Users, audience.Groups, audience.Roles) {
		if strings.Contains(name, "{") {
			item.refuse("users", "the macro %.80q has no counterpart here; name users, groups or roles", name)
		}
	}
	for _, role := range audience.Roles {
		r.refuseCaseClash(item, "roles", "roles", role)
	}
	return audience
}
