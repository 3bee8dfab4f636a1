package trino

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// A Session runs SQL as a user. Any member but Server may be empty.
type Session struct {
	Server                          *Server
	User, Catalog, Schema, TimeZone string
	OriginalUser                    string // who acts as User
}

// A Column has its type as Trino writes it, such as varchar(11).
type Column struct{ Name, Type string }

// A Result has each value as Trino's JSON.
type Result struct {
	Columns []Column
	Rows    [][]json.RawMessage
}

type page struct {
	NextURI string
	Columns []Column
	Data    [][]json.RawMessage
	Error   *struct{ Message string }
}

// Query runs one statement to its end. If Trino refuses it, the error is Trino's message.
func (s Session) Query(ctx context.Context, sql string) (result Result, err error) {
	for p, err := s.fetch(ctx, http.MethodPost, s.Server.URL+"/v1/statement", sql); ; p, err = s.fetch(ctx, http.MethodGet, p.NextURI, "") {
		switch {
		case err != nil:
			return Result{}, err
		case p.Error != nil:
			return Result{}, errors.New(p.Error.Message)
		case p.Columns != nil:
			result.Columns, result.Rows = p.Columns, append(result.Rows, p.Data...)
		}
		if p.NextURI == "" {
			return result, nil
		}
	}
}

func (s Session) fetch(ctx context.Context, method, url, body string) (p page, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return p, err
	}
	for name, value := range map[string]string{
		"User": cmp.Or(s.User, "test"), "Catalog": s.Catalog, "Schema": s.Schema, "Time-Zone": s.TimeZone,
		"Original-User": s.OriginalUser, "Client-Capabilities": "PARAMETRIC_DATETIME",
	} {
		if value != "" {
			request.Header.Set("X-Trino-"+name, value)
		}
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return p, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		return p, err
	}
	if response.StatusCode != http.StatusOK {
		return p, fmt.Errorf("%s: %s", response.Status, answer)
	}
	err = json.Unmarshal(answer, &p)
	return p, err
}

// Must runs statements that have to succeed, and returns the result of the last.
func (s Session) Must(t testing.TB, statements ...string) (result Result) {
	t.Helper()
	for _, statement := range statements {
		var err error
		result, err = s.Query(t.Context(), statement)
		if err != nil {
			t.Fatalf("%s ran %s: %v", s.User, statement, err)
		}
	}
	return result
}
