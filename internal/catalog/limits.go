package catalog

import "time"

// Limits on connections.
const (
	MaxRequestsInFlight = 256 // unless --max-requests says otherwise
	MaxHeaderBytes      = 256 << 10
	HeaderTimeout       = 10 * time.Second
	IdleTimeout         = 2 * time.Minute
)

// Limits on a request.
const (
	MaxBodyBytes         = 16 << 20
	MaxPageSize          = 1000
	MaxRepresentations   = 10_000
	MaxBatch             = 1000    // objects, names, members or grants in one call
	MaxCounted           = 100_000 // candidates looked at before totalCount gives up
	MaxEngineBatch       = 100_000 // resources in one call of an engine, which cannot be asked to split them
	MaxSimulatedSubjects = 100
	MaxProblems          = 10_000 // listed for one bundle
	MaxDocumentDepth     = 128    // of a bundle or another system's policy file
	RequestTimeout       = 30 * time.Second
)

// Limits on what is stored.
const (
	MaxNameLength        = 255 // characters
	MaxTextBytes         = 64 << 10
	MaxSchemaLevels      = 16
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

// CheckText refuses a comment or other free text that is too long. It passes nil.
func CheckText(what string, text *string) error {
	if text != nil && len(*text) > MaxTextBytes {
		return Errorf(LimitExceeded, "the %s has %d bytes; the limit is %d", what, len(*text), MaxTextBytes)
	}
	return nil
}
