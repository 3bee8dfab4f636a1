package push

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/precept-gql/precept/internal/catalog"
)

// A role is one of the database's.
type role struct {
	OID      uint32
	Name     string
	Login    bool
	Power    string   // what lets it read any table; empty for nothing
	MemberOf []uint32 // directly
}

const rolesQuery = `SELECT r.oid, rolname, rolcanlogin,
	CASE WHEN rolsuper THEN 'is a superuser'
		WHEN rolreplication THEN 'may replicate the database'
		WHEN rolcreaterole THEN 'may make roles, which count as groups'
		WHEN rolname = 'pg_read_all_data' THEN 'reads all data'
		WHEN rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program') THEN 'reaches the server''s files'
		WHEN rolname = current_user THEN 'owns the governed views'
		ELSE '' END,
	m.roles
	FROM pg_roles r LEFT JOIN (SELECT member, array_agg(roleid) AS roles FROM (
		SELECT member, roleid FROM pg_auth_members
		UNION SELECT datdba, o.oid FROM pg_database, pg_roles o WHERE datname = current_database() AND rolname = 'pg_database_owner'
	) AS memberships GROUP BY member) AS m ON m.member = r.oid ORDER BY rolname COLLATE "C"`

// public is the OID that stands for PUBLIC in a grant.
const public = 0

// readers are the login roles that are members of one role.
type readers struct {
	subjects []subject // by name
	roles    map[uint32]*role
	members  map[uint32][]string // the subjects who are, or can become, each role
	warnings []string
}

func collect[Row any](ctx context.Context, tx pgx.Tx, query string, arguments ...any) ([]*Row, error) {
	rows, err := tx.Query(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[Row])
}

func readReaders(ctx context.Context, tx pgx.Tx, name string) (*readers, error) {
	all, err := collect[role](ctx, tx, rolesQuery)
	if err != nil {
		return nil, err
	}
	r := &readers{roles: map[uint32]*role{}, members: map[uint32][]string{}}
	for _, one := range all {
		r.roles[one.OID] = one
	}
	at := slices.IndexFunc(all, func(one *role) bool { return one.Name == name })
	if at < 0 {
		return nil, fmt.Errorf("--readers: the database has no role %q; create it, and make the people who are to read its members", name)
	}
	for _, one := range all {
		held := r.heldBy(one)
		if one.Login && slices.Contains(held, all[at]) {
			r.add(held)
		}
	}
	if len(r.subjects) == 0 {
		r.warnings = append(r.warnings, fmt.Sprintf("no login role is a member of %q, so nobody reads anything", name))
	}
	return r, nil
}

// heldBy returns a role, and then all of which it is a member at any depth.
func (r *readers) heldBy(first *role) []*role {
	held := []*role{first}
	seen := map[uint32]bool{first.OID: true}
	for i := 0; i < len(held); i++ {
		for _, oid := range held[i].MemberOf {
			if !seen[oid] {
				seen[oid] = true
				held = append(held, r.roles[oid])
			}
		}
	}
	return held
}

func (r *readers) add(held []*role) {
	user := subject{User: held[0].Name}
	r.members[public] = append(r.members[public], user.User)
	for _, one := range held {
		r.members[one.OID] = append(r.members[one.OID], user.User)
	}
	for _, group := range held[1:] {
		user.Groups = append(user.Groups, group.Name)
	}
	if err := catalog.CheckName("user", user.User); err != nil {
		r.warnings = append(r.warnings, fmt.Sprintf("a member reads nothing, as %v", err))
		return
	}
	r.subjects = append(r.subjects, user)
}
