package govern

import (
	"context"

	"github.com/precept-gql/precept/authz"
	"github.com/precept-gql/precept/internal/access/rights"
	"github.com/precept-gql/precept/internal/store/record"
	"github.com/precept-gql/precept/loaders"
)

// lookUp returns the named things, if the caller may do the action to each.
func lookUp[V any](
	ctx context.Context, c *change, directory record.Directory[V], on func(*V) rights.Rights, action authz.Action, names ...string,
) ([]*V, error) {
	things, err := loaders.ByName(ctx, c.view, directory, names...)
	if err != nil {
		return nil, err
	}
	return requireEach(c, directory, on, action, names, things)
}

// requireEach is lookUp for things that have been loaded by their names, and are nil where missing.
func requireEach[V any](
	c *change, directory record.Directory[V], on func(*V) rights.Rights, action authz.Action, names []string, things []*V,
) ([]*V, error) {
	for i, thing := range things {
		what := named(string(directory), names[i])
		if thing == nil {
			return nil, notFound(what)
		}
		if err := c.require(on(thing), action, what); err != nil {
			return nil, err
		}
	}
	return things, nil
}

// one returns the only thing that was looked up.
func one[V any](things []*V, err error) (*V, error) {
	if err != nil {
		return nil, err
	}
	return things[0], nil
}

// checkFree refuses a name that is taken.
func checkFree[V any](ctx context.Context, c *change, directory record.Directory[V], name string) error {
	id, err := loaders.LoadOne(ctx, c.view, directory.Name(name))
	if err != nil {
		return err
	}
	if id != nil {
		return alreadyExists(named(string(directory), name))
	}
	return nil
}
