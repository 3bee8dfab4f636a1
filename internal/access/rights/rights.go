package rights

import (
	"cmp"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// Rights are what one subject may do to one target. They hold the facts about the two, and
// put each action to the rule table when they are asked.
type Rights struct {
	authorizer *authz.Authorizer
	kind       authz.Kind
	facts      authz.Facts
}

// OnServer returns a caller's rights on the server as a whole.
func OnServer(authorizer *authz.Authorizer, caller *catalog.Caller) Rights {
	return outsideMetalakes(authorizer, caller, authz.Server)
}

// OnNewMetalake returns a caller's rights on a metalake that does not exist yet.
func OnNewMetalake(authorizer *authz.Authorizer, caller *catalog.Caller) Rights {
	return outsideMetalakes(authorizer, caller, authz.Metalake)
}

func outsideMetalakes(authorizer *authz.Authorizer, caller *catalog.Caller, kind authz.Kind) Rights {
	r := Rights{authorizer: authorizer, kind: kind}
	if caller.IsServiceAdmin {
		r.facts.Standing = authz.Admin
	}
	return r
}

// Kind returns what the target is.
func (r Rights) Kind() authz.Kind { return r.kind }

// May reports whether the action is permitted.
func (r Rights) May(action authz.Action) bool { return r.authorizer.Permits(r.kind, action, r.facts) }

// Visible reports whether the subject may know that the target exists.
func (r Rights) Visible() bool {
	switch r.kind {
	case authz.Metalake, authz.Policy, authz.Tag, authz.Role, authz.User:
		return r.May(authz.Read)
	}
	return r.May(authz.Describe)
}

// Operations returns the object operations that are permitted.
func (r Rights) Operations() []authz.Action {
	permitted := []authz.Action{}
	for _, operation := range authz.Operations {
		if r.May(operation) {
			permitted = append(permitted, operation)
		}
	}
	return permitted
}

// With returns the rights of someone who is both subjects at once. They must be on the same target.
func (r Rights) With(other Rights) Rights {
	r.facts.Allowed |= other.facts.Allowed
	r.facts.Denied |= other.facts.Denied
	r.facts.Standing |= other.facts.Standing
	return r
}

// NotGranted returns those of some privileges that no role allows or denies.
func (r Rights) NotGranted(privileges catalog.PrivilegeSet) catalog.PrivilegeSet {
	return privileges &^ (r.facts.Allowed | r.facts.Denied)
}

// Exceeds reports whether r permits an object operation that other does not.
func (r Rights) Exceeds(other Rights) bool {
	return slices.ContainsFunc(r.Operations(), func(operation authz.Action) bool { return !other.May(operation) })
}

// PassesOnMoreThan reports whether r gives what lies below its target a privilege or an owner, or spares it a denial, that other does not.
func (r Rights) PassesOnMoreThan(other Rights) bool {
	morePrivileges := r.facts.Held()&^other.facts.Held() != 0
	fewerDenials := other.facts.Denied&^r.facts.Denied != 0
	moreOwnership := r.facts.Standing&^other.facts.Standing != 0
	return morePrivileges || fewerDenials || moreOwnership
}

// Lacking says in words what would permit the action.
func (r Rights) Lacking(action authz.Action) string {
	return r.authorizer.Lacking(r.kind, action, r.facts)
}

// Refusal returns the error for an action that is not permitted. It names the right that is lacking.
func (r Rights) Refusal(action authz.Action, target string) error {
	return catalog.Errorf(catalog.Forbidden, "you may not %s %s; that needs %s", Verb(action), target, r.Lacking(action))
}

// Verb returns an action as words that its target can follow.
func Verb(action authz.Action) string {
	return cmp.Or(verbs[action], strings.ToLower(string(action)))
}

var verbs = map[authz.Action]string{
	authz.Own:           "act as the owner of",
	authz.Govern:        "manage the grants of",
	authz.Sync:          "keep the registry of",
	authz.Assign:        "change the members of",
	authz.ReadMembers:   "see the members of",
	authz.ReadGrants:    "see the grants on",
	authz.Attach:        "attach policies to",
	authz.GrantRegistry: "grant MANAGE_REGISTRY or ENFORCE_POLICY in",
	authz.Inspect:       "ask about other users in",
	authz.Evaluate:      "ask about other users in",
	authz.Offboard:      "off-board users from",
	authz.Enforce:       "change what is enforced on",
	authz.Relink:        "make a change that reaches beyond",
	authz.Trust:         "decide whether to trust",
	authz.Lift:          "lift the protection that hangs on the name of",

	authz.ExpireSnapshots:   "expire the snapshots of",
	authz.RemoveOrphanFiles: "remove the orphan files of",
	authz.RewriteManifests:  "rewrite the manifests of",
}
