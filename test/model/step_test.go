package model

import (
	"slices"

	"github.com/precept-gql/precept/test/support/harness"
)

// steps are the mutations that a run draws from. To model another, write its step and add it here.
var steps = []struct {
	weight int
	draw   func(dice) step
}{
	{18, registerObjects},
	{10, renameObject},
	{5, dropObject},
	{5, createPolicy},
	{4, updatePolicy},
	{2, setPoliciesEnabled},
	{2, deletePolicy},
	{14, associatePolicies},
	{3, createTag},
	{2, updateTag},
	{1, deleteTag},
	{18, associateTags},
	{9, associateTagPolicies},
	{2, createRole},
	{2, deleteRole},
	{4, assignRole},
	{22, grantPrivileges},
	{4, revokePrivileges},
	{8, setOwner},
	{2, setUser},
}

// A step is one mutation, and what the model expects when a user sends it.
type step struct {
	mutation string
	input    harness.M
	judge    func(subject) verdict
}

type code string

const (
	accepted      code = ""
	notFound      code = "NOT_FOUND"
	forbidden     code = "FORBIDDEN"
	alreadyExists code = "ALREADY_EXISTS"
	badInput      code = "BAD_USER_INPUT"
	conflict      code = "CONFLICT"
)

// A verdict refuses a mutation, or says what it does.
type verdict struct {
	// refusals has the first fault of each part of the input. The server may report any one of them.
	refusals []code
	// tolerated is a refusal that the rules allow but do not demand.
	tolerated code
	// counts are the numbers in the payload.
	counts map[string]int
	// slack is by how much a count may be too high.
	slack map[string]int
	// outcomes are tallied if the mutation changes something.
	outcomes []string
	// apply changes the world, and reports whether there was anything to change.
	apply func() bool
}

// check records the first fault, if any, of one part of the input.
func (v *verdict) check(faults ...code) {
	if i := slices.IndexFunc(faults, func(c code) bool { return c != accepted }); i >= 0 {
		v.refusals = append(v.refusals, faults[i])
	}
}

func (v *verdict) note(occurs bool, outcome string) {
	if occurs {
		v.outcomes = append(v.outcomes, outcome)
	}
}

func when(faulty bool, c code) code {
	if faulty {
		return c
	}
	return accepted
}

// needs is the fault of naming x in a mutation, for which the subject has the right or not.
func (s subject) needs(x *thing, permitted bool) code {
	if !s.registered(x) || !s.sees(x) {
		return notFound
	}
	return when(!permitted, forbidden)
}

// set assigns a value, and notes whether that was a change.
func set[V comparable](target *V, value V, changed *bool) {
	*changed = *changed || *target != value
	*target = value
}

// edit adds to a set and removes from it, and reports whether that was a change.
func edit[V comparable](items *[]V, add, remove []V) bool {
	before := len(*items)
	*items = where(*items, func(item V) bool { return !slices.Contains(remove, item) })
	changed := len(*items) != before
	for _, item := range add {
		if !slices.Contains(*items, item) {
			*items, changed = append(*items, item), true
		}
	}
	return changed
}

// create is the verdict on making a policy, a tag or a role.
func (s subject) create(x *thing) (v verdict) {
	v.check(s.needs(s.lake, s.creates(x)), when(s.registered(s.resolve(x)), alreadyExists))
	v.apply = func() bool {
		x.owner = principal(s.name)
		s.things = append(s.things, x)
		return true
	}
	return v
}
