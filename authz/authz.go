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

// An Authorizer answers whether some facts permit an action on a kind of thing. It asks Casbin
// the first time, and remembers the answer for good: facts hold no names, so it cannot go stale.
// It is safe for concurrent use.
type Authorizer struct {
	enforcer *casbin.Enforcer
	rules    []rule
	memos    map[permission]*memo
}

// A permission is an action on a kind.
type permission struct {
	kind   Kind
	action Action
}

// A memo holds Casbin's answers about one permission. It stays small, as it ignores the
// privileges that no rule for the kind mentions.
type memo struct {
	relevant catalog.PrivilegeSet
	answers  atomic.Pointer[map[memoKey]bool] // replaced, never changed
	adding   sync.Mutex
}

// A memoKey is the part of the facts on which an answer depends.
type memoKey struct {
	held     catalog.PrivilegeSet
	standing Standing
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
		relevant[r.kind] |= r.needs.privileges
	}
	a := &Authorizer{enforcer: enforcer, rules: rules, memos: map[permission]*memo{}}
	for _, r := range rules {
		for _, known := range []permission{r.permission, {r.kind, Describe}} {
			a.memos[known] = &memo{relevant: relevant[r.kind]}
			a.memos[known].answers.Store(&map[memoKey]bool{})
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
		wanted, err := parseStanding(args[1].(string))
		return args[0].(Facts).Standing&wanted == wanted, err
	})
	enforcer.AddFunction("holds", func(args ...any) (any, error) {
		wanted, err := parsePrivileges(args[1].(string))
		return args[0].(Facts).Held()&wanted == wanted, err
	})
	for _, r := range rules {
		if _, err := enforcer.AddPolicy(string(r.kind), string(r.action), r.standingCell, r.privilegesCell); err != nil {
			return nil, err
		}
	}
	return enforcer, nil
}

// Knows reports whether any row of the table is about the action on the kind.
func (a *Authorizer) Knows(kind Kind, action Action) bool {
	return a.memos[permission{kind, action}] != nil
}

// Privileges returns all that some row asks for to permit the action on the kind.
func (a *Authorizer) Privileges(kind Kind, action Action) (privileges catalog.PrivilegeSet) {
	for _, r := range a.rules {
		if r.permission == (permission{kind, action}) {
			privileges |= r.needs.privileges
		}
	}
	return privileges
}

// Permits reports whether a row of the table permits the action. If Casbin fails, it does not.
func (a *Authorizer) Permits(kind Kind, action Action, facts Facts) bool {
	m := a.memos[permission{kind, action}]
	if m == nil {
		return false
	}
	key := memoKey{facts.Held() & m.relevant, facts.Standing}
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
