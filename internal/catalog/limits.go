package catalog

import "time"

// Limits on all requests together.
const (
	MaxRequestsInFlight     = 256       // unless --max-requests says otherwise
	MaxStreams              = 2000      // WebSockets and event streams
	MaxBodyBytesInFlight    = 64 << 20  // and as much again for the engines
	WorkBytes               = 672 << 20 // unless --work-mib says otherwise; a third of it is for the engines
	MaxUnsentBytes          = 128 << 20 // of responses that wait for their clients
	MaxAnonymousUnsentBytes = 16 << 20
)

// Limits on a connection.
const (
	MaxHeaderBytes      = 256 << 10
	HeaderTimeout       = 10 * time.Second
	IdleTimeout         = 2 * time.Minute
	MaxSocketOperations = 32        // at once on one WebSocket; their messages together may be as large as one body
	MaxSocketInitBytes  = 256 << 10 // room for the largest token
)

// Limits on a request.
const (
	MaxBodyBytes         = 16 << 20
	MaxAnonymousBytes    = 64 << 10  // of a GraphQL request without a token, which can only ask for the schema
	MaxJSONValues        = 1_000_000 // in one body
	MaxJSONObjects       = 400_000   // of those; decoded, each takes some hundred bytes
	MaxTokenBytes        = 240 << 10
	MaxGroups            = 10_000  // of one user, as an asker asserts them or as they are stored
	MaxConditionCost     = 200_000 // of one evaluation, in CEL's units: about one for each operation
	MaxPageSize          = 1000
	MaxBatchedOperations = 100 // in one body
	MaxRepresentations   = 10_000
	MaxBatch             = 1000    // objects, names, members or grants in one call
	MaxCounted           = 100_000 // candidates looked at before totalCount gives up
	MaxEngineBatch       = 100_000 // resources in one call of an engine, which cannot be asked to split them
	MaxSimulatedSubjects = 100
	MaxProblems          = 10_000 // listed for one bundle
	MaxDocumentDepth     = 128    // of a bundle or another system's policy file
	RequestTimeout       = 30 * time.Second
)

// Limits on a GraphQL document. Selections, aliases and values are counted with the fragments written out.
const (
	MaxQueryTokens      = 200_000
	MaxQueryNesting     = 200 // brackets of every kind; room for a bundle that is written inline
	MaxQueryNameBytes   = 255
	MaxVariables        = 1000 // of one operation
	MaxSelectionDepth   = 20   // introspection aside
	MaxSelections       = 100_000
	MaxFragments        = 5000
	MaxAliases          = 1000
	MaxInlineValues     = 400_000
	MaxValidationErrors = 20 // listed for one document
	MaxCost             = 20_000_000
	MaxSchemaCost       = 500_000  // the part of the cost that needs no token
	MaxPersistedBytes   = 64 << 10 // of one persisted query
	PersistedCacheBytes = 8 << 20
)

// Limits on a GraphQL response, whose lists without pages no cost can foresee.
const (
	MaxResponseBytes          = 64 << 20
	MaxAnonymousResponseBytes = 4 << 20
	MaxResponseItems          = 200_000 // of lists of objects
)

// Limits on SQL.
const (
	MaxSQLBytes        = 1 << 20
	MaxSQLTokens       = 50_000 // bounds the syntax tree, and so the parser's memory
	MaxTableReferences = 500
	MaxRewrittenBytes  = 8 << 20

	// MaxSQLDepth keeps the parser within its stack, which it does not check itself. That stack never
	// shrinks and every parse copies it, so one deep query would also slow all that follow.
	MaxSQLDepth = 400
)

// Limits on the files that the command line reads.
const (
	MaxPolicyFileBytes = 256 << 20 // room for the largest export, as YAML
	MaxInventoryBytes  = 2 << 30
	MaxRowBytes        = 4 << 20 // or a quote that is never closed would fill memory
	MaxSwelling        = 200     // bytes of text for each byte of gzip
	SwellingGrace      = 1 << 20 // bytes of text that may come from any amount of gzip
)

// Limits on what is stored.
const (
	MaxNameLength        = 255 // characters
	MaxTextBytes         = 64 << 10
	MaxSchemaLevels      = 16
	MaxPartitionLevels   = 16
	MaxLinks             = 1000 // tables that one view reads, or that one table inherits from
	MaxColumns           = 20_000
	MaxContentBytes      = 256 << 10
	MaxContentDepth      = 64
	MaxPoliciesPerObject = 1000 // enforcing ones, and as many others; likewise for a tag, and for global policies
	MaxTagsPerObject     = 1000
	MaxChangedItems      = 10_000 // by one mutation
	MaxWrittenBytes      = 32 << 20
)

// CheckBatch refuses a list that is too long for one call.
func CheckBatch(what string, length int) error {
	if length > MaxBatch {
		return Errorf(LimitExceeded, "%d %s in one call; the limit is %d, so send them in batches", length, what, MaxBatch)
	}
	return nil
}

// CheckCount refuses a list that is too long, and cannot be sent in parts.
func CheckCount(what string, length, limit int) error {
	if length > limit {
		return Errorf(LimitExceeded, "%d %s are more than the limit of %d", length, what, limit)
	}
	return nil
}

// CheckText refuses a comment or other free text that is too long. It passes nil.
func CheckText(what string, text *string) error {
	if text != nil && len(*text) > MaxTextBytes {
		return Errorf(LimitExceeded, "the %s has %d bytes; the limit is %d", what, len(*text), MaxTextBytes)
	}
	return nil
}
