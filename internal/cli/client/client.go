// Package client talks GraphQL to a Precept server, for the command line.
package client

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"syscall"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	// timeout outlasts the server's own, whose message says more.
	timeout        = 4 * catalog.RequestTimeout
	maxAnswerBytes = 256 << 20
	// minTokenBytes is the length below which a token is no credential, and hiding it would only garble words.
	minTokenBytes = 8
)

// A Client sends requests to one server as one caller. Whatever goes wrong, in the network, a proxy
// or the server, comes back as an error that names the flag to correct and never holds the token.
// It is safe for concurrent use.
type Client struct {
	endpoint string
	token    string
	http     *http.Client
}

// New returns a client of the server at baseURL. With an empty token it sends none.
func New(baseURL, token string) (*Client, error) {
	base, err := url.Parse(baseURL)
	// The URL is not repeated: one that is refused may hold a password, or be a misplaced token.
	if err != nil || !isBaseURL(base) {
		return nil, catalog.Errorf(catalog.BadInput, "the server's URL must start with http:// or https:// "+
			"and have no user, query or fragment, as in --url http://127.0.0.1:8090")
	}
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return nil, catalog.Errorf(catalog.BadInput, `the token holds a space, a line break or a character outside ASCII; `+
			`pass the token alone, without "Bearer"`)
	}
	return &Client{
		endpoint: base.JoinPath("graphql").String(),
		token:    token,
		http: &http.Client{
			Timeout:       timeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

func isBaseURL(u *url.URL) bool {
	isHTTP := u.Scheme == "http" || u.Scheme == "https"
	return isHTTP && u.Hostname() != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
}

// Trusting returns the same client, with these authorities in place of the system's. It
// refuses a plain HTTP server, to which the token would go unprotected.
func (c *Client) Trusting(authorities *x509.CertPool) (*Client, error) {
	if !strings.HasPrefix(c.endpoint, "https://") {
		return nil, c.errorf(catalog.BadInput, "--ca-file is set, but %s has no TLS; start --url with https://, or leave --ca-file out",
			c.endpoint)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	web := *c.http
	web.Transport = transport
	return &Client{endpoint: c.endpoint, token: c.token, http: &web}, nil
}

type answer struct {
	Data   json.RawMessage `json:"data"`
	Errors []struct {
		Message    string `json:"message"`
		Extensions struct {
			Code     catalog.Code      `json:"code"`
			Problems []catalog.Problem `json:"problems"`
		} `json:"extensions"`
	} `json:"errors"`
}

// Do runs a GraphQL document and decodes its data into result, unless that is nil. Numbers
// that land in an interface are json.Number, and keep their digits.
//
// An answer with errors is a failure, whatever data came with it: a *catalog.Error with the
// first one's code. Not reaching the server is Unavailable. Messages are safe to print on a
// terminal and never hold the token. Redirects are reported, not followed.
func (c *Client) Do(ctx context.Context, document string, variables, result any) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	message := struct {
		Query     string `json:"query"`
		Variables any    `json:"variables,omitempty"`
	}{document, variables}
	if err := encoder.Encode(message); err != nil {
		return fmt.Errorf("encoding the request: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, &body)
	if err != nil {
		return fmt.Errorf("making the request: %w", err)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/graphql-response+json, application/json")
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}

	response, err := c.http.Do(request)
	if err != nil {
		return c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxAnswerBytes))
	if err != nil {
		return c.unreachable(ctx, err)
	}
	data, err := c.dataOf(response, text)
	if err != nil {
		return err
	}
	if result == nil {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(result); err != nil {
		return c.errorf(catalog.Internal, "the answer of %s has an unexpected shape (%v); "+
			"use the same version of precept as the server", c.endpoint, err)
	}
	return nil
}

func (c *Client) dataOf(response *http.Response, text []byte) (json.RawMessage, error) {
	var got answer
	if json.Unmarshal(text, &got) != nil {
		got = answer{}
	}
	status := response.StatusCode
	switch {
	case len(got.Errors) > 0:
		first := got.Errors[0]
		message := cmp.Or(first.Message, "the server gave an error without a message")
		if len(got.Errors) > 1 {
			message += fmt.Sprintf(" (and %d more)", len(got.Errors)-1)
		}
		code := cmp.Or(first.Extensions.Code, codeOfStatus(status))
		if code == catalog.Unauthenticated && c.token == "" {
			return nil, c.tokenRefused()
		}
		failure := c.errorf(code, "%s", message)
		failure.Problems = first.Extensions.Problems
		return nil, failure
	case status == http.StatusOK && bytes.HasPrefix(got.Data, []byte("{")):
		return got.Data, nil
	case status == http.StatusUnauthorized:
		return nil, c.tokenRefused()
	case status == http.StatusRequestEntityTooLarge:
		return nil, c.errorf(catalog.LimitExceeded, "%s refused a request of %d bytes as too large (HTTP 413); "+
			"send less at once, or raise the limit of the proxy in front of it",
			c.endpoint, response.Request.ContentLength)
	case status == http.StatusBadRequest && bytes.Contains(text, []byte("HTTP request to an HTTPS server")):
		return nil, c.errorf(catalog.BadInput, "the server at %s speaks TLS; start --url with https://", c.endpoint)
	case status/100 == 3:
		return nil, c.errorf(catalog.BadInput, "%s redirects to %q, and a token is not sent on; "+
			"if that is the server, give its base URL as --url", c.endpoint, response.Header.Get("Location"))
	case codeOfStatus(status) == catalog.Unavailable:
		return nil, c.errorf(catalog.Unavailable, "%s is unavailable (HTTP %d); try again shortly", c.endpoint, status)
	default:
		return nil, c.errorf(codeOfStatus(status), "%s gave no GraphQL answer (HTTP %d, content type %q); "+
			"check that --url is the base URL of a Precept server, without /graphql",
			c.endpoint, status, response.Header.Get("Content-Type"))
	}
}

// codeOfStatus classes an answer that has no code of its own, such as a proxy's.
func codeOfStatus(status int) catalog.Code {
	switch status {
	case http.StatusUnauthorized:
		return catalog.Unauthenticated
	case http.StatusRequestEntityTooLarge:
		return catalog.LimitExceeded
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return catalog.Unavailable
	}
	return catalog.Internal
}

func (c *Client) tokenRefused() error {
	if c.token == "" {
		return c.errorf(catalog.Unauthenticated, "%s needs a token; "+
			"get one from `precept token USER`, and pass it as --token or PRECEPT_TOKEN", c.endpoint)
	}
	return c.errorf(catalog.Unauthenticated, "%s refused the token (HTTP 401); "+
		"get a new one from `precept token USER` or your identity provider", c.endpoint)
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return c.errorf(catalog.BadInput, "the server at %s does not speak TLS; "+
			"start it with --tls-cert-file and --tls-key-file, or start --url with http://", c.endpoint)
	}
	if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows) {
		return c.errorf(catalog.Unavailable, "nothing listens at %s (connection refused); start `precept serve`, or correct --url", c.endpoint)
	}
	// A server that speaks TLS closes on plain HTTP, sometimes before its explanation has arrived.
	if errors.Is(err, syscall.ECONNRESET) && strings.HasPrefix(c.endpoint, "http:") {
		return c.errorf(catalog.Unavailable, "no answer from %s (%v); if it speaks TLS, start --url with https://, and otherwise try again", c.endpoint, err)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return c.errorf(catalog.BadInput, "the certificate of %s is not trusted (%v); "+
			"correct --url, or name its authority with --ca-file", c.endpoint, err)
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return c.errorf(catalog.LimitExceeded, "the answer of %s is longer than %d bytes; ask for less at once", c.endpoint, maxAnswerBytes)
	}
	return c.errorf(catalog.Unavailable, "no answer from %s (%v); check --url and the network, and try again", c.endpoint, err)
}

// errorf allows for a server, or a proxy, that echoes the token or sends terminal escapes.
func (c *Client) errorf(code catalog.Code, format string, args ...any) *catalog.Error {
	message := fmt.Sprintf(format, args...)
	if len(c.token) >= minTokenBytes {
		message = strings.ReplaceAll(message, c.token, "[token]")
	}
	return &catalog.Error{Code: catalog.Code(Printable(string(code))), Message: Printable(message)}
}

// refusedOnWindows is WSAECONNREFUSED, which package syscall does not name.
const refusedOnWindows = syscall.Errno(10061)

// PageInfo says how to go on from a page of a list.
type PageInfo struct {
	HasNextPage bool
	EndCursor   string
}
