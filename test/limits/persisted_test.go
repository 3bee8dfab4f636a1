package limits

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/precept-gql/precept/test/support/harness"
)

const whoAmI = "{ governanceCaller { name } }"

func hashOf(query string) M {
	return M{"persistedQuery": M{"version": 1, "sha256Hash": fmt.Sprintf("%x", sha256.Sum256([]byte(query)))}}
}

func byHash(c *harness.Caller, query string) harness.Response {
	return c.Send(http.MethodPost, "/graphql", M{"extensions": hashOf(query)})
}

func persist(c *harness.Caller, query string) harness.Response {
	return c.Send(http.MethodPost, "/graphql", M{"query": query, "extensions": hashOf(query)})
}

func byHashInURL(t *testing.T, c *harness.Caller, query string) harness.Response {
	return c.Send(http.MethodGet, "/graphql?extensions="+url.QueryEscape(text(t, hashOf(query))), nil)
}

// isMiss checks the status too, because Apollo's gateway gives up on any other.
func isMiss(t *testing.T, response harness.Response) {
	t.Helper()
	harness.Equal(t, response.Status, http.StatusOK)
	harness.Is(t, response.JSON(), `{"errors": [{"message": "PersistedQueryNotFound", "extensions": {"code": "PERSISTED_QUERY_NOT_FOUND"}}]}`)
}

func TestPersistedQueryRunsByItsHashAsWhoeverSendsThat(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	ann, bob := admin.As("ann"), admin.As("bob")
	isMiss(t, byHash(ann, whoAmI))
	isMiss(t, byHashInURL(t, ann, whoAmI))
	isMiss(t, ann.Send(http.MethodPost, "/graphql", M{"extensions": hashOf(whoAmI)}, "Accept", "application/graphql-response+json"))
	harness.Is(t, persist(ann, whoAmI).JSON().Get("data.*.name"), `"ann"`)
	harness.Is(t, byHash(bob, whoAmI).JSON().Get("data.*.name"), `"bob"`)
	harness.Is(t, byHashInURL(t, bob, whoAmI).JSON().Get("data.*.name"), `"bob"`)
	harness.Is(t, byHash(admin.WithToken(""), whoAmI).JSON().Get("errors.0.extensions.code"), `"UNAUTHENTICATED"`)
}

func TestPersistedMutationNeedsPOST(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	const create = `mutation { createMetalake(input: {name: "other"}) { revision } }`
	persist(admin, create)
	harness.Equal(t, byHashInURL(t, admin, create).Status, http.StatusMethodNotAllowed)
}

func TestWrongHashOrVersionIsRefused(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	for words, extensions := range map[string]M{
		"hash the query exactly": hashOf(whoAmI),
		`\"version\": 1`:         {"persistedQuery": M{"version": 2, "sha256Hash": strings.Repeat("0", 64)}},
		"SHA-256 in hexadecimal": {"persistedQuery": "abc"},
	} {
		response := admin.Send(http.MethodPost, "/graphql", M{"query": "{ __typename }", "extensions": extensions})
		harness.Equal(t, response.Status, http.StatusBadRequest)
		harness.Holds(t, response.Body, words)
	}
	isMiss(t, byHash(admin, whoAmI))
}

func TestAnonymousLongAndInvalidQueriesAreNotPersisted(t *testing.T) {
	t.Parallel()
	admin := harness.Start(t).NewLake(t)
	for query, caller := range map[string]*harness.Caller{
		"{ __typename }": admin.WithToken(""),
		"{ __typename }" + strings.Repeat(" ", 64<<10): admin,
	} {
		harness.Is(t, persist(caller, query).JSON(), `{"data": {"__typename": "Query"}}`)
		isMiss(t, byHash(caller, query))
	}
	persist(admin, "{ unknown }")
	isMiss(t, byHash(admin, "{ unknown }"))
}

func TestPersistedQueriesAreEvicted(t *testing.T) {
	t.Parallel()
	admin := harness.Serve(t).NewLake(t)
	queries := numbered(150, "{ a#: __typename }"+strings.Repeat(" ", 63<<10))
	for _, query := range queries {
		persist(admin, query)
	}
	harness.Eventually(t, "no more than 8 MiB are kept", func() bool {
		kept := 0
		for _, query := range queries {
			if byHash(admin, query).JSON().Get("data").Exists() {
				kept += len(query)
			}
		}
		return kept > 4<<20 && kept <= 8<<20
	})
}
