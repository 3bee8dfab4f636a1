package client

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	attempts       = 6
	firstRetryWait = 600 * time.Millisecond // doubled each time, which outlasts a MongoDB election
)

// DoPatiently is Do for a request that may be sent twice. It tries again while the server is unavailable.
func (c *Client) DoPatiently(ctx context.Context, document string, variables, result any) error {
	attempt := func() (struct{}, error) {
		err := c.Do(ctx, document, variables, result)
		if catalog.CodeOf(err) != catalog.Unavailable {
			return struct{}{}, backoff.Permanent(err)
		}
		return struct{}{}, err
	}
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval = firstRetryWait
	waits.Multiplier = 2
	waits.RandomizationFactor = 0.125
	_, err := backoff.Retry(ctx, attempt, backoff.WithBackOff(waits), backoff.WithMaxTries(attempts))
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return backoff.AsRetryError(err).LastErr
}

// SeesMetalake reports whether there is such a metalake that the caller may see. It does not try again, so a wrong --url is reported at once.
func (c *Client) SeesMetalake(ctx context.Context, name string) (bool, error) {
	var found struct{ Metalake *struct{ Name string } }
	err := c.Do(ctx, `query Metalake($name: String!) { metalake(name: $name) { name } }`, map[string]string{"name": name}, &found)
	return found.Metalake != nil, err
}

// CreateMetalake reports false if it exists after all: through a race, or a first try whose answer was lost.
func (c *Client) CreateMetalake(ctx context.Context, name string) (created bool, _ error) {
	const mutation = `mutation CreateMetalake($name: String!) { createMetalake(input: {name: $name}) { revision } }`
	err := c.DoPatiently(ctx, mutation, map[string]string{"name": name}, nil)
	if err != nil && catalog.CodeOf(err) != catalog.AlreadyExists {
		return false, fmt.Errorf("you can see no metalake %q, and creating it failed: %w", name, err)
	}
	return err == nil, nil
}
