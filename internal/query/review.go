package query

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/review"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
	"github.com/precept-gql/precept/loaders"
)

// AccessReviewInput asks who may read what.
type AccessReviewInput struct {
	Metalake string
	Object   *catalog.Ref
	User     *string
	Unmasked bool
	AsOf     *time.Time
}

// An AccessReviewRow is one principal who may read one table.
type AccessReviewRow struct {
	*review.Row
	lake *lake
}

// An AccessReviewConnection is a page of a review.
type AccessReviewConnection = Page[*AccessReviewRow]

// An AccessReviewEdge is one of a page of a review.
type AccessReviewEdge = Edge[*AccessReviewRow]

// A reviewer lists the rows of a review that the caller may see.
type reviewer struct {
	lake     *lake
	roster   *review.Roster
	question review.Question
	tree     *tree        // of the tables; its root may be the only one
	needs    authz.Action // of the caller, on each table
}

// AccessReview lists the rows by table and then by principal. It is nil if the metalake or the object is missing or hidden.
func (s *Session) AccessReview(ctx context.Context, in AccessReviewInput, first int, after *string) (*AccessReviewConnection, error) {
	r, err := s.reviewer(ctx, in)
	if r == nil {
		return nil, err
	}
	page, err := listing[*AccessReviewRow]{name: "review", position: r.position, walk: r.walk}.page(ctx, first, after)
	if err != nil {
		return nil, err
	}
	held := 0
	for _, row := range page.Nodes {
		held += row.Bytes()
	}
	return page, memory.Charge(ctx, held)
}

func (s *Session) reviewer(ctx context.Context, in AccessReviewInput) (*reviewer, error) {
	paths, err := in.check()
	if err != nil {
		return nil, err
	}
	l, err := s.lake(ctx, in.Metalake)
	if l == nil || l.metalake() == nil && (in.Object == nil || in.AsOf != nil) {
		return nil, err
	}
	l, err = l.at(ctx, in.AsOf)
	if err != nil {
		return nil, err
	}
	r := &reviewer{lake: l, needs: authz.ReadGrants, question: review.Question{Unmasked: in.Unmasked}}
	r.tree = &tree{lake: l, types: []catalog.ObjectType{catalog.Table, catalog.View}, deep: true}
	if in.User != nil && *in.User == s.Caller.Name {
		r.needs = authz.Describe
	}
	objects, err := l.objectsByPath(ctx, paths)
	if err != nil {
		return nil, err
	}
	for _, object := range objects {
		if object == nil || !object.Registered() {
			return nil, nil
		}
		if err := Require(object, r.needs); err != nil {
			return nil, err
		}
		r.tree.root = object.node.Judged()
		if object.Type() == catalog.Column {
			r.question.Columns = []string{object.Name()}
		}
	}
	if in.Object == nil && r.needs == authz.ReadGrants {
		if err := Require(l.metalake(), authz.ReadGrants); err != nil {
			return nil, err
		}
	}
	return r, r.chooseRoster(ctx, s.Caller, in)
}

func (in AccessReviewInput) check() ([]catalog.Path, error) {
	if in.User != nil {
		if err := catalog.CheckName("user", *in.User); err != nil {
			return nil, err
		}
	}
	if in.Object == nil {
		return nil, nil
	}
	path, err := in.Object.Path()
	if err == nil && !path.Type.IsContainer() && !path.Type.HasColumns() && path.Type != catalog.Column {
		return nil, catalog.Errorf(catalog.BadInput, "%s has no rows; review a column, a table, a view, a schema or a catalog", path)
	}
	return []catalog.Path{path}, err
}

func (r *reviewer) chooseRoster(ctx context.Context, caller *catalog.Caller, in AccessReviewInput) (err error) {
	if in.User == nil {
		r.roster, err = review.Everyone(ctx, r.lake.resolver())
		return err
	}
	identity := catalog.Identity{Name: *in.User}
	if *in.User == caller.Name && in.AsOf == nil {
		identity = caller.Identity
	}
	user, err := r.lake.otherSubject(ctx, identity)
	if err != nil {
		return err
	}
	r.roster = review.Only(user)
	// A walk with the user's rights passes over what they cannot see.
	r.tree.lake = &lake{service: r.lake.service, view: r.lake.view, subject: user.Subject, now: r.lake.now}
	return nil
}

const positionParts = 4

func (r *reviewer) position(row *AccessReviewRow) string {
	parts := [positionParts]string{string(row.Principal.Type), row.Principal.Name, string(row.Row.Table.ID()), r.tree.positionOf(row.Row.Table)}
	return strings.Join(parts[:], levelSeparator)
}

func (r *reviewer) walk(ctx context.Context, after string, expected int, visit visitor[*AccessReviewRow]) error {
	ctx, forget := memory.Scratch(ctx)
	defer forget()
	reviewing := review.New(r.lake.resolver(), r.roster, r.question)
	visitTables := func(nodes []*catalog.Node, after catalog.Principal) (bool, error) {
		for some := range slices.Chunk(slices.DeleteFunc(nodes, r.passesOver), tablesAtOnce) {
			more, err := reviewing.Visit(ctx, some, after, func(row *review.Row) bool { return visit(&AccessReviewRow{row, r.lake}, true) })
			if !more {
				return false, err
			}
		}
		return true, r.lake.view.Err()
	}

	// A page may have ended among the principals of one table.
	parts := make([]string, positionParts)
	if after != "" {
		parts = strings.SplitN(after, levelSeparator, positionParts)
	}
	if len(parts) < positionParts {
		return errBadCursor
	}
	last := catalog.Principal{Type: catalog.PrincipalType(parts[0]), Name: parts[1]}
	root := r.tree.root
	if root != nil && !root.Type.IsContainer() {
		_, err := visitTables([]*catalog.Node{root}, last)
		return err
	}
	if after != "" {
		if catalog.CheckName("", parts[2]) != nil {
			return errBadCursor
		}
		nodes, err := r.lake.view.Nodes(ctx, []catalog.ID{catalog.ID(parts[2])})
		if err != nil {
			return err
		}
		if more, err := visitTables(nodes, last); !more {
			return err
		}
	}
	return r.tree.walk(ctx, parts[3], expected, func(nodes []*catalog.Node) (bool, error) { return visitTables(nodes, catalog.Principal{}) })
}

func (r *reviewer) passesOver(node *catalog.Node) bool {
	if node == nil || !node.Type.HasColumns() || r.tree.root != nil && !node.Within(r.tree.root.ID()) {
		return true
	}
	return !r.lake.subject.OnObject(node).May(r.needs)
}

// Table returns the full name.
func (r *AccessReviewRow) Table() string { return r.Row.Table.Path().FullName() }

// RowFilter returns the predicate that rows must pass, or nil for all.
func (r *AccessReviewRow) RowFilter() *string {
	if r.Terms.RowFilter == "" {
		return nil
	}
	return &r.Terms.RowFilter
}

// MaskedColumns returns those that the principal does not read raw.
func (r *AccessReviewRow) MaskedColumns() []string { return r.Masked }

// Roles returns the names of the roles that help to let the principal in.
func (r *AccessReviewRow) Roles() []string {
	names := loaders.Each(r.Row.Roles(), func(role *catalog.Role) string { return role.Name })
	slices.Sort(names)
	return names
}

// Policies returns the names of the policies that have a say, and that the caller may read.
func (r *AccessReviewRow) Policies() []string {
	names := loaders.Each(present(loaders.Each(r.Terms.Policies, r.lake.policy)), func(policy *Policy) string { return policy.Name })
	slices.Sort(names)
	return names
}
