package govern

import (
	"cmp"
	"context"
	"slices"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/catalog"
)

// SetMetalakeUserInput is what to store about a user. A member that is nil or empty stays as it is.
type SetMetalakeUserInput struct {
	Request
	Name       string
	Groups     []string
	Attributes catalog.JSON

	ExpectedGroups     []string
	ExpectedAttributes catalog.JSON
}

// A UserResult names the user that was set.
type UserResult struct {
	Result
	Name string
}

// SetUser stores a user's groups and attributes.
func (s *Service) SetUser(ctx context.Context, caller *catalog.Caller, in SetMetalakeUserInput) (*UserResult, error) {
	if err := catalog.CheckName("user", in.Name); err != nil {
		return nil, err
	}
	if err := catalog.CheckCount("groups", len(in.Groups), catalog.MaxGroups); err != nil {
		return nil, err
	}
	if err := catalog.CheckNames("group", in.Groups); err != nil {
		return nil, err
	}
	if _, err := catalog.ParseAttributes(in.Attributes); err != nil {
		return nil, err
	}
	result, err := s.commit(ctx, caller, "setMetalakeUser", in.Request, func(c *change) error {
		if err := c.permit(c.subject.OnUser(in.Name), authz.Alter, named("user", in.Name)); err != nil {
			return err
		}
		before, err := c.view.User(ctx, in.Name)
		if err != nil {
			return err
		}
		if err := expectUser(in, before); err != nil {
			return err
		}
		after := catalog.User{Name: in.Name, Groups: before.Groups, Attributes: cmp.Or(in.Attributes, before.Attributes)}
		if in.Groups != nil {
			after.Groups = distinct(in.Groups, itself)
			slices.Sort(after.Groups)
		}
		if after.Attributes != before.Attributes || !slices.Equal(after.Groups, before.Groups) {
			c.batch.SaveUser(&after)
			c.log(catalog.ChangedItem{Kind: catalog.UserChanged, Name: in.Name}, describeUser(before), describeUser(&after))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &UserResult{*result, in.Name}, nil
}

func describeUser(user *catalog.User) fields {
	return fields{"groups": user.Groups, "attributes": user.Attributes}
}
