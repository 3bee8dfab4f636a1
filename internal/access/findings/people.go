package findings

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/review"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

func (f *finder) checkAudiences(ctx context.Context) error {
	if !f.wants(UnknownAudience) {
		return nil
	}
	policies, err := loaders.All(ctx, f.view, record.Policies)
	if err != nil {
		return err
	}
	known, err := f.view.Principals(ctx)
	if err != nil {
		return err
	}
	spellings := spellingsOf(known)
	for _, policy := range policies {
		var users, groups, roles []string
		for _, audience := range policy.Content.Audiences() {
			users = append(users, audience.Users...)
			groups = append(groups, audience.Groups...)
			roles = append(roles, audience.Roles...)
		}
		f.checkSpelling(policy, catalog.UserPrincipal, distinct(users), spellings)
		f.checkSpelling(policy, catalog.GroupPrincipal, distinct(groups), spellings)
		roles = distinct(roles)
		stored, err := loaders.ByName(ctx, f.view, record.Roles, roles...)
		if err != nil {
			return err
		}
		for i, role := range stored {
			if role == nil {
				f.add(about(UnknownAudience, nil, policy), "policy %q has a rule for the role %q, which does not exist; correct the name, or create the role",
					policy.Name, roles[i])
			}
		}
	}
	return nil
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// spellings has, by folded name, each way in which a principal is spelled, and whether something other than an audience spells it so.
type spellings map[catalog.Principal]map[string]bool

func spellingsOf(known *loaders.Principals) spellings {
	all := spellings{}
	add := func(principal catalog.Principal, isReal bool) {
		folded := catalog.Principal{Type: principal.Type, Name: catalog.Fold(principal.Name)}
		if all[folded] == nil {
			all[folded] = map[string]bool{}
		}
		all[folded][principal.Name] = isReal
	}
	for principal := range known.InAudiences {
		add(principal, false)
	}
	for principal := range known.Named {
		add(principal, true)
	}
	for principal := range known.Owners {
		add(principal, true)
	}
	for _, member := range known.Members {
		add(member.Principal, true)
	}
	return all
}

func (f *finder) checkSpelling(policy *catalog.Policy, principalType catalog.PrincipalType, names []string, known spellings) {
	for _, name := range names {
		spelled := known[catalog.Principal{Type: principalType, Name: catalog.Fold(name)}]
		// Nobody's token has public, so no setting makes another spelling of it match.
		matchesAnyway := f.resolver.AnyCase && catalog.Fold(name) != catalog.PublicGroup
		if spelled[name] || len(spelled) < 2 || matchesAnyway {
			continue
		}
		others := slices.DeleteFunc(slices.Sorted(maps.Keys(spelled)), func(other string) bool { return other == name })
		f.add(about(UnknownAudience, nil, policy), "policy %q has a rule for the %s %q, which is known as %s; letter case matters, so correct one",
			policy.Name, strings.ToLower(string(principalType)), name, some(others))
	}
}

var (
	selects, _    = catalog.NewPrivilegeSet("SELECT_TABLE", "SELECT_VIEW")
	useCatalog, _ = catalog.NewPrivilegeSet("USE_CATALOG")
	useSchema, _  = catalog.NewPrivilegeSet("USE_SCHEMA")
)

func (f *finder) checkGrants(ctx context.Context) error {
	if !f.wants(IneffectiveGrant) {
		return nil
	}
	roles, err := loaders.All(ctx, f.view, record.Roles)
	if err != nil {
		return err
	}
	holdings, err := f.view.HoldingsOf(ctx, roles)
	if err != nil {
		return err
	}
	roster, err := review.Everyone(ctx, f.resolver)
	if err != nil {
		return err
	}
	for i, role := range roles {
		containers, err := f.selectedIn(ctx, holdings[i].Grants)
		if err != nil {
			return err
		}
		for _, container := range containers {
			f.checkMembers(ctx, roster, role, holdings[i].Members, container)
		}
	}
	return ctx.Err()
}

// selectedIn returns the catalogs and schemas in which some grants allow selecting, each once.
func (f *finder) selectedIn(ctx context.Context, grants []loaders.NamedGrant) ([]*catalog.Node, error) {
	var ids []catalog.ID
	for _, grant := range grants {
		if grant.Allowed&selects != 0 && grant.Type != catalog.MetalakeSecurable {
			ids = append(ids, grant.On)
		}
	}
	nodes, err := f.view.Nodes(ctx, ids)
	containers := map[catalog.ID]*catalog.Node{}
	for _, node := range nodes {
		if !node.Type.IsContainer() {
			node = node.Parent
		}
		containers[node.ID()] = node
	}
	return slices.Collect(maps.Values(containers)), err
}

// checkMembers passes over a group if any user who is known to be in it has what it takes, as those may have it from another group.
func (f *finder) checkMembers(ctx context.Context, roster *review.Roster, role *catalog.Role, members []catalog.Member, container *catalog.Node) {
	var names []string
	var lacking catalog.PrivilegeSet
	for _, member := range members {
		if member.ExpiredAt(f.resolver.Now) {
			continue
		}
		lacks := catalog.AllPrivileges
		for _, person := range roster.Within(member.Principal) {
			subject := roster.Rights(ctx, f.view, person)
			if !subject.OnMetalake().May(authz.Own) || member.Type == catalog.UserPrincipal {
				lacks &= lackedToSelect(ctx, subject, container)
			}
			if lacks == 0 {
				break
			}
		}
		if lacks != 0 && lacks != catalog.AllPrivileges {
			names = append(names, member.Name)
			lacking |= lacks
		}
	}
	if names == nil {
		return
	}
	privileges := loaders.Each(lacking.List(), func(privilege catalog.Privilege) string { return string(privilege) })
	f.add(Finding{Kind: IneffectiveGrant, Objects: []*catalog.Node{container}, Role: role},
		"role %q may select in %s, but that gives %s nothing without %s; grant that too", role.Name, container, some(names), strings.Join(privileges, " and "))
}

// lackedToSelect leaves out what is denied, as that is meant.
func lackedToSelect(ctx context.Context, subject *rights.Subject, container *catalog.Node) catalog.PrivilegeSet {
	below := subject.Below(container, catalog.Table)
	if below.May(authz.Read) {
		return 0
	}
	lacks := below.NotGranted(useCatalog | useSchema)
	if container.Type != catalog.Catalog || lacks&useSchema == 0 {
		return lacks
	}
	// A grant on a catalog works in whichever of its schemas they may use.
	grants, complete, err := subject.Grants.List(ctx, catalog.MaxBatch)
	if err != nil || !complete || slices.ContainsFunc(grants, func(grant catalog.Grant) bool { return grant.Allowed&useSchema != 0 }) {
		return lacks &^ useSchema
	}
	return lacks
}
