package mongo

import (
	"errors"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/store"
)

const (
	codeUnauthorized         = 13
	codeAuthenticationFailed = 18
	codeNamespaceExists      = 48
	codeWriteConflict        = 112
	codeSnapshotTooOld       = 239
	codeTooLargeForCache     = 388
	codeDuplicateKey         = 11000

	// labelAborted marks an error after which a transaction is over and may be run again.
	labelAborted = "TransientTransactionError"
)

// transientCodes are the server's errors that come of load, elections and restarts.
var transientCodes = []int{
	6,     // HostUnreachable
	7,     // HostNotFound
	24,    // LockTimeout
	43,    // CursorNotFound
	50,    // MaxTimeMSExpired
	64,    // WriteConcernTimeout
	89,    // NetworkTimeout
	91,    // ShutdownInProgress
	112,   // WriteConflict
	133,   // FailedToSatisfyReadPreference
	134,   // ReadConcernMajorityNotAvailableYet
	175,   // QueryPlanKilled
	187,   // LinearizableReadConcernError
	189,   // PrimarySteppedDown
	202,   // NetworkInterfaceExceededTimeLimit
	237,   // CursorKilled
	239,   // SnapshotTooOld
	246,   // SnapshotUnavailable
	251,   // NoSuchTransaction
	262,   // ExceededTimeLimit
	290,   // TransactionExceededLifetimeLimitSeconds
	365,   // TemporarilyUnavailable
	9001,  // SocketException
	10107, // NotWritablePrimary
	11600, // InterruptedAtShutdown
	11601, // Interrupted
	11602, // InterruptedDueToReplStateChange
	13435, // NotPrimaryNoSecondaryOk
	13436, // NotPrimaryOrSecondary
}

var (
	errStoreClosed    = errors.New("the store is closed")
	errSnapshotClosed = errors.New("read from a snapshot that is closed")

	// errUnexpected wraps an answer that asking again would not improve.
	errUnexpected = errors.New("unexpected answer from MongoDB")
	errBadHead    = errors.New("cannot store the head")

	errCacheTooSmall = catalog.Errorf(catalog.LimitExceeded,
		"the change does not fit in MongoDB's cache, so nothing was written; "+
			"make it in smaller parts, or have the operator enlarge the WiredTiger cache")
)

// lastingErrors are those that trying again does not cure, though MongoDB did not complain.
var lastingErrors = []error{errUnexpected, errBadHead, store.ErrDamaged, store.ErrUpgrading, store.ErrNewerFormat}

// isTransient reports whether a command that failed with err may work later.
// That is so unless the server answered, and with a lasting complaint.
func isTransient(err error) bool {
	if slices.ContainsFunc(lastingErrors, func(lasting error) bool { return errors.Is(err, lasting) }) {
		return false
	}
	if _, refused := errors.AsType[*catalog.Error](err); refused {
		return false // for want of memory
	}
	answer, ok := errors.AsType[mongo.ServerError](err)
	if !ok || mongo.IsNetworkError(err) || answer.HasErrorLabel(labelAborted) {
		return true
	}
	return answer.HasErrorCode(0) || slices.ContainsFunc(transientCodes, answer.HasErrorCode)
}

func isAborted(err error) bool {
	labeled, ok := errors.AsType[mongo.LabeledError](err)
	return ok && labeled.HasErrorLabel(labelAborted)
}

func hasCode(err error, code int) bool {
	answer, ok := errors.AsType[mongo.ServerError](err)
	return ok && answer.HasErrorCode(code)
}

// classify puts the failure of a command that wrote nothing in the contract's terms.
func classify(err error) error {
	switch {
	case hasCode(err, codeTooLargeForCache):
		return fmt.Errorf("%w: %w: %w", store.ErrTooLarge, errCacheTooSmall, err)
	case err == nil || !isTransient(err):
		return err
	}
	return unavailable(err)
}

func unavailable(cause error) error {
	return fmt.Errorf("%w: %w", store.ErrUnavailable, cause)
}

// outcomeUnknown keeps only the words of its cause, which may be ErrUnavailable
// and so promise that nothing was written.
func outcomeUnknown(cause error) error {
	return fmt.Errorf("%w: %s", store.ErrOutcomeUnknown, cause.Error())
}
