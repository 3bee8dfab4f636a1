package model

import (
	"slices"
	"strings"
)

const noRows = "FALSE"

// A decision is the model's answer to a request.
type decision struct {
	denied  bool
	filters []string // a row must pass them all
	masks   []appliedMask
	maxRows int // 0 for no limit
	notices []string

	overlays []overlay
	// outcomes say which rules had a part in the answer, for the tally and for whoever reads a failure.
	outcomes []string
}

// An overlay is what a MASK action does: its columns, or all if it names none, are null in rows that fail a filter.
type overlay struct {
	policy  *thing
	columns []string
	filters []string
}

func (o overlay) covers(c *thing) bool {
	return o.columns == nil || slices.ContainsFunc(o.columns, func(name string) bool { return strings.EqualFold(name, c.name) })
}

type appliedMask struct {
	column   string
	maskType maskType
	policy   *thing
	sql      []string // the filled expressions of policies that the mask's SQL holds
	raw      bool     // rows that pass its overlays show the value as it is
}

func (d *decision) note(occurs bool, outcome string) {
	if occurs {
		d.outcomes = append(d.outcomes, outcome)
	}
}

func (d *decision) deny(cause string) {
	d.denied = true
	d.note(true, "denied by "+cause)
}

func (d *decision) restricts() bool { return d.filters != nil || d.masks != nil || d.maxRows != 0 }

// decide follows "Order of evaluation".
func (r request) decide() decision {
	var d decision
	if !r.may(r.operation, r.object) {
		d.deny("privileges")
		return d
	}
	for _, p := range r.accessControls() {
		r.applyAccessControl(p, &d)
	}
	if d.denied || !r.readsRows() {
		return d
	}
	r.applyFilter(&d)
	for _, c := range r.touched() {
		r.applyMask(c, &d)
	}
	if r.named == nil && len(r.touched()) == 0 && r.couldBeMasked(d) {
		d.deny("a mask on unknown columns")
	}
	return d
}

// restricted reports whether an allowed read comes with any terms, whichever columns it names.
func (r request) restricted(asked decision) bool {
	if asked.denied || !r.readsRows() {
		return false
	}
	if asked.restricts() {
		return true
	}
	whole := request{r.inquiry, "READ", r.target(), nil}.decide()
	return whole.restricts() || whole.denied
}

// couldBeMasked reports whether a column of any name could get a mask.
func (r request) couldBeMasked(d decision) bool {
	var candidates []candidate
	for _, p := range r.enabledPolicies() {
		content := p.enforcing.ColumnMask
		if content != nil && content.picksTable(r.target()) {
			candidates = append(candidates, candidate{p, r.placeOf(p, r.target()), content.Masks})
		}
	}
	masks := func(b bid) bool { return b.inDoubt || b.rule.MaskType != noMask }
	return d.overlays != nil || slices.ContainsFunc(r.bids(ranked(candidates)), masks)
}

// winner returns the rule that wins among the candidates for a filter or a mask, if any does.
func (r request) winner(what string, candidates []candidate, d *decision) (bid, bool) {
	bids := r.bids(candidates)
	if bids == nil {
		d.note(candidates != nil, what+" is for others")
		return bid{}, false
	}
	d.note(true, what+" "+whyFirst(bids))
	d.note(bids[0].public, what+" falls back to public")
	d.note(bids[0].inDoubt, what+" in doubt")
	d.note(bids[0].policy.global, what+" is global")
	return bids[0], true
}

func (r request) applyFilter(d *decision) {
	won, found := r.winner("filter", r.filterCandidates(), d)
	if !found {
		return
	}
	filter, filled := r.fill(won.rule.Expression)
	switch {
	case won.inDoubt:
		d.filters = append(d.filters, noRows)
	case !filled:
		d.note(true, "filter lacks an attribute")
		d.filters = append(d.filters, noRows)
	case filter == "":
		d.note(true, "filter leaves all rows")
	default:
		d.note(d.filters != nil, "filter joins those of access control")
		d.filters = append(d.filters, filter)
	}
}

func (r request) applyMask(c *thing, d *decision) {
	mask := r.winningMask(c, d)
	for _, o := range d.overlays {
		if !o.covers(c) || mask.maskType == nullify {
			continue
		}
		if slices.Contains(o.filters, noRows) {
			d.note(true, "overlay on every row")
			mask = appliedMask{column: c.name, maskType: nullify, policy: o.policy}
		} else {
			d.note(true, "overlay on some rows")
			d.note(mask.maskType != noMask && mask.maskType != customMask, "overlay on top of a built-in mask")
			raw := mask.raw || mask.maskType == noMask
			mask = appliedMask{c.name, customMask, o.policy, slices.Concat(mask.sql, o.filters), raw}
		}
	}
	if mask.maskType != noMask {
		d.note(!r.registered(c), "mask on a column that is not registered")
		d.masks = append(d.masks, mask)
	}
}

func (r request) winningMask(c *thing, d *decision) appliedMask {
	won, found := r.winner("mask", r.maskCandidates(c), d)
	if !found {
		return appliedMask{column: c.name, maskType: noMask}
	}
	nullified := appliedMask{column: c.name, maskType: nullify, policy: won.policy}
	if won.inDoubt {
		return nullified
	}
	if !won.rule.MaskType.fits(c.dataType) {
		d.note(true, "mask does not fit")
		return nullified
	}
	expression, filled := r.fill(won.rule.Expression)
	if !filled {
		d.note(true, "mask lacks an attribute")
		return nullified
	}
	d.note(true, "mask "+string(won.rule.MaskType))
	mask := appliedMask{column: c.name, maskType: won.rule.MaskType, policy: won.policy}
	if expression != "" {
		mask.sql = []string{strings.ReplaceAll(expression, "{col}", `"`+c.name+`"`)}
	}
	return mask
}

// fits knows the types in dataTypes. A column with no type counts as text.
func (m maskType) fits(dataType string) bool {
	roomyText := dataType == "" || dataType == "text" || dataType == "varchar(64)"
	switch m {
	case redact, showFirst4, showLast4:
		return roomyText || dataType == "varchar(63)"
	case hash:
		return roomyText
	case dateShowYear:
		return dataType == "date" || dataType == "timestamp"
	}
	return true
}
