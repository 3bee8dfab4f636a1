package scenario

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/server/identity/issuertest"
	"github.com/precept-gql/precept/test/support/harness"
)

const whoAmI = "{ governanceCaller { name groups isServiceAdmin } }"

func status(c *Caller, document string) int {
	return c.Send(http.MethodPost, "/graphql", M{"query": document}).Status
}

func TestIssuersTokenBringsItsUserAndGroups(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	admin := newLake(t, func(s *harness.Settings) {
		s.Identity.OIDC = identity.OIDCConfig{Issuer: issuer.URL, Audience: issuertest.Audience, UserClaim: "email"}
	})
	admin.Allow("@analysts", lake, "USE_CATALOG")
	ann := admin.WithToken(issuer.Token(issuertest.Claims{"email": "ann@example.com", "groups": []string{"analysts"}}))
	is(t, ann.Query(whoAmI, nil), `{"name": "ann@example.com", "groups": ["analysts"], "isServiceAdmin": false}`)
	harness.Equal(t, ann.Sees(lake), true)

	for _, claims := range []issuertest.Claims{{"aud": "another"}, {"exp": time.Now().Add(-time.Hour).Unix()}} {
		claims["email"] = "ann@example.com"
		harness.Equal(t, status(admin.WithToken(issuer.Token(claims)), whoAmI), http.StatusUnauthorized)
	}
}

func TestWithoutAGoodTokenOnlyTheSchemaIsOpen(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	nobody := admin.WithToken("")
	nobody.Refused(catalog.Unauthenticated, "Bearer").Query(whoAmI, nil)
	harness.Holds(t, nobody.Query("{ _service { sdl } }", nil).Get("sdl").String(), "type Policy")
	is(t, nobody.Query(`{ __type(name: "Policy") { kind } }`, nil), `{"kind": "OBJECT"}`)

	foreign := harness.Start(t).Token(t, catalog.Identity{Name: harness.Admin})
	for _, token := range []string{"nonsense", foreign} {
		harness.Equal(t, status(admin.WithToken(token), "{ __typename }"), http.StatusUnauthorized)
	}
}

func TestServiceAnswersWithIntrospectionOff(t *testing.T) {
	t.Parallel()
	admin := newLake(t, func(s *harness.Settings) { s.NoIntrospection = true })
	admin.Refused("GRAPHQL_VALIDATION_FAILED", "switched off").Query("{ __schema { types { name } } }", nil)
	harness.Holds(t, admin.WithToken("").Query("{ _service { sdl } }", nil).Get("sdl").String(), "type Policy")
	harness.Equal(t, admin.Send(http.MethodGet, "/playground", nil).Status, http.StatusNotFound)
}

func TestOnlyNamedOriginsMayCallFromABrowser(t *testing.T) {
	t.Parallel()
	const ui = "https://catalog.example.com"
	allowed := func(c *Caller, origin string) string {
		return c.Send(http.MethodOptions, "/graphql", nil, "Origin", origin, "Access-Control-Request-Method", "POST",
			"Access-Control-Request-Headers", "authorization").Header.Get("Access-Control-Allow-Origin")
	}
	harness.Equal(t, allowed(newLake(t), ui), "")
	open := newLake(t, func(s *harness.Settings) { s.CORSOrigins = []string{ui} })
	harness.Equal(t, allowed(open, ui), ui)
	harness.Equal(t, allowed(open, "https://elsewhere.example.com"), "")
}

func TestMalformedRequestNamesItsFault(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	for body, words := range map[string]string{
		`{"query": `:                   "not valid JSON",
		`[]`:                           "one JSON object",
		`{"query": 1}`:                 `\"query\" cannot be a JSON number`,
		"{\"query\": \"\xff\"}":        "UTF-8",
		`{"query": "{ __typename }"}{`: "goes on",
	} {
		response := admin.Send(http.MethodPost, "/graphql", body)
		harness.Equal(t, response.Status, http.StatusBadRequest)
		harness.Holds(t, response.Body, words, "BAD_USER_INPUT")
	}
	admin.Refused("GRAPHQL_VALIDATION_FAILED", "$type", "TABLE").Object("table lake.sales.orders", "id")
	admin.Refused("GRAPHQL_PARSE_FAILED").Query("{ policy("+strings.Repeat("(", 3), nil)
}

func TestMutationIsNotRunFromAGet(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	response := admin.Send(http.MethodGet, `/graphql?query=mutation{createMetalake(input:{name:"x"}){revision}}`, nil)
	harness.Equal(t, response.Status, http.StatusMethodNotAllowed)
	harness.Equal(t, len(admin.Query("{ metalakes { name } }", nil).Array()), 1)
}

func TestNullVariableIsRefusedWhereOnlyADefaultMakesItOptional(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	admin.CreatePolicy("keep")
	admin.Attach(lake, "keep")
	const remove = `mutation($m: String!, $v: Boolean) { deletePolicy(input: {metalake: $m, name: "keep", onlyIfUnattached: $v}) { revision } }`
	for document, code := range map[string]catalog.Code{
		remove: catalog.BadInput,
		`query($v: Boolean = true) { __typename @skip(if: $v) }`:                                                              "GRAPHQL_VALIDATION_FAILED",
		`query($m: String!, $v: Int) { ...page } fragment page on Query { policies(metalake: $m, first: $v) { totalCount } }`: catalog.BadInput,
	} {
		admin.Refused(code, "$v is null").Query(document, M{"v": nil})
	}
	are(t, admin.Effective(orders), "keep*")
	admin.Query(remove, nil)
	are(t, admin.Effective(orders))
}

func TestInlineNumberIsNoPartOfAKey(t *testing.T) {
	t.Parallel()
	admin := newLake(t)
	answer := admin.Raw(`{ _entities(representations: [{__typename: "Metalake", name: 1e999}, {__typename: "Metalake", name: "`+admin.Metalake+`"}]) { __typename } }`, nil)
	is(t, answer.Get("data._entities"), `[null, {"__typename": "Metalake"}]`)
	harness.Holds(t, answer.Get("errors.0.message").String(), "as a string")
}
