package catalog

import "cmp"

// An Audience says whom a filter or mask rule is for.
type Audience struct {
	Users     []string `json:"users"`
	Groups    []string `json:"groups"`
	Roles     []string `json:"roles"`
	Condition *string  `json:"condition"`
}

func (a *Audience) normalize() error {
	a.Users, a.Groups, a.Roles = orNone(a.Users), orNone(a.Groups), orNone(a.Roles)
	if len(a.Users)+len(a.Groups)+len(a.Roles) == 0 {
		return Errorf(BadInput, "the audience names nobody; give users, groups or roles, or the group %q for everyone", PublicGroup)
	}
	return cmp.Or(CheckNames("user", a.Users), CheckNames("group", a.Groups), CheckNames("role", a.Roles))
}

// Audiences returns those of the content's rules, in order.
func (c *PolicyContent) Audiences() (audiences []*Audience) {
	for i := 0; c.RowFilter != nil && i < len(c.RowFilter.Filters); i++ {
		audiences = append(audiences, &c.RowFilter.Filters[i].Audience)
	}
	for i := 0; c.ColumnMask != nil && i < len(c.ColumnMask.Masks); i++ {
		audiences = append(audiences, &c.ColumnMask.Masks[i].Audience)
	}
	return audiences
}
