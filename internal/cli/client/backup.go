package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
)

// Backup hands the server's backup to read as it arrives. It may take any time, so long as the server is never silent for long.
func (c *Client) Backup(ctx context.Context, read func(io.Reader) error) error {
	// Messages name the route that was called.
	route := &Client{endpoint: strings.TrimSuffix(c.endpoint, "graphql") + "backup", token: c.token, http: new(*c.http)}
	route.http.Timeout = 0
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("nothing came for %s", timeout)) })
	defer silence.Stop()

	request, err := http.NewRequestWithContext(watched, http.MethodGet, route.endpoint, nil)
	if err != nil {
		return fmt.Errorf("making the request: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Accept-Encoding", "identity")
	response, err := route.http.Do(request)
	if err != nil {
		return route.unreachable(ctx, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return route.noBackup(response)
	}
	body := &download{body: response.Body, silence: silence}
	err = read(body)
	if body.failure != nil && ctx.Err() == nil {
		return c.errorf(catalog.Unavailable, "the backup from %s broke off (%v), and nothing was saved; "+
			"the server's log has the cause if it was there", route.endpoint, body.failure)
	}
	return err
}

func (c *Client) noBackup(response *http.Response) error {
	if response.StatusCode != http.StatusNotFound {
		text, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20)) // without it, the status speaks
		if _, err := c.dataOf(response, text); err != nil {
			return err
		}
	}
	return c.errorf(catalog.NotFound, "%s gave no backup (HTTP %d); "+
		"give as --url the base URL of a Precept server, not of a gateway", c.endpoint, response.StatusCode)
}

// A download tells the connection's failures from those of whoever reads it.
type download struct {
	body    io.Reader
	silence *time.Timer
	failure error
}

func (d *download) Read(p []byte) (int, error) {
	d.silence.Reset(timeout)
	n, err := d.body.Read(p)
	if err != nil && err != io.EOF {
		d.failure = err
	}
	return n, err
}
