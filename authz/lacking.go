package authz

import (
	"slices"
	"strings"
)

// Lacking says in words what would permit an action that the facts do not.
func (a *Authorizer) Lacking(kind Kind, action Action, facts Facts) string {
	ways := a.waysToBePermitted(permission{kind, action}, facts)
	var byGrant, byStanding []string
	for _, way := range ways {
		if slices.ContainsFunc(ways, way.exceeds) {
			continue
		}
		if way.standing == 0 {
			byGrant = append(byGrant, way.String())
		} else {
			byStanding = append(byStanding, way.String())
		}
	}
	// The table goes from the metalake down, and the nearest way is the likeliest.
	slices.Reverse(byStanding)
	words := slices.Concat(byGrant, byStanding)
	if len(words) == 0 {
		return "a right that no rule gives"
	}
	return strings.Join(words, ", or ")
}

// waysToBePermitted returns what the facts lack for each rule that fits the target.
func (a *Authorizer) waysToBePermitted(wanted permission, facts Facts) []requirement {
	var ways []requirement
	for _, r := range a.rules {
		lacks := requirement{r.needs.standing &^ facts.Standing, r.needs.privileges &^ facts.Held()}
		if r.permission == wanted && lacks.standing&traits == 0 && !slices.Contains(ways, lacks) {
			ways = append(ways, lacks)
		}
	}
	return ways
}

// exceeds reports whether r needs all that other does, and more.
func (r requirement) exceeds(other requirement) bool {
	return r != other && other.standing&^r.standing == 0 && other.privileges&^r.privileges == 0
}

func (r requirement) String() string {
	var parts []string
	for _, known := range standings {
		if r.standing&known.standing != 0 {
			parts = append(parts, known.words)
		}
	}
	for _, privilege := range r.privileges.List() {
		parts = append(parts, string(privilege))
	}
	return strings.Join(parts, " and ")
}
