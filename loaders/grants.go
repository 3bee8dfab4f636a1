package loaders

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
)

// smallRole is the most grants that a role has if they are read and cached together. Those of a
// larger role are read one at a time, along the path of a check, so its size costs a check nothing.
const smallRole = 256

// roleGrants are all the grants of a small role, by securable. They are nil for a large role.
type roleGrants struct {
	on         map[catalog.ID]catalog.Grant
	onPolicies bool // one of them is on a policy
}

// Grants are those of some roles together. Some may be on things that were deleted.
type Grants struct {
	view       *View
	ctx        context.Context // that of the view's request, for the reads of On
	small      []roleGrants
	onPolicies []roleGrants // those of small that have a grant on a policy
	large      []catalog.ID
}

// GrantsOf returns the grants of the roles. From now on the view loads what the large
// ones have on each object, policy, tag and role that it is asked for, in the same batches.
func (v *View) GrantsOf(ctx context.Context, roles []*catalog.Role) (*Grants, error) {
	prefixes := Each(roles, func(role *catalog.Role) record.Prefix[catalog.Grant] { return record.Grants(role.ID) })
	loaded, err := loadGroups(ctx, v, prefixes, smallRole+1, groupGrants)
	if err != nil {
		return nil, err
	}
	g := &Grants{small: make([]roleGrants, 0, len(roles))}
	for i, grants := range loaded {
		if grants.on == nil {
			g.large = append(g.large, roles[i].ID)
			continue
		}
		g.small = append(g.small, grants)
		if grants.onPolicies {
			g.onPolicies = append(g.onPolicies, grants)
		}
	}
	if g.large == nil {
		return g, nil
	}
	v.path.follow(g.large)
	return g.Through(ctx, v), v.loadGrantsOn(ctx, []catalog.ID{v.ID})
}

// Through returns the same grants for another request at that revision. Without a large role they are bound to none.
func (g *Grants) Through(ctx context.Context, v *View) *Grants {
	if g.large == nil {
		return g
	}
	bound := *g
	bound.view = v
	bound.ctx = ctx
	return &bound
}

func groupGrants(entries []Entry[catalog.Grant]) roleGrants {
	if len(entries) > smallRole {
		return roleGrants{}
	}
	grants := roleGrants{on: make(map[catalog.ID]catalog.Grant, len(entries))}
	for _, entry := range entries {
		grants.on[entry.Value.On] = *entry.Value
		grants.onPolicies = grants.onPolicies || entry.Value.Type == catalog.PolicySecurable
	}
	return grants
}

// On returns all that the roles are allowed and denied on a securable. If it has to read a
// grant that the view has not loaded and that fails, all is denied, and the view's Err says why.
func (g *Grants) On(kind catalog.SecurableType, id catalog.ID) (allowed, denied catalog.PrivilegeSet) {
	small := g.small
	if kind == catalog.PolicySecurable {
		small = g.onPolicies
	}
	for _, grants := range small {
		grant := grants.on[id]
		allowed |= grant.Allowed
		denied |= grant.Denied
	}
	for _, role := range g.large {
		grant, err := LoadOne(g.ctx, g.view, record.Grant(role, id))
		if err != nil {
			g.view.path.failure.CompareAndSwap(nil, &err)
			return 0, catalog.AllPrivileges
		}
		if grant != nil {
			allowed |= grant.Allowed
			denied |= grant.Denied
		}
	}
	return allowed, denied
}

// List returns the grants, unless the large roles have more than limit of them.
func (g *Grants) List(ctx context.Context, limit int) (grants []catalog.Grant, complete bool, err error) {
	grants, err = ScanAll(ctx, g.view, limit+1, Each(g.large, record.Grants)...)
	if err != nil || len(grants) > limit {
		return nil, false, err
	}
	for _, ofRole := range g.small {
		grants = slices.AppendSeq(grants, maps.Values(ofRole.on))
	}
	return grants, true, nil
}

// Err returns the error of a grant that could not be read. What was decided through the view since then may refuse too much.
func (v *View) Err() error {
	failure := v.path.failure.Load()
	if failure == nil {
		return nil
	}
	return *failure
}

// pathGrants is what a view knows of the large roles whose grants it loads as it goes.
type pathGrants struct {
	mu      sync.Mutex
	roles   atomic.Pointer[[]catalog.ID]
	failure atomic.Pointer[error]
}

func (p *pathGrants) follow(roles []catalog.ID) {
	p.mu.Lock()
	defer p.mu.Unlock()
	all := slices.Clone(roles)
	if known := p.roles.Load(); known != nil {
		all = append(all, *known...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	p.roles.Store(&all)
}

// loadGrantsFor loads what the large roles have on those values that are securables.
func loadGrantsFor[V any](ctx context.Context, v *View, values []*V) error {
	if v.path.roles.Load() == nil {
		return nil
	}
	var ids []catalog.ID
	for _, value := range values {
		if value == nil {
			continue
		}
		switch securable := any(value).(type) {
		case *catalog.Object:
			ids = append(ids, securable.ID)
		case *catalog.Policy:
			ids = append(ids, securable.ID)
		case *catalog.Tag:
			ids = append(ids, securable.ID)
		case *catalog.Role:
			ids = append(ids, securable.ID)
		}
	}
	slices.Sort(ids)
	return v.loadGrantsOn(ctx, slices.Compact(ids))
}

func (v *View) loadGrantsOn(ctx context.Context, ids []catalog.ID) error {
	if len(ids) == 0 {
		return nil
	}
	for roles := range slices.Chunk(*v.path.roles.Load(), max(maxChunk/len(ids), 1)) {
		var keys []record.Key[catalog.Grant]
		for _, role := range roles {
			for _, id := range ids {
				keys = append(keys, record.Grant(role, id))
			}
		}
		if _, err := Load(ctx, v, keys); err != nil {
			return err
		}
	}
	return nil
}
