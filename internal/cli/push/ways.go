package push

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"
)

// A privilege lets a role read a relation, or a column of it.
type privilege struct {
	Relation, Role uint32
	Owns           bool
	Column         string
}

const privilegesQuery = `SELECT oid, relowner, true, '' FROM pg_class WHERE oid = ANY ($1)
	UNION SELECT oid, grantee, false, '' FROM pg_class, aclexplode(relacl)
		WHERE oid = ANY ($1) AND privilege_type = 'SELECT' AND grantee <> relowner
	UNION SELECT attrelid, grantee, false, attname FROM pg_attribute, aclexplode(attacl)
		WHERE attrelid = ANY ($1) AND NOT attisdropped AND privilege_type = 'SELECT'`

// A link says that one relation shows rows of another: a view those that it reads, and a table and its partition each other's.
type link struct{ Shows, Shown uint32 }

const linksQuery = `SELECT ev_class, refobjid FROM pg_rewrite w JOIN pg_depend ON (classid, objid) = ('pg_rewrite'::regclass, w.oid)
		WHERE refclassid = 'pg_class'::regclass AND refobjid <> ev_class AND ev_class = ANY ($1)
	UNION SELECT inhrelid, inhparent FROM pg_inherits UNION SELECT inhparent, inhrelid FROM pg_inherits ORDER BY 1, 2`

// waysRound returns a line for each way in which a subject can read a registered relation without its governed view.
func waysRound(ctx context.Context, tx pgx.Tx, r *readers, relations []*relation, registered map[uint32]bool) ([]string, error) {
	var ways []string
	for oid, members := range r.members {
		if oid != public && r.roles[oid].Power != "" {
			ways = append(ways, fmt.Sprintf("%s can read every table, as role %s %s", some(members), r.roles[oid].Name, r.roles[oid].Power))
		}
	}
	byOID := map[uint32]*relation{}
	for _, one := range relations {
		byOID[one.OID] = one
	}
	oids := slices.Collect(maps.Keys(byOID))
	links, err := collect[link](ctx, tx, linksQuery, oids)
	if err != nil {
		return nil, err
	}
	shown := shownThrough(relations, registered, links)
	privileges, err := collect[privilege](ctx, tx, privilegesQuery, oids)
	if err != nil {
		return nil, err
	}
	for _, p := range privileges {
		if shown[p.Relation] != nil && r.members[p.Role] != nil {
			ways = append(ways, p.describe(r, byOID[p.Relation], shown[p.Relation]))
		}
	}
	slices.Sort(ways)
	return ways, nil
}

// shownThrough returns, for each relation that is registered or leads to one that is, such a one. What an extension installed does not count.
func shownThrough(relations []*relation, registered map[uint32]bool, links []*link) map[uint32]*relation {
	showing := map[uint32][]uint32{}
	for _, l := range links {
		showing[l.Shown] = append(showing[l.Shown], l.Shows)
	}
	shown := map[uint32]*relation{}
	var waiting []uint32
	for _, one := range relations {
		if registered[one.OID] && !one.InExtension {
			shown[one.OID] = one
			waiting = append(waiting, one.OID)
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		for _, oid := range showing[waiting[0]] {
			if shown[oid] == nil {
				shown[oid] = shown[waiting[0]]
				waiting = append(waiting, oid)
			}
		}
	}
	return shown
}

func (p *privilege) describe(r *readers, on, shown *relation) string {
	what := on.String()
	if p.Column != "" {
		what = "column " + p.Column + " of " + what
	}
	if on != shown {
		what = shown.String() + " through " + what
	}
	how := "it is granted to PUBLIC"
	if p.Owns {
		how = "role " + r.roles[p.Role].Name + " owns it"
	} else if p.Role != public {
		how = "it is granted to role " + r.roles[p.Role].Name
	}
	return fmt.Sprintf("%s can read %s, as %s", some(r.members[p.Role]), what, how)
}
