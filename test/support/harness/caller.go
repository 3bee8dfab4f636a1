package harness

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/precept-gql/precept/internal/catalog"
)

// M is a JSON object.
type M = map[string]any

// web calls the servers that the harness did not start.
var web = plainClient()

func plainClient() *http.Client {
	return &http.Client{Timeout: 2 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
}

// A Caller is one user in one metalake. A call that goes otherwise than expected fails the test.
type Caller struct {
	Server   *Server
	Metalake string
	Token    string // empty sends none

	t       T
	refusal *refusal
}

type refusal struct {
	code  catalog.Code
	words []string
}

// NewLake creates a metalake with a name of its own, and returns its owner, Admin.
func (s *Server) NewLake(t T) *Caller {
	t.Helper()
	admin := s.Caller(t, "m_"+strings.ToLower(rand.Text()), Admin)
	admin.Mutate("createMetalake", M{"name": admin.Metalake})
	return admin
}

// Caller returns a user whose token asserts the groups.
func (s *Server) Caller(t T, metalake, user string, groups ...string) *Caller {
	t.Helper()
	return &Caller{Server: s, Metalake: metalake, Token: s.Token(t, catalog.Identity{Name: user, Groups: groups}), t: t}
}

// As returns another user in the same metalake.
func (c *Caller) As(user string, groups ...string) *Caller {
	c.t.Helper()
	return c.Server.Caller(c.t, c.Metalake, user, groups...)
}

// WithToken returns the bearer of any token in the same metalake.
func (c *Caller) WithToken(token string) *Caller {
	return &Caller{Server: c.Server, Metalake: c.Metalake, Token: token, t: c.t}
}

// In returns the same caller, failing another test: a subtest.
func (c *Caller) In(t T) *Caller {
	return &Caller{Server: c.Server, Metalake: c.Metalake, Token: c.Token, t: t}
}

// Refused returns the same caller, whose calls must fail with the code and a message that holds the words.
func (c *Caller) Refused(code catalog.Code, words ...string) *Caller {
	expecting := *c
	expecting.refusal = &refusal{code, words}
	return &expecting
}

// A Response is an HTTP answer, read whole.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// JSON returns the body, to be read with gjson paths.
func (r Response) JSON() gjson.Result { return gjson.Parse(r.Body) }

// Send makes an HTTP request with the caller's token. A string body goes as it is, and any
// other as JSON. headers are names and values in turn.
func (c *Caller) Send(method, path string, body any, headers ...string) Response {
	c.t.Helper()
	response, err := c.TrySend(method, path, body, headers...)
	if err != nil {
		c.t.Fatalf("%s %s: %v", method, path, err)
	}
	return response
}

// TrySend is Send for a server that may be gone. It is safe to call from any goroutine.
func (c *Caller) TrySend(method, path string, body any, headers ...string) (Response, error) {
	var content io.Reader
	if text, isText := body.(string); isText {
		content = strings.NewReader(text)
	} else if body != nil {
		encoded, err := json.Marshal(body)
		if err != nil {
			return Response{}, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.Server.URL+path, content)
	if err != nil {
		return Response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := c.Server.client().Do(request)
	if err != nil {
		return Response{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return Response{response.StatusCode, response.Header, string(text)}, err
}

// Body returns the request for a document. It fills in a variable $m with the metalake.
func (c *Caller) Body(document string, variables M) M {
	all := M{}
	if strings.Contains(document, "$m:") {
		all["m"] = c.Metalake
	}
	maps.Copy(all, variables)
	return M{"query": document, "variables": all}
}

// Raw runs a document, and returns the whole answer with whatever errors it has.
func (c *Caller) Raw(document string, variables M) gjson.Result {
	c.t.Helper()
	return c.Send(http.MethodPost, "/graphql", c.Body(document, variables)).JSON()
}

// Query runs a document, and returns the value of its first root field.
func (c *Caller) Query(document string, variables M) gjson.Result {
	c.t.Helper()
	answer := c.Raw(document, variables)
	failure := answer.Get("errors.0")
	if c.refusal == nil {
		if failure.Exists() {
			c.t.Fatalf("%s\nwith %v\nfailed: %s", document, variables, failure.Raw)
		}
		return answer.Get("data.*")
	}
	matches := failure.Get("extensions.code").String() == string(c.refusal.code)
	for _, word := range c.refusal.words {
		matches = matches && strings.Contains(failure.Get("message").String(), word)
	}
	if !matches {
		c.t.Fatalf("%s\nwith %v\ngave %s\nwant %s with the words %q", document, variables, answer.Raw, c.refusal.code, c.refusal.words)
	}
	return failure
}

// Operation returns the document and variables for a root field that takes one input. kind is query or mutation.
func (c *Caller) Operation(kind, field string, input M, selection string) (string, M) {
	inputType := strings.ToUpper(field[:1]) + field[1:]
	if strings.HasSuffix(field, "Privileges") {
		inputType = "ChangePrivileges"
	}
	members := M{}
	if !strings.HasSuffix(field, "Metalake") {
		members["metalake"] = c.Metalake
	}
	maps.Copy(members, input)
	return kind + "($i: " + inputType + "Input!) { " + field + "(input: $i) { " + selection + " } }", M{"i": members}
}

// Mutate runs a mutation in the caller's metalake, and returns the payload's revision and further selections.
func (c *Caller) Mutate(mutation string, input M, selections ...string) gjson.Result {
	c.t.Helper()
	return c.Query(c.Operation("mutation", mutation, input, "revision "+strings.Join(selections, " ")))
}

// Ask runs a query that takes an input, in the caller's metalake.
func (c *Caller) Ask(field string, input M, selection string) gjson.Result {
	c.t.Helper()
	return c.Query(c.Operation("query", field, input, selection))
}
