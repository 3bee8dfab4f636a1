package executor

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/precept-gql/precept/internal/catalog"
)

// Apollo's clients know a hash that the server lacks by this code or this message, and then send the query with it.
const (
	persistedMissCode    = "PERSISTED_QUERY_NOT_FOUND"
	persistedMissMessage = "PersistedQueryNotFound"
)

// persistedEntryBytes is about what an entry takes beside its text.
const persistedEntryBytes = 256

// persistedQueries are the texts of automatic persisted queries, by their SHA-256.
type persistedQueries struct {
	texts *otter.Cache[string, string]
}

func newPersistedQueries() persistedQueries {
	return persistedQueries{otter.Must(&otter.Options[string, string]{
		MaximumWeight: catalog.PersistedCacheBytes,
		Weigher:       func(_, text string) uint32 { return uint32(persistedEntryBytes + len(text)) },
	})}
}

// persistedHash returns the hash that a request names, or "" if there is none. If the request has a query, it is the hash of that.
func persistedHash(r *Request) (string, error) {
	extension := r.Extensions["persistedQuery"]
	if extension == nil {
		return "", nil
	}
	members, _ := extension.(map[string]any)
	hash, _ := members["sha256Hash"].(string)
	version, _ := members["version"].(json.Number)
	if version != "1" || len(hash) != hex.EncodedLen(sha256.Size) {
		return "", catalog.Errorf(catalog.BadInput,
			`extensions.persistedQuery must be {"version": 1, "sha256Hash": HASH}, with the query's SHA-256 in hexadecimal`)
	}
	hash = strings.ToLower(hash)
	if r.Query != "" {
		sum := sha256.Sum256([]byte(r.Query))
		if hash != hex.EncodeToString(sum[:]) {
			return "", catalog.Errorf(catalog.BadInput,
				"the sha256Hash is %q, but that of the query is %x; hash the query exactly as it is sent", hash, sum)
		}
	}
	return hash, nil
}

// recall fills in the query of a request that has only its hash.
func (p persistedQueries) recall(r *Request) gqlerror.List {
	if r.Query != "" {
		return nil
	}
	text, known := p.texts.GetIfPresent(r.hash)
	if !known {
		return withCode(persistedMissCode, gqlerror.Errorf(persistedMissMessage))
	}
	r.Query = text
	r.hash = ""
	return nil
}

// remember keeps a query that came with its hash. One that is not kept still runs, each time that it is sent in full.
func (p persistedQueries) remember(r *Request) {
	if r.hash != "" && !r.Anonymous && len(r.Query) <= catalog.MaxPersistedBytes {
		p.texts.Set(r.hash, strings.Clone(r.Query)) // the query may be a slice of a long URL
	}
}

// IsPersistedMiss reports an error that must come with HTTP 200, as Apollo's gateway gives up on any other status.
func IsPersistedMiss(response *graphql.Response) bool {
	return len(response.Errors) == 1 && response.Errors[0].Extensions["code"] == persistedMissCode
}
