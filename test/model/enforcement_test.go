package model

import (
	"flag"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/test/support/harness"
)

var worlds = flag.Uint64("worlds", 20, "how many worlds with enforcing policies to draw, from the seed -first on")

const (
	inquiriesInWorld  = 25
	readsInInquiry    = 3
	requestsInInquiry = 12
)

func TestEnforcementAgreesWithTheModel(t *testing.T) {
	t.Parallel()
	server := harness.Start(t)
	var lock sync.Mutex
	seen := tally{}
	t.Run("worlds", func(t *testing.T) {
		for seed := *first; seed < *first+*worlds; seed++ {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				t.Parallel()
				outcomes := compareEnforcement(t, server, seed)
				lock.Lock()
				defer lock.Unlock()
				for _, outcome := range outcomes {
					seen[outcome]++
				}
			})
		}
	})
	if t.Failed() {
		return
	}
	t.Logf("the outcomes were:\n%s", seen)
	missing := where(enforcementOutcomes(), func(outcome string) bool { return seen[outcome] == 0 })
	if missing != nil {
		t.Errorf("these outcomes never occurred, so draw more worlds or change the odds: %q", missing)
	}
}

// enforcementOutcomes must all occur, or agreement would show little.
func enforcementOutcomes() []string {
	required := []string{
		"denied by privileges", "denied by a requirement", "denied by BLOCK", "denied by a mask on unknown columns",
		"requirement is met", "requirement is disabled", "requirement in doubt",
		"requirement does not concern DESCRIBE", "requirement does not concern GOVERN",
		"access filter in doubt", "access filter lacks an attribute", "no access filter applies", "several access filters apply",
		"access control through a touched column", "violation is only monitored", "smallest of several row limits",
		"notice of a violation", "notice of restricted rows",
		"overlay on some rows", "overlay on every row", "overlay on top of a built-in mask",
		"filter leaves all rows", "filter joins those of access control",
		"mask does not fit", "mask on a column that is not registered",
		"read is open", "read is restricted", "read is restricted by other columns alone",
	}
	for _, m := range maskTypes {
		required = append(required, "mask "+string(m))
	}
	places := map[string][]place{
		"filter": {onSelf, onEveryColumn, onAncestor, onSomeColumn, attachedOrGlobal},
		"mask":   {onSelf, onAncestor, attachedOrGlobal},
	}
	for what, order := range places {
		for _, outcome := range []string{
			"wins alone", "wins by priority", "wins by name", "wins as the earlier rule", "falls back to public",
			"names the subject, and wins over a better place for public", "in doubt", "lacks an attribute", "is global", "is for others",
		} {
			required = append(required, what+" "+outcome)
		}
		for i, better := range order {
			for _, worse := range order[i+1:] {
				required = append(required, fmt.Sprintf("%s at %s wins over %s", what, better, worse))
			}
		}
	}
	return required
}

// An enforcementComparison asks the server and the model about one world.
type enforcementComparison struct {
	dice
	t        *testing.T
	owner    *harness.Caller
	outcomes []string
}

// compareEnforcement returns the outcomes on which the server agreed with the model.
func compareEnforcement(t *testing.T, server *harness.Server, seed uint64) []string {
	owner := server.NewLake(t)
	c := &enforcementComparison{dice: drawEnforcedWorld(seed, owner.Metalake), t: t, owner: owner}
	t.Cleanup(func() {
		if t.Failed() {
			made := strings.Join(each(c.mutations(), mutation.String), "\n")
			t.Logf("repeat this with -run Enforcement -first %d -worlds 1; the world was made by:\n%s", seed, made)
		}
	})
	c.install(owner)
	c.compareMasked()
	for range inquiriesInWorld {
		about := c.inquiry()
		for range readsInInquiry {
			c.compareDataAccess(c.read(about))
		}
		c.compareAccessDecisions(about)
	}
	return c.outcomes
}

func (c *enforcementComparison) compareDataAccess(r request) {
	input := r.dataAccessInput()
	got := termsOf(c.owner.Ask("dataAccess", input, termsSelection))
	want := r.decide()
	if got.String() != want.terms().String() {
		c.fail("dataAccess", input, got.String(), want.terms().String(), want)
	}
	// A denial hides most of what went into it, so only its cause counts as shown.
	c.outcomes = append(c.outcomes, where(want.outcomes, func(outcome string) bool {
		return !want.denied || strings.HasPrefix(outcome, "denied") || strings.HasPrefix(outcome, "requirement")
	})...)
}

func (c *enforcementComparison) compareAccessDecisions(about inquiry) {
	var requests []request
	for range requestsInInquiry {
		requests = append(requests, c.request(about))
	}
	input := about.input()
	input["requests"] = each(requests, request.accessRequestInput)
	answers := c.owner.Ask("accessDecisions", input, "allowed restricted").Array()
	if len(answers) != len(requests) {
		c.t.Fatalf("accessDecisions %s\ngave %d answers to %d requests", asJSON(input), len(answers), len(requests))
	}
	for i, r := range requests {
		c.compareAccessDecision(r, answers[i])
	}
}

func (c *enforcementComparison) compareAccessDecision(r request, answer gjson.Result) {
	const form = "allowed %t, restricted %t"
	d := r.decide()
	restricted := r.restricted(d)
	got := fmt.Sprintf(form, answer.Get("allowed").Bool(), answer.Get("restricted").Bool())
	want := fmt.Sprintf(form, !d.denied, restricted)
	if got != want {
		input := r.input()
		input["requests"] = []harness.M{r.accessRequestInput()}
		c.fail("accessDecisions", input, got, want, d)
	}
	if d.denied {
		return
	}
	// This answer does not show which filter or mask won.
	d.outcomes = where(d.outcomes, func(outcome string) bool { return strings.HasPrefix(outcome, "requirement") })
	d.note(r.readsRows() && !restricted, "read is open")
	d.note(restricted, "read is restricted")
	d.note(restricted && !d.restricts(), "read is restricted by other columns alone")
	c.outcomes = append(c.outcomes, d.outcomes...)
}

// fail ends the comparison of this world, with the reasons of both sides.
func (c *enforcementComparison) fail(field string, input harness.M, got, want string, model decision) {
	c.t.Helper()
	explained := c.owner.Ask(field, input, "reason trace { policy { name } column matchType outcome detail }")
	c.t.Fatalf("%s %s\ngave %s\nwant %s\nthe model's reasons: %q\nthe server's reasons: %s",
		field, asJSON(input), got, want, model.outcomes, explained.Raw)
}
