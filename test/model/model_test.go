// Package model checks inheritance and permissions against a slow, plain statement of the rules,
// which shares no code with the server. Random users send random mutations to both; each
// refusal, and everything that each user can then read, must agree.
//
// The files named enforcement_* do the same for row filters, masks and access control. They draw whole
// worlds, and compare what dataAccess and accessDecisions answer with docs/enforcement.md.
//
// A run is the same every time. To try others, or to repeat one:
//
//	go test ./test/model -first 100 -rounds 50 -worlds 200
package model

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/store/mongotest"
	"github.com/precept-gql/precept/test/support/harness"
)

var (
	first  = flag.Uint64("first", 1, "the seed of the first round; each further round takes the next")
	rounds = flag.Uint64("rounds", 4, "how many metalakes to build on the embedded store; MongoDB gets a quarter as many")
)

const (
	stepsInRound     = 240
	stepsBetweenAsks = 20
	redraws          = 4
	spareRounds      = 10
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestEmbeddedServerAgreesWithTheModel(t *testing.T) {
	required := slices.Clone(outcomes)
	for _, s := range steps {
		mutation := s.draw(newDice(0, "any")).mutation
		required = append(required, mutation+" changes something", mutation+" "+string(notFound), mutation+" "+string(forbidden))
	}
	play(t, harness.Start(t), *rounds, required)
}

func TestMongoDBServerAgreesWithTheModel(t *testing.T) {
	required := []string{"accepted from another than the metalake's owner", string(forbidden), "object hidden", "policy inherited"}
	play(t, harness.Start(t, harness.On(mongotest.Open(t))), *rounds/4, required)
}

// outcomes must all occur, or agreement would show little.
var outcomes = []string{
	"accepted from another than the metalake's owner", "accepted without a change",
	string(alreadyExists), string(badInput), string(conflict),
	"object hidden", "object seen without being registered", "object seen under a hidden parent",
	"object seen in a nested schema", "object seen in a mirrored catalog", "object owned through a group", "reading allowed but denied",
	"CATALOG seen", "SCHEMA seen", "TABLE seen", "VIEW seen", "FILESET seen", "TOPIC seen", "MODEL seen", "FUNCTION seen", "COLUMN seen",
	"policy seen", "policy hidden", "policy direct", "policy inherited", "policy inherited but hidden", "policy effective while disabled",
	"policy with several sources", "source hidden", "attached object seen", "attached object hidden",
	"role seen", "role hidden", "members hidden", "user seen", "user hidden", "metalake hidden", "further page",
	string(custom) + " effective", string(compaction) + " effective", string(encryption) + " effective",
	"tag seen", "tag hidden", "tag direct", "tag inherited", "tag on a column", "tag's value overridden", "tag's source hidden",
	"policy through a tag for any value", "policy through a tag for one value", "policy for another value of a tag", "policy through a hidden tag",
	"tag renamed while in use", "tag deleted while in use", "tagged object seen", "tagged object hidden", "attachment to a tag seen", "attachment to a tag hidden",
	"CATALOG renamed", "SCHEMA renamed", "COLUMN renamed", "moved", "moved with what lies below", "dropped with what lies below", "COLUMN dropped",
	"renamed or dropped by MANAGE_REGISTRY alone", "object seen under a name used before", "security mode seen",
	"renameMetadataObject " + string(badInput), "renameMetadataObject " + string(alreadyExists),
	"dropMetadataObject " + string(conflict), "associateMetadataTags " + string(conflict),
	"objects found by search", "objects found by policyTypes", "objects found by search and policyTypes",
	"objects found by contains", "objects found by owner", "objects found by ownedByCaller", "objects found by tags",
	"grants hidden", "grant from above seen", "grant of a hidden role seen",
}

// A tally counts how often each outcome occurred.
type tally map[string]int

func (t tally) note(occurred bool, outcome string) {
	if occurred {
		t[outcome]++
	}
}

func (t tally) String() string {
	return strings.Join(each(slices.Sorted(maps.Keys(t)), func(outcome string) string { return fmt.Sprintf("%6d %s", t[outcome], outcome) }), "\n")
}

// play plays so many rounds, and then a few more if a required outcome has yet to occur.
func play(t *testing.T, server *harness.Server, rounds uint64, required []string) {
	seen := tally{}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the outcomes were:\n%s", seen)
		}
	})
	for played := uint64(0); played < rounds || required != nil && played < rounds+spareRounds; played++ {
		seed := *first + played
		if !t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { newRound(t, server, seed, seen).play() }) {
			t.FailNow()
		}
		required = where(required, func(outcome string) bool { return seen[outcome] == 0 })
	}
	if required != nil {
		t.Errorf("these outcomes never occurred, so the odds need changing: %q", required)
	}
}

// A round builds one metalake, in the server and in the model.
type round struct {
	dice
	t       *testing.T
	callers map[string]*harness.Caller
	seen    tally
	ids     map[*thing]string // as the server first gave them
	endings map[string]bool
	history []string
}

func newRound(t *testing.T, server *harness.Server, seed uint64, seen tally) *round {
	admin := server.NewLake(t)
	r := &round{dice: newDice(seed, admin.Metalake), t: t, callers: map[string]*harness.Caller{}, seen: seen, ids: map[*thing]string{}, endings: map[string]bool{}}
	for _, u := range users {
		r.callers[u.name] = admin.As(u.name, u.groups...)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the users are %v, and the changes were:\n%s", users, strings.Join(r.history, "\n"))
		}
	})
	return r
}

func (r *round) play() {
	for i := 1; i <= stepsInRound; i++ {
		r.take(r.nextStep())
		if i%stepsBetweenAsks == 0 {
			r.reader(users[i/stepsBetweenAsks%len(users)]).compare()
		}
	}
	for _, u := range users {
		r.reader(u).compare()
	}
}

// nextStep first sees to it that there are roles with members, without which no grant would count,
// and objects, tags and policies to bring together.
func (r *round) nextStep() step {
	roles := r.all(role)
	switch {
	case len(roles) < 3:
		return createRole(r.dice)
	case len(where(roles, func(x *thing) bool { return len(x.members) > 0 })) < 3:
		return assignRole(r.dice)
	case len(r.all(leafKinds...)) < 4:
		return registerObjects(r.dice)
	case len(r.all(tag)) < 2:
		return createTag(r.dice)
	case len(r.all(policy)) < 2:
		return createPolicy(r.dice)
	}
	var draws []func(dice) step
	for _, s := range steps {
		draws = append(draws, slices.Repeat([]func(dice) step{s.draw}, s.weight)...)
	}
	for range redraws {
		if s := one(r.dice, draws)(r.dice); r.isNew(s) {
			return s
		}
	}
	return one(r.dice, draws)(r.dice)
}

// isNew reports whether a step can end in a way that none has in this round, and notes that way. Such
// steps are preferred, so that a short run has the rare cases too.
func (r *round) isNew(s step) bool {
	known := len(r.endings)
	for _, u := range users {
		v := s.judge(subject{r.world, u})
		if v.refusals != nil {
			r.endings[s.mutation+" "+string(v.refusals[0])] = true
			continue
		}
		for _, outcome := range append(v.outcomes, s.mutation) {
			r.endings[outcome] = true
		}
	}
	return len(r.endings) > known
}

// take sends a step from one user for each way in which it is refused, and then from one who may send it.
// The metalake's owner comes last, since that right would hide all the others.
func (r *round) take(s step) {
	var permitted []subject
	tried := map[string]bool{}
	for _, u := range some(r.dice, users, len(users), len(users)) {
		sender := subject{r.world, u}
		refusals := s.judge(sender).refusals
		if refusals == nil {
			permitted = append(permitted, sender)
		} else if way := fmt.Sprint(refusals); !tried[way] {
			tried[way] = true
			r.send(s, sender)
		}
	}
	permitted = append(where(permitted, func(sender subject) bool { return !sender.owns(r.lake) }), permitted...)
	if len(permitted) > 0 {
		r.send(s, permitted[0])
	}
}

func (r *round) send(s step, sender subject) {
	v, caller := s.judge(sender), r.callers[sender.name]
	input, err := json.Marshal(s.input)
	if err != nil {
		r.t.Fatal(err)
	}
	sent := fmt.Sprintf("%s: %s %s", sender.name, s.mutation, input)
	answer := caller.Raw(caller.Operation("mutation", s.mutation, s.input, "revision "+strings.Join(slices.Sorted(maps.Keys(v.counts)), " ")))
	got := code(answer.Get("errors.0.extensions.code").String())
	if got != accepted && got == v.tolerated {
		return
	}
	if v.refusals != nil {
		if !slices.Contains(v.refusals, got) {
			r.t.Fatalf("%s\ngave %s\nwant one of %v", sent, answer.Raw, v.refusals)
		}
		r.seen[string(got)]++
		r.seen[s.mutation+" "+string(got)]++
		return
	}
	if answer.Get("errors").Exists() {
		r.t.Fatalf("%s\ngave %s\nwant it accepted", sent, answer.Raw)
	}
	r.seen.note(!sender.owns(r.lake), "accepted from another than the metalake's owner")
	if v.apply() {
		r.revision++
		r.history = append(r.history, sent)
		r.seen[s.mutation+" changes something"]++
		for _, outcome := range v.outcomes {
			r.seen[outcome]++
		}
	} else {
		r.seen["accepted without a change"]++
	}
	want := map[string]int{"revision": r.revision}
	maps.Copy(want, v.counts)
	for name, number := range want {
		if excess := int(answer.Get("data.*."+name).Int()) - number; excess < 0 || excess > v.slack[name] {
			r.t.Fatalf("%s\ngave %s\nwant %v", sent, answer.Raw, want)
		}
	}
}
