package foreign

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/bundle"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/document"
)

// Ranger's values of policyType.
const (
	rangerAccess = iota
	rangerMask
	rangerRowFilter
	rangerAudit
)

func isRangerExport(root *document.Value) bool {
	for _, mark := range []string{"metaDataInfo", "serviceName", "serviceDef", "tagPolicies"} {
		if root.Get(mark) != nil {
			return true
		}
	}
	policies := root.Get("policies")
	return policies != nil && slices.ContainsFunc(policies.Items, func(v *document.Value) bool { return formatOf(v) == rangerFormat })
}

func (c *converter) rangerExport(root *document.Value) {
	m := c.open(root, "an export", "")
	policies := slices.Clone(m.items("policies"))
	if total := m.integer("totalCount", 0); total > len(policies) {
		m.refuse("totalCount", "this is one page, with %d of %d policies; export them all", len(policies), total)
	}
	// A plugin's download has the first key, and the files of Ranger's policy engine the second.
	for _, keys := range [][2]string{{"tagPolicies", "policies"}, {"tagPolicyInfo", "tagPolicies"}} {
		tags := m.child(keys[0])
		policies = append(policies, tags.items(keys[1])...)
		closeService(tags)
	}
	m.forbid("securityZones", "export the policies of one zone, and take their zoneName out")
	m.ignore("metaDataInfo", "version", "startIndex", "pageSize", "resultSize", "listSize", "queryTimeMS", "sortBy", "sortType")
	m.skip("tests")
	closeService(m)
	if len(policies) == 0 {
		m.warn("policies", "the export has no policies")
	}
	c.rangerPolicies(policies, root.Get("serviceDef"))
}

func closeService(m *mapping) {
	m.forbid("policyDeltas", "download all policies, not the changes since a version")
	m.ignore("serviceName", "serviceId", "serviceDef", "policyVersion", "policyUpdateTime", "auditMode")
	m.skip("serviceConfig")
	m.close()
}

// A ranger converts the policies of one service, and those on tags.
type ranger struct {
	*converter
	definition  *document.Value // of the service; nil if the file has none
	service     string
	serviceType string // such as hive, in lower case; empty while unknown
	guessed     bool   // the type is only the first that a tag policy named
	askedFor    bool   // the missing catalog has been reported
}

func textOf(v *document.Value) string {
	if v == nil || v.Kind != document.String {
		return ""
	}
	return v.Text
}

func (c *converter) rangerPolicies(policies []*document.Value, definition *document.Value) {
	r := &ranger{converter: c, definition: definition}
	types := []string{textOf(definition.Get("name"))}
	for _, v := range policies {
		if v.Get("resources").Get("table") != nil {
			types = append(types, textOf(v.Get("serviceType")))
		}
	}
	types = distinct(slices.DeleteFunc(types, func(name string) bool { return name == "" || name == "tag" }), strings.ToLower)
	if len(types) == 1 {
		r.serviceType = strings.ToLower(types[0])
	}
	first := len(c.converted)
	for _, v := range policies {
		r.policy(v)
	}
	r.warnOfOverrides(c.converted[first:])
}

func (r *ranger) policy(v *document.Value) {
	m, name := r.openPolicy(v)
	policy := unattached(catalog.Definition{Name: name, Enabled: m.flag("isEnabled", true), Priority: m.integer("policyPriority", 0)})
	kind := m.integer("policyType", rangerAccess)
	if kind != rangerMask && kind != rangerRowFilter {
		skipPolicy(m, kind, policy.Enabled)
		return
	}
	if description := m.text("description"); description != "" {
		policy.Comment = &description
	}
	if policy.Priority != 0 && policy.Priority != 1 {
		m.refuse("policyPriority", "policyPriority is %d; Ranger has 0 for NORMAL and 1 for OVERRIDE", policy.Priority)
	}
	hasRules := r.content(m, kind, policy)
	m.forbid("conditions", "remove them, and give each rule a condition in CEL after importing")
	m.forbid("validitySchedules", "remove them, and give each rule a condition on now after importing")
	m.forbid("zoneName", "there are no zones here, so remove it if the policy is to hold in the whole catalog")
	m.forbid("additionalResources", "make a policy of each")
	m.forbid("options", "remove them if they restrict nothing")
	for _, key := range []string{"policyItems", "denyPolicyItems", "allowExceptions", "denyExceptions", "isDenyAllElse"} {
		m.forbid(key, "grant or deny access through a role")
	}
	m.skip("policyLabels")
	m.ignore("id", "guid", "version", "createdBy", "updatedBy", "createTime", "updateTime", "resourceSignature", "service", "serviceType", "isAuditEnabled")
	m.close()
	if !hasRules {
		m.warn("", "it has no item that decides anything here, and is skipped")
		return
	}
	r.add(policy, v.Line)
}

// skipPolicy passes over what only grants or audits: without it, nobody sees more.
func skipPolicy(m *mapping, kind int, enabled bool) {
	if kind != rangerAccess && kind != rangerAudit {
		m.refuse("policyType", "policyType %d has no counterpart here; 1 is a mask and 2 a row filter", kind)
		return
	}
	before := len(m.report.problems)
	if enabled {
		m.forbid("denyPolicyItems", "deny the privileges through a role, and then take the policy out of the file")
		m.forbid("isDenyAllElse", "grant access to just these people through a role, and then take the policy out of the file")
	}
	m.forbid("dataMaskPolicyItems", "a policy with masks needs policyType 1")
	m.forbid("rowFilterPolicyItems", "a policy with row filters needs policyType 2")
	switch {
	case len(m.report.problems) > before:
	case kind == rangerAudit:
		m.warn("", "an audit policy is skipped; log access with an ACCESS_CONTROL policy")
	default:
		m.warn("", "an access policy is skipped; grant its privileges through a role")
	}
}

// content sets a policy's content and attachments, and reports whether it has any rule.
func (r *ranger) content(m *mapping, kind int, policy *bundle.Policy) bool {
	m.need("resources")
	resources := m.child("resources")
	schemas, tables, columns := []string{"*"}, []string{"*"}, []string{"*"}
	if resources.has("tag") {
		r.attachToTags(resources, policy)
	} else {
		r.attachToCatalog(m, resources, policy)
		level := "schema"
		if resources.value.Get("database") != nil {
			level = "database"
		}
		schemas, tables = r.patterns(resources, level, kind), r.patterns(resources, "table", kind)
		if kind == rangerMask {
			columns = r.patterns(resources, "column", kind)
		}
	}
	resources.close()
	if kind == rangerMask {
		m.forbid("rowFilterPolicyItems", "a policy with row filters needs policyType 2")
		policy.Content.ColumnMask = &catalog.ColumnMaskContent{Schemas: schemas, Tables: tables, Columns: columns, Masks: r.masks(m)}
		return len(policy.Content.ColumnMask.Masks) > 0
	}
	m.forbid("dataMaskPolicyItems", "a policy with masks needs policyType 1")
	policy.Content.RowFilter = &catalog.RowFilterContent{Schemas: schemas, Tables: tables, Filters: r.filters(m)}
	return len(policy.Content.RowFilter.Filters) > 0
}

func (r *ranger) attachToTags(resources *mapping, policy *bundle.Policy) {
	for _, tag := range distinct(levelValues(resources, "tag"), strings.Clone) {
		if strings.ContainsAny(tag, "*?") {
			resources.refuse("tag", "the tag %.300q has a wildcard; list the tags by name", tag)
		}
		r.keepApart(resources, "tag", "tags", tag)
		policy.AttachedTags = append(policy.AttachedTags, bundle.TagTarget{Tag: tag})
	}
}

func (r *ranger) attachToCatalog(m, resources *mapping, policy *bundle.Policy) {
	service := m.text("service")
	if r.service = cmp.Or(r.service, service); service != "" && service != r.service {
		m.refuse("service", "it is of the service %.80q, and others are of %.80q; export one service for each catalog", service, r.service)
	}
	name := r.options.Catalog
	path, err := catalog.NewPath(catalog.Catalog, []string{name})
	if err != nil && !r.askedFor {
		r.askedFor = true
		if name == "" {
			m.refuse("", "a Ranger export does not say which catalog it is about; name that with --catalog")
		} else {
			m.refuse("", "--catalog: %v", err)
		}
	}
	policy.AttachedObjects = append(policy.AttachedObjects, bundle.Object{Type: catalog.Catalog, FullName: path.FullName()})
	if !resources.has("catalog") {
		return
	}
	switch catalogs := distinct(levelValues(resources, "catalog"), catalog.Fold); {
	case err != nil, len(catalogs) == 0:
	case !catalog.NewPatterns(catalogs).Match(catalog.Fold(name)):
		resources.refuse("catalog", "it is about the catalogs %.80q, not %q; put it in a file of its own, and apply that with its --catalog", catalogs, name)
	case len(catalogs) > 1 || strings.ContainsAny(catalogs[0], "*?"):
		resources.warn("catalog", "it is about the catalogs %.80q, but is attached to %q alone; attach it to the others yourself", catalogs, name)
	}
}

// levelValues returns the names that a policy lists at one level of its resources.
func levelValues(resources *mapping, level string) []string {
	if !resources.has(level) {
		resources.refuse("", "its resources lack the level %s", level)
		return nil
	}
	m := resources.child(level)
	values := m.texts("values")
	if len(values) == 0 {
		m.refuse("values", "its %s has no values; list names, or * for all", level)
	}
	for _, value := range values {
		if strings.ContainsAny(value, `{\`) {
			m.refuse("values", "the %s %.300q has a macro or an escape, which a pattern cannot; list the names", level, value)
		}
	}
	if m.flag("isExcludes", false) {
		m.refuse("isExcludes", "isExcludes on its %s cannot be carried over; list the names that it is for", level)
	}
	m.ignore("isRecursive") // it concerns paths alone
	m.close()
	return values
}

func (r *ranger) patterns(resources *mapping, level string, kind int) []string {
	values := levelValues(resources, level)
	for _, value := range values {
		if value != "*" && strings.ContainsAny(value, "*?") && r.wildcardsOff(level, kind) {
			resources.refuse(level, "the service takes the %s %.300q letter for letter, but here it would be a pattern; list the names", level, value)
		}
	}
	return values
}

func (r *ranger) wildcardsOff(level string, kind int) bool {
	levels := r.definition.Get("dataMaskDef").Get("resources")
	if kind == rangerRowFilter {
		levels = r.definition.Get("rowFilterDef").Get("resources")
	}
	return levels != nil && slices.ContainsFunc(levels.Items, func(v *document.Value) bool {
		option := v.Get("matcherOptions").Get("wildCard")
		return textOf(v.Get("name")) == level && option != nil && option.Text == "false"
	})
}

// warnOfOverrides names the policies that beat a tag policy in Ranger, and here do not.
func (r *ranger) warnOfOverrides(policies []Policy) {
	onTags := map[catalog.PolicyType]bool{}
	for _, policy := range policies {
		if policy.Enabled && policy.Priority == 0 && len(policy.AttachedTags) > 0 {
			onTags[policy.PolicyType()] = true
		}
	}
	for _, policy := range policies {
		if policy.Enabled && policy.Priority > 0 && len(policy.AttachedObjects) > 0 && onTags[policy.PolicyType()] {
			r.warnings = append(r.warnings, remark(policy.Line, "policy %.300q: OVERRIDE does not lift it over a tag policy here; check the data that both reach", policy.Name))
		}
	}
}
