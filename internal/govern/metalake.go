package govern

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// CreateMetalakeInput describes a new metalake.
type CreateMetalakeInput struct {
	Name            string
	Comment, Reason *string
}

// DeleteMetalakeInput names a metalake to delete.
type DeleteMetalakeInput struct {
	Name   string
	Reason *string
}

// A Deletion is the result of deleting something.
type Deletion struct {
	DeletedID     string
	DetachedCount int // for a policy
	Revision      int64
}

// CreateMetalake creates a metalake that the caller owns.
func (s *Service) CreateMetalake(ctx context.Context, caller *catalog.Caller, in CreateMetalakeInput) (*Result, error) {
	what := named("metalake", in.Name)
	if r := rights.OnNewMetalake(s.Authorizer, caller); !r.May(authz.Create) {
		return nil, r.Refusal(authz.Create, what)
	}
	if err := catalog.CheckText("comment", in.Comment); err != nil {
		return nil, err
	}
	return s.write(ctx, caller, "createMetalake", Request{Metalake: in.Name, Reason: in.Reason}, func(c *change) error {
		if c.view.ID != "" {
			return alreadyExists(what)
		}
		c.view.ID = newID()
		c.saveMetalake(nil, &catalog.Metalake{
			ID:      c.view.ID,
			Name:    in.Name,
			Comment: in.Comment,
			Owner:   caller.Principal(),
			Audit:   c.created(),
		})
		return nil
	})
}

// DeleteMetalake deletes a metalake that has no catalogs.
func (s *Service) DeleteMetalake(ctx context.Context, caller *catalog.Caller, in DeleteMetalakeInput) (*Deletion, error) {
	what := named("metalake", in.Name)
	return deletion(s.commit(ctx, caller, "deleteMetalake", Request{Metalake: in.Name, Reason: in.Reason}, func(c *change) error {
		if err := c.require(c.subject.OnMetalake(), authz.Drop, what); err != nil {
			return err
		}
		child, err := c.firstChild(ctx, c.view.ID)
		if err != nil {
			return err
		}
		if child != nil {
			return catalog.Errorf(catalog.Conflict, "%s still has catalogs, such as %q; drop them first", what, child.Name)
		}
		c.ids = []catalog.ID{c.view.ID}
		c.removal = true
		return nil
	}))
}

func (c *change) firstChild(ctx context.Context, parent catalog.ID) (*catalog.Object, error) {
	children, err := loaders.ScanAll(ctx, c.view, 1, record.Children(parent))
	if err != nil {
		return nil, err
	}
	if len(children) == 0 {
		return nil, nil
	}
	return &children[0], nil
}

func (c *change) saveMetalake(before, after *catalog.Metalake) {
	record.Put(&c.batch, record.Metalake(), after)
	item := catalog.ChangedItem{Kind: catalog.MetalakeChanged, ItemID: after.ID, Name: after.Name}
	c.log(item, describeMetalake(before), describeMetalake(after))
}

func describeMetalake(m *catalog.Metalake) fields {
	if m == nil {
		return nil
	}
	return fields{"name": m.Name, "comment": m.Comment, "owner": m.Owner}
}

func deletion(result *Result, err error) (*Deletion, error) {
	if err != nil {
		return nil, err
	}
	return &Deletion{DeletedID: string(result.IDs[0]), Revision: result.Revision}, nil
}

func alreadyExists(what string) error {
	return catalog.Errorf(catalog.AlreadyExists, "%s already exists, in this or another letter case; choose another name", what)
}
