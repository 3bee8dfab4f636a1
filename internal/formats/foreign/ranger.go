package foreign

import (
	"slices"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/formats/bundle"
	"github.com/precept-gql/precept/internal/formats/document"
)

// Ranger's values of policyType.
const (
	rangerAccess = iota
	rangerMask
	rangerRowFilter
	rangerAudit
)

func isRangerExport(root *document.Value) bool {
	for _, key := range []string{"metaDataInfo", "serviceName", "serviceDef", "tagPolicies"} {
		if root.Get(key) != nil {
			return true
		}
	}
	policies := root.Get("policies")
	return policies != nil && slices.ContainsFunc(policies.Items, func(v *document.Value) bool { return formatOf(v) == rangerFormat })
}

func (c *converter) rangerExport(root *document.Value) {
	m := c.open(root, "an export", "")
	policies := slices.Clone(m.items("policies"))
	total := m.integer("totalCount", 0)
	if total > len(policies) {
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
	definition      *document.Value // of the service; nil if the file has none
	service         string
	serviceType     string       // such as hive, in lower case; empty while unknown
	typeGuessed     bool         // the type is only the first that a tag policy named
	condition       tagCondition // of the policy that is being converted
	filterPolicies  int          // in the file
	catalogReported bool         // the missing catalog has been reported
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
		if v.Get("rowFilterPolicyItems") != nil && len(v.Get("rowFilterPolicyItems").Items) > 0 {
			r.filterPolicies++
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
	r.warnOfTags(c.converted[first:])
	r.warnOfRoles(c.converted[first:])
	r.warnOfOverrides(c.converted[first:])
}

func (r *ranger) policy(v *document.Value) {
	m, name := r.openPolicy(v)
	policy := unattached(catalog.Definition{Name: name, Enabled: m.flag("isEnabled", true), Priority: m.integer("policyPriority", 0)})
	kind := m.integer("policyType", rangerAccess)
	if kind == rangerAccess && r.options.Grants && !m.inUse("dataMaskPolicyItems") && !m.inUse("rowFilterPolicyItems") {
		r.accessPolicy(m, policy.Name, policy.Enabled)
		return
	}
	if kind != rangerMask && kind != rangerRowFilter {
		skipPolicy(m, kind, policy.Enabled)
		return
	}
	description := m.text("description")
	if description != "" {
		policy.Comment = &description
	}
	if policy.Priority != 0 && policy.Priority != 1 {
		m.refuse("policyPriority", "policyPriority is %d; Ranger has 0 for NORMAL and 1 for OVERRIDE", policy.Priority)
	}
	r.findTagCondition(m)
	hasRules := r.content(m, kind, policy)
	r.attachForValue(m, policy)
	if !r.sharesTagCondition(m) {
		m.forbid("conditions", "remove them, and give each rule a condition in CEL after importing")
	}
	m.forbid("validitySchedules", "remove them, and give each rule a condition on now after importing")
	m.forbid("zoneName", "there are no zones here, so remove it if the policy is to hold in the whole catalog")
	m.forbid("additionalResources", "make a policy of each")
	m.forbid("options", "remove them if they restrict nothing")
	for _, key := range []string{"policyItems", "denyPolicyItems", "allowExceptions", "denyExceptions", "isDenyAllElse"} {
		m.forbid(key, "grant or deny access through a role")
	}
	m.skip("policyLabels")
	m.ignore("id", "guid", "version", "createdBy", "updatedBy", "createTime", "updateTime", "resourceSignature",
		"service", "serviceType", "isAuditEnabled")
	m.close()
	if !hasRules {
		m.warn("", "it has no item that decides anything here, and is skipped; "+
			"if an earlier import stored it, that stays in force until you delete it")
		return
	}
	r.add(policy, v.Line)
}

// skipPolicy passes over an access or audit policy, and lists it.
func skipPolicy(m *mapping, kind int, enabled bool) {
	if kind != rangerAccess && kind != rangerAudit {
		m.refuse("policyType", "policyType %d has no counterpart here; 1 is a mask and 2 a row filter", kind)
		return
	}
	before := len(m.report.problems)
	m.forbid("dataMaskPolicyItems", "a policy with masks needs policyType 1")
	m.forbid("rowFilterPolicyItems", "a policy with row filters needs policyType 2")
	if len(m.report.problems) > before {
		return
	}
	switch {
	case kind == rangerAudit:
		m.warn("", "an audit policy is skipped; log access with an ACCESS_CONTROL policy")
	case enabled && (m.inUse("denyPolicyItems") || m.inUse("isDenyAllElse")):
		m.warn("", "an access policy is skipped, and this one DENIES access; "+
			"deny the same through a role before you grant its objects to anyone, or give --grants")
	default:
		m.warn("", "an access policy is skipped; grant its privileges through a role, or give --grants")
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
		schemas = r.patterns(resources, level, kind)
		tables = r.patterns(resources, "table", kind)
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
