package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// maxIcebergAnswer is room for a table's metadata with a long history.
const maxIcebergAnswer = 256 << 20

// IcebergAccess says how to sign in to a REST catalog.
type IcebergAccess struct {
	Token      string
	Credential string // CLIENT_ID:SECRET
	Scope      string
	TokenURL   string // by default the catalog's own
}

// An icebergClient makes the calls of Iceberg's REST protocol.
type icebergClient struct {
	http *http.Client
	base string // up to v1, or to the catalog's prefix
}

// A statusError is an answer other than 200. The body is not shown, as it may repeat a credential.
type statusError struct {
	path   string
	status int
}

func (e statusError) Error() string {
	advice := ""
	if e.status == http.StatusUnauthorized || e.status == http.StatusForbidden {
		advice = "; check --iceberg-token or --iceberg-credential"
	}
	return fmt.Sprintf("%s answered HTTP %d%s", e.path, e.status, advice)
}

func hasStatus(err error, statuses ...int) bool {
	failure, ok := errors.AsType[statusError](err)
	return ok && slices.Contains(statuses, failure.status)
}

func newIcebergClient(ctx context.Context, base string, access IcebergAccess) *icebergClient {
	// A redirect could take the token to another host.
	plain := &http.Client{Timeout: answerTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	c := &icebergClient{http: plain, base: base + "/v1"}
	var tokens oauth2.TokenSource
	switch {
	case access.Credential != "":
		id, secret, _ := strings.Cut(access.Credential, ":")
		config := clientcredentials.Config{
			ClientID:     id,
			ClientSecret: secret,
			Scopes:       []string{cmp.Or(access.Scope, "catalog")},
			TokenURL:     cmp.Or(access.TokenURL, c.base+"/oauth/tokens"),
			AuthStyle:    oauth2.AuthStyleInParams,
		}
		tokens = config.TokenSource(context.WithValue(ctx, oauth2.HTTPClient, plain))
	case access.Token != "":
		tokens = oauth2.StaticTokenSource(&oauth2.Token{AccessToken: access.Token})
	default:
		return c
	}
	signed := *plain
	signed.Transport = &oauth2.Transport{Source: tokens}
	c.http = &signed
	return c
}

func (c *icebergClient) get(ctx context.Context, path string, query url.Values, into any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	response, err := c.http.Do(request)
	if refusal, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return fmt.Errorf("signing in failed with HTTP %d; check --iceberg-credential and --iceberg-scope", refusal.Response.StatusCode)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return statusError{path, response.StatusCode}
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxIcebergAnswer)).Decode(into); err != nil {
		return fmt.Errorf("the answer of %s is cut off, or is not that of a REST catalog: %w", path, err)
	}
	return nil
}

// A listing is a page of namespaces, tables or views.
type listing struct {
	Namespaces  [][]string
	Identifiers []struct{ Name string }
	NextPage    string `json:"next-page-token"`
}

// list gathers every page.
func (c *icebergClient) list(ctx context.Context, path string, query url.Values) (listing, error) {
	var all listing
	query.Set("pageToken", "")
	for seen := map[string]bool{}; ; {
		var page listing
		if err := c.get(ctx, path, query, &page); err != nil {
			return listing{}, err
		}
		all.Namespaces = append(all.Namespaces, page.Namespaces...)
		all.Identifiers = append(all.Identifiers, page.Identifiers...)
		if page.NextPage == "" {
			return all, nil
		}
		if seen[page.NextPage] {
			return listing{}, fmt.Errorf("the pages of %s go round in a circle", path)
		}
		seen[page.NextPage] = true
		query.Set("pageToken", page.NextPage)
	}
}
