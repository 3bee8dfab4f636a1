package guard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/test/support/harness"
)

// withheld returns the rule table in which nobody but the user in question has some rights, such as "policy CREATE".
func withheld(rights ...string) string {
	isWithheld := func(kind authz.Kind, action string) bool {
		return slices.ContainsFunc(rights, func(right string) bool {
			kinds, wanted, _ := strings.Cut(right, " ")
			return wanted == action && slices.Contains(authz.Kinds(kinds), kind)
		})
	}
	var table strings.Builder
	for _, r := range rowsOf(authz.Rules) {
		cells := strings.Split(r.text, ",")
		for _, name := range r.kinds {
			for _, kind := range authz.Kinds(name) {
				for _, action := range r.actions {
					standing := cells[2]
					if isWithheld(kind, action) {
						standing = "self"
					}
					fmt.Fprintf(&table, "%s,%s,%s,%s\n", kind, action, standing, cells[3])
				}
			}
		}
	}
	return table.String()
}

// refusedWithout sends each request as the owner to a server that withholds some rights, and counts those that it forbids.
func (s *site) refusedWithout(t *testing.T, walk []request, rights ...string) int {
	t.Helper()
	server := harness.Start(t, harness.On(s.store), func(settings *harness.Settings) { settings.Rules = withheld(rights...) })
	refused := 0
	for _, r := range walk {
		if r.send(server.Caller(t, lake, harness.Admin)).Get("errors.0.extensions.code").String() == "FORBIDDEN" {
			refused++
		}
	}
	return refused
}

// TestOwnersWalkReachesEveryField shows that the same requests succeed with the whole table.
func TestEachMutationNeedsTheRightsThatItDeclares(t *testing.T) {
	t.Parallel()
	shared := walkedSite(t, introspect(t))
	before := shared.revisions(t)
	for _, field := range load(t, "").Mutation.Fields {
		t.Run(field.Name, func(t *testing.T) {
			rights := strings.Split(field.Directives.ForName("rule").Arguments.ForName("needs").Value.Raw, ", ")
			walk := slices.DeleteFunc(slices.Clone(shared.walk), func(r request) bool { return r.field != "Mutation."+field.Name })
			if refused := shared.refusedWithout(t, walk, rights...); refused == 0 || refused < len(walk) {
				t.Errorf("without %v, only %d of its %d samples are forbidden", rights, refused, len(walk))
			}
			harness.Equal(t, shared.revisions(t), before)
			if len(rights) == 1 {
				return
			}
			for _, right := range rights {
				if newSite(t).refusedWithout(t, walk, right) == 0 {
					t.Errorf("none of its samples needs %s", right)
				}
			}
		})
	}
}
