// Package authz decides every permission: facts in, decision out.
//
// One immutable Casbin enforcer holds the table in rules.csv. Grants are not Casbin
// rows; callers resolve them into Facts, so a decision costs the same however many
// there are.
package authz

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/casbin/casbin/v2"
	"github.com/casbin/casbin/v2/model"

	"github.com/precept-gql/precept/internal/catalog"
)

//go:embed model.conf
var modelText string

// Rules is the rule table that Precept runs with.
//
//go:embed rules.csv
var Rules string

// An Authorizer is safe for concurrent use.
type Authorizer struct {
	enforcer *casbin.Enforcer
	rules    []rule
	memos    map[question]*memo
}

type question struct {
	kind   Kind
	action Action
}

// A memo holds Casbin's answers to one question. It stays small, as it ignores the
// privileges that no rule for the kind mentions.
type memo struct {
	relevant catalog.PrivilegeSet
	answers  atomic.Pointer[map[uint64]bool] // replaced, never changed
	adding   sync.Mutex
}

// New returns an Authorizer for a table in the form of rules.csv.
func New(table string) (*Authorizer, error) {
	rules, err := parseRules(table)
	if err != nil {
		return nil, fmt.Errorf("reading the rule table: %w", err)
	}
	enforcer, err := newEnforcer(rules)
	if err != nil {
		return nil, fmt.Errorf("loading the rule table: %w", err)
	}
	relevant := map[Kind]catalog.PrivilegeSet{}
	for _, r := range rules {
		relevant[r.kind] |= r.needs
	}
	a := &Authorizer{enforcer: enforcer, rules: rules, memos: map[question]*memo{}}
	for _, r := range rules {
		for _, q := range []question{r.question, {r.kind, Describe}} {
			a.memos[q] = &memo{relevant: relevant[r.kind]}
			a.memos[q].answers.Store(&map[uint64]bool{})
		}
	}
	return a, nil
}

func newEnforcer(rules []rule) (*casbin.Enforcer, error) {
	definition, err := model.NewModelFromString(modelText)
	if err != nil {
		return nil, err
	}
	enforcer, err := casbin.NewEnforcer(definition)
	if err != nil {
		return nil, err
	}
	enforcer.AddFunction("stands", func(args ...any) (any, error) {
		wanted := standings[args[1].(string)].standing
		return args[0].(Facts).Standing&wanted == wanted, nil
	})
	enforcer.AddFunction("holds", func(args ...any) (any, error) {
		wanted, err := parsePrivileges(args[1].(string))
		return args[0].(Facts).Held()&wanted == wanted, err
	})
	for _, r := range rules {
		if _, err := enforcer.AddPolicy(string(r.kind), string(r.action), r.standing, r.privileges); err != nil {
			return nil, err
		}
	}
	return enforcer, nil
}

// Knows reports whether any row of the table is about the action on the kind.
func (a *Authorizer) Knows(kind Kind, action Action) bool {
	return a.memos[question{kind, action}] != nil
}

// Permits reports whether a row of the table permits the action. If Casbin fails, it does not.
func (a *Authorizer) Permits(kind Kind, action Action, facts Facts) bool {
	m := a.memos[question{kind, action}]
	if m == nil {
		return false
	}
	key := uint64(facts.Held()&m.relevant)<<8 | uint64(facts.Standing)
	if answer, known := (*m.answers.Load())[key]; known {
		return answer
	}
	answer, err := a.enforcer.Enforce(string(kind), string(action), facts)
	if err != nil {
		return false
	}
	m.adding.Lock()
	defer m.adding.Unlock()
	answers := maps.Clone(*m.answers.Load())
	answers[key] = answer
	m.answers.Store(&answers)
	return answer
}

// Lacking says in words what would permit an action that the facts do not.
func (a *Authorizer) Lacking(kind Kind, action Action, facts Facts) string {
	var granted, owned []string
	for _, r := range a.rules {
		switch {
		case r.question != question{kind, action}:
		case r.standing == "-":
			granted = append(granted, r.lacks(facts))
		default:
			owned = append(owned, r.lacks(facts))
		}
	}
	slices.Reverse(owned) // the table goes from the metalake down, and the nearest way is the likeliest
	if ways := slices.Concat(granted, owned); len(ways) > 0 {
		return strings.Join(ways, ", or ")
	}
	return "a right that no rule gives"
}
