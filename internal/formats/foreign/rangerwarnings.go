package foreign

import (
	"slices"

	"github.com/precept-gql/precept/internal/catalog"
)

// warnOfTags says that tag policies reach further than in Ranger, and which policies do not beat them here.
func (r *ranger) warnOfTags(policies []Policy) {
	first := slices.IndexFunc(policies, func(policy Policy) bool { return len(policy.AttachedTags) > 0 })
	if first >= 0 {
		r.warnings = append(r.warnings, remark(policies[first].Line,
			"the export does not say what carries its tags, so tag policies do nothing until you assign those; "+
				"then they hold in every catalog"))
	}
	onTags := map[catalog.PolicyType]bool{}
	for _, policy := range policies {
		if policy.Enabled && policy.Priority == 0 && len(policy.AttachedTags) > 0 {
			onTags[policy.PolicyType()] = true
		}
	}
	for _, policy := range policies {
		if policy.Enabled && policy.Priority > 0 && len(policy.AttachedObjects) > 0 && onTags[policy.PolicyType()] {
			r.warnings = append(r.warnings, remark(policy.Line, "policy %.300q: OVERRIDE does not lift it over a tag policy here; "+
				"check the data that both reach", policy.Name))
		}
	}
}

// warnOfRoles lists the roles that rules are for, as an export has none of their members.
func (r *ranger) warnOfRoles(policies []Policy) {
	warned := map[string]bool{}
	for _, policy := range policies {
		for _, audience := range policy.Content.Audiences() {
			for _, role := range audience.Roles {
				if !warned[role] {
					warned[role] = true
					r.warnings = append(r.warnings, remark(policy.Line, "the role %.300q is not carried over; "+
						"its rules apply to nobody until it exists here with its members", role))
				}
			}
		}
	}
}

// warnOfOverrides names each OVERRIDE policy whose rule for everyone loses here to a normal policy's rule for someone.
func (r *ranger) warnOfOverrides(policies []Policy) {
	isPublic := func(a *catalog.Audience) bool { return slices.Contains(a.Groups, catalog.PublicGroup) }
	isNamed := func(a *catalog.Audience) bool { return !isPublic(a) }
	naming := map[catalog.PolicyType]string{}
	for _, policy := range policies {
		if policy.Enabled && policy.Priority == 0 && slices.ContainsFunc(policy.Content.Audiences(), isNamed) {
			naming[policy.PolicyType()] = policy.Name
		}
	}
	for _, policy := range policies {
		rival := naming[policy.PolicyType()]
		if rival != "" && policy.Enabled && policy.Priority > 0 && slices.ContainsFunc(policy.Content.Audiences(), isPublic) {
			r.warnings = append(r.warnings, remark(policy.Line,
				"policy %.300q: despite OVERRIDE, its rule for public loses to any that names the user, as in %.300q; "+
					"check the data that both reach", policy.Name, rival))
		}
	}
}
