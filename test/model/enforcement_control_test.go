package model

import "slices"

// accessControls returns the ACCESS_CONTROL policies that reach the object, or a column that is touched.
func (r request) accessControls() []*thing {
	controls := where(r.enabledPolicies(), func(p *thing) bool {
		reaches := func(x *thing) bool { return r.placeOf(p, x) != outOfReach }
		return p.enforcing.AccessControl != nil && (reaches(r.target()) || slices.ContainsFunc(r.touched(), reaches))
	})
	// The manual gives no order. It shows only in which policy is named for a mask that several overlays share.
	slices.SortFunc(controls, byPriority)
	return controls
}

func (c *accessControl) actions(actionType string) []action {
	return where(c.Actions, func(a action) bool { return a.Type == actionType })
}

func (r request) applyAccessControl(p *thing, d *decision) {
	control := p.enforcing.AccessControl
	unmet := !r.meetsRequirements(control, d)
	filters := r.controlFilters(control, d)
	shutOut := slices.Contains(filters, noRows)
	violated := unmet || shutOut
	limited := r.readsRows() && control.MaxRows != 0

	// The manual says "rows restricted", which the server takes to include a row limit.
	if violated || filters != nil || limited {
		for _, a := range control.actions("NOTIFY") {
			d.note(violated, "notice of a violation")
			d.note(!violated, "notice of restricted rows")
			d.notices = append(d.notices, a.Message)
		}
	}
	if control.Mode == "MONITOR" {
		d.note(violated, "violation is only monitored")
		return
	}
	d.note(r.placeOf(p, r.target()) == outOfReach, "access control through a touched column")
	if unmet {
		d.deny("a requirement")
		return
	}
	if shutOut && control.actions("BLOCK") != nil {
		d.deny("BLOCK")
		return
	}
	if limited {
		d.limit(control.MaxRows)
	}
	if filters == nil {
		return
	}
	if control.actions("MASK") == nil {
		d.filters = append(d.filters, filters...)
	}
	for _, a := range control.actions("MASK") {
		d.overlays = append(d.overlays, overlay{p, a.Columns, filters})
	}
}

func (d *decision) limit(maxRows int) {
	d.note(d.maxRows != 0 && d.maxRows != maxRows, "smallest of several row limits")
	if d.maxRows == 0 || maxRows < d.maxRows {
		d.maxRows = maxRows
	}
}

func (r request) meetsRequirements(control *accessControl, d *decision) bool {
	exempt := r.operation == "DESCRIBE" || r.operation == "GOVERN"
	met := true
	for _, required := range control.Requirements {
		result := r.test(&required.Test)
		switch {
		case result == holds:
			d.note(required.Enabled && !exempt, "requirement is met")
		case !required.Enabled:
			d.note(true, "requirement is disabled")
		case exempt:
			d.note(true, "requirement does not concern "+string(r.operation))
		default:
			d.note(result == inDoubt, "requirement in doubt")
			met = false
		}
	}
	return met
}

// controlFilters returns the filters of one policy that apply to the request, or noRows alone.
func (r request) controlFilters(control *accessControl, d *decision) []string {
	enabled := where(control.Filters, func(f accessFilter) bool { return f.Enabled })
	if !r.readsRows() || enabled == nil {
		return nil
	}
	var filters []string
	for _, f := range enabled {
		result := r.test(f.When)
		if result == fails {
			continue
		}
		if result == inDoubt {
			d.note(true, "access filter in doubt")
			return []string{noRows}
		}
		filter, filled := r.fill(f.Expression)
		if !filled {
			d.note(true, "access filter lacks an attribute")
			return []string{noRows}
		}
		filters = append(filters, filter)
	}
	if filters == nil {
		d.note(true, "no access filter applies")
		return []string{noRows}
	}
	d.note(len(filters) > 1, "several access filters apply")
	return filters
}
