package executor

import "github.com/precept-gql/precept/internal/catalog"

// A Request is the parameters of one GraphQL operation, as a transport has read them. All its text must be valid UTF-8.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName"`
	Variables     map[string]any `json:"variables"`
	Extensions    map[string]any `json:"extensions"`

	// Anonymous says that the request came without a token, so nothing of it is cached. A client cannot set it.
	Anonymous bool `json:"-"`

	// Batch is that of the requests which came in the same body, or nil.
	Batch *Batch `json:"-"`

	hash string // of a persisted query
}

var errNoQuery = catalog.Errorf(catalog.BadInput, `the request has no query; send a body such as {"query": "{ metalakes { name } }"}`)

// Check refuses a request that has neither a query nor the hash of one. Call it before [Executor.Prepare].
func (r *Request) Check() error {
	hash, err := persistedHash(r)
	if err != nil {
		return err
	}
	if r.Query == "" && hash == "" {
		return errNoQuery
	}
	r.hash = hash
	return nil
}

// A Batch adds up the requests in one body, which share the limits of one.
type Batch struct {
	cost, schemaCost float64
	selections       int // of the documents that had to be validated
}
