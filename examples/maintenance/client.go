package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

// silence is how long the server may say nothing before the connection counts as dead. It sends a heartbeat every 15 seconds.
const silence = time.Minute

// A client speaks GraphQL to Precept.
type client struct{ url, token string }

// variables are those that this program's operations take.
type variables struct {
	Metalake string `json:"metalake"`
	Cursor   string `json:"cursor,omitempty"`
	After    int64  `json:"after,string,omitempty"`
	Stamp    string `json:"stamp,omitempty"`
}

// A refusal is an error in a GraphQL response.
type refusal struct {
	Message    string
	Extensions struct{ Code string }
}

func (r *refusal) Error() string { return fmt.Sprintf("%s: %q", r.Extensions.Code, r.Message) }

func decode[T any](body io.Reader) (T, error) {
	var response struct {
		Data   T
		Errors []*refusal
	}
	err := json.NewDecoder(body).Decode(&response)
	if err == nil && len(response.Errors) > 0 {
		err = response.Errors[0]
	}
	return response.Data, err
}

// post returns the body of an answer of the media type.
func (c client) post(ctx context.Context, accept, document string, values variables) (io.ReadCloser, error) {
	body, err := json.Marshal(struct {
		Query     string    `json:"query"`
		Variables variables `json:"variables"`
	}{document, values})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(c.url, "/")+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}, "Authorization": {"Bearer " + c.token}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	if _, err := decode[struct{}](response.Body); err != nil {
		return nil, fmt.Errorf("status %d: %w", response.StatusCode, err)
	}
	return nil, fmt.Errorf("status %d", response.StatusCode)
}

func query[T any](ctx context.Context, c client, document string, values variables) (data T, err error) {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	body, err := c.post(ctx, "application/json", document, values)
	if err != nil {
		return data, err
	}
	defer body.Close()
	return decode[T](body)
}

// subscribe hands each event to handle, until that fails or the stream ends. It never returns nil.
func subscribe[T any](ctx context.Context, c client, document string, values variables, handle func(T) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silence, cancel)
	defer watchdog.Stop()
	body, err := c.post(ctx, "text/event-stream", document, values)
	if err != nil {
		return err
	}
	defer body.Close()
	for lines := bufio.NewReader(body); ; watchdog.Reset(silence) {
		line, err := lines.ReadString('\n')
		if err != nil {
			return fmt.Errorf("the feed broke off: %w", err)
		}
		watchdog.Stop()
		// Precept puts each response on one line. The event that completes a stream has no data.
		if data, isData := strings.CutPrefix(line, "data:"); isData && strings.TrimSpace(data) != "" {
			event, err := decode[T](strings.NewReader(data))
			if err == nil {
				err = handle(event)
			}
			if err != nil {
				return err
			}
		}
	}
}
