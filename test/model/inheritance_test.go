package model

import (
	"cmp"
	"slices"
)

// A label is a tag as it reaches an object: from the nearest object that carries it, with the value it has there.
type label struct {
	tag, carrier *thing
	value        string
}

// labels returns every assignment of a tag on x or above it, nearest first.
func (x *thing) labels(t *thing) []label {
	var labels []label
	for _, y := range x.lineage() {
		for _, assigned := range where(y.tags, func(assigned valued) bool { return assigned.thing == t }) {
			labels = append(labels, label{t, y, assigned.value})
		}
	}
	return labels
}

func (w *world) effectiveTags(x *thing) []label {
	var effective []label
	for _, t := range slices.SortedFunc(slices.Values(w.all(tag)), byName) {
		if labels := x.labels(t); labels != nil {
			effective = append(effective, labels[0])
		}
	}
	return effective
}

func (l label) brings(p *thing) bool {
	return slices.Contains(l.tag.policies, valued{p, ""}) || slices.Contains(l.tag.policies, valued{p, l.value})
}

// A source is an object at which a policy enters, and the tag through which it does, if any.
type source struct{ object, tag *thing }

func (s source) kind() string {
	if s.tag == nil {
		return "OBJECT"
	}
	return "TAG"
}

// An arrival is a policy that reaches an object, with its sources, nearest first.
type arrival struct {
	policy    *thing
	inherited bool
	sources   []source
}

func (w *world) effective(x *thing) []arrival {
	var arrivals []arrival
	lineage, labels := x.lineage(), w.effectiveTags(x)
	for _, p := range w.all(policy) {
		var sources []source
		for _, y := range lineage {
			if slices.Contains(y.attached, p) {
				sources = append(sources, source{y, nil})
			}
			for _, l := range where(labels, func(l label) bool { return l.carrier == y && l.brings(p) }) {
				sources = append(sources, source{y, l.tag})
			}
		}
		if sources != nil {
			arrivals = append(arrivals, arrival{p, !slices.Contains(x.attached, p), sources})
		}
	}
	slices.SortFunc(arrivals, func(a, b arrival) int {
		return cmp.Or(
			slices.Index(lineage, a.sources[0].object)-slices.Index(lineage, b.sources[0].object),
			b.policy.priority-a.policy.priority,
			byName(a.policy, b.policy))
	})
	return arrivals
}

func (w *world) reaches(p, x *thing) bool {
	return slices.ContainsFunc(w.effective(x), func(a arrival) bool { return a.policy == p })
}
