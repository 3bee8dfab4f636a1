package catalog

// An Audience says whom a filter or mask rule is for.
type Audience struct {
	Users     []string `json:"users"`
	Groups    []string `json:"groups"`
	Roles     []string `json:"roles"`
	Condition *string  `json:"condition"`
}

func (a *Audience) normalize() error {
	a.Users = orEmpty(a.Users)
	a.Groups = orEmpty(a.Groups)
	a.Roles = orEmpty(a.Roles)
	if len(a.Users)+len(a.Groups)+len(a.Roles) == 0 {
		return Errorf(BadInput, "the audience names nobody; give users, groups or roles, or the group %q for everyone", PublicGroup)
	}
	if err := CheckNames("user", a.Users); err != nil {
		return err
	}
	if err := CheckNames("group", a.Groups); err != nil {
		return err
	}
	return CheckNames("role", a.Roles)
}

// Audiences returns those of the content's rules, in order.
func (c *PolicyContent) Audiences() (audiences []*Audience) {
	if c.RowFilter != nil {
		for _, rule := range c.RowFilter.Filters {
			audiences = append(audiences, &rule.Audience)
		}
	}
	if c.ColumnMask != nil {
		for _, rule := range c.ColumnMask.Masks {
			audiences = append(audiences, &rule.Audience)
		}
	}
	return audiences
}
