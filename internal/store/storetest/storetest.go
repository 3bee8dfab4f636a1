// Package storetest is the suite that every store.Store passes.
package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/precept-gql/precept/internal/store"
)

// A Database is an empty place for a store's data. Its functions other than Open go
// behind the store's back, and are called only while no store is open.
type Database struct {
	Open      func() (store.Store, error)
	Shared    bool // several stores may have it open at once
	SetFormat func(format int)
	CountRows func() int // of all metalakes, removed ones too
}

// Run checks the contract, with a new database for each test.
func Run(t *testing.T, newDatabase func(*testing.T) Database) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, Database)
	}{
		{"NewStoreIsEmpty", newStoreIsEmpty},
		{"HeadsAreInByteOrder", headsAreInByteOrder},
		{"DataSurvivesReopening", dataSurvivesReopening},
		{"NewerFormatIsRefused", newerFormatIsRefused},
		{"ClosedStoreIsUnavailable", closedStoreIsUnavailable},
		{"CloseLeavesNoGoroutine", closeLeavesNoGoroutine},
		{"RecreatedMetalakeStartsEmpty", recreatedMetalakeStartsEmpty},
		{"ReclaimDeletesOnlyRemovedRows", reclaimDeletesOnlyRemovedRows},
		{"InterruptedReclaimCarriesOn", interruptedReclaimCarriesOn},

		{"GetAnswersEachKey", getAnswersEachKey},
		{"ScanHonoursRangesAndLimits", scanHonoursRangesAndLimits},
		{"ScanTakesHundredsOfRanges", scanTakesHundredsOfRanges},
		{"OddKeysSortByBytes", oddKeysSortByBytes},
		{"ResultsBelongToTheCaller", resultsBelongToTheCaller},
		{"SnapshotIgnoresLaterWrites", snapshotIgnoresLaterWrites},
		{"FinishedReadersFail", finishedReadersFail},

		{"RefusalWritesNothing", refusalWritesNothing},
		{"CommitThatFailsWritesNothing", commitThatFailsWritesNothing},
		{"PanicInDecideLeavesNoLock", panicInDecideLeavesNoLock},
		{"CancelledCallsAreUnavailable", cancelledCallsAreUnavailable},
		{"HousekeepingKeepsTheRevision", housekeepingKeepsTheRevision},
		{"LargestCommitIsStored", largestCommitIsStored},
		{"LongestKeysAreStored", longestKeysAreStored},

		{"ConcurrentWritersLoseNoUpdate", concurrentWritersLoseNoUpdate},
		{"OneOfRacingCreatorsWins", oneOfRacingCreatorsWins},
		{"ReadersSeeWholeAcknowledgedCommits", readersSeeWholeAcknowledgedCommits},
		{"ReaderServesManyGoroutines", readerServesManyGoroutines},
		{"WaitingWriterCanGiveUp", waitingWriterCanGiveUp},

		{"LogIsReadNewestFirstInPages", logIsReadNewestFirstInPages},
		{"FilteredLogAgreesWithAScan", filteredLogAgreesWithAScan},
		{"LogSurvivesReopeningAndCanBeCopied", logSurvivesReopeningAndCanBeCopied},
		{"RepeatedAppendChangesNothing", repeatedAppendChangesNothing},
		{"BadLogEntryRefusesTheWholeAppend", badLogEntryRefusesTheWholeAppend},
		{"LogIsApartFromRevisions", logIsApartFromRevisions},
		{"LogGrowsUnderAnOpenSnapshotAndAWriter", logGrowsUnderAnOpenSnapshotAndAWriter},
		{"ConcurrentAppendsAreSeenOnceAcknowledged", concurrentAppendsAreSeenOnceAcknowledged},
		{"ExpiryDeletesOnlyOlderEntries", expiryDeletesOnlyOlderEntries},
		{"LogCallsThatCannotRunAreUnavailable", logCallsThatCannotRunAreUnavailable},

		{"AgreesWithASortedMap", agreesWithASortedMap},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newDatabase(t)) })
	}
}

const lake = "lake"

var errRefused = errors.New("refused by decide")

func (d Database) open(t *testing.T) store.Store {
	t.Helper()
	s, err := d.Open()
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// replicas returns two stores on one database, or the same one twice if there cannot be two.
func (d Database) replicas(t *testing.T) [2]store.Store {
	t.Helper()
	first := d.open(t)
	if !d.Shared {
		return [2]store.Store{first, first}
	}
	return [2]store.Store{first, d.open(t)}
}

// failer is what testing.T and rapid.T have in common.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t failer, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got error %v, want %v", what, got, want)
	}
}

func equal[T any](t failer, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.Comparer(sameRow)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func sameRow(a, b store.Row) bool {
	return a.Key == b.Key && bytes.Equal(a.Value, b.Value)
}

func row(key, value string) store.Row {
	return store.Row{Key: key, Value: []byte(value)}
}

// rows returns a row for each key, with a value that names it.
func rows(keys ...string) []store.Row {
	made := make([]store.Row, len(keys))
	for i, key := range keys {
		made[i] = row(key, "value of "+key)
	}
	return made
}

func numbered(prefix string, count int) []string {
	keys := make([]string, count)
	for i := range keys {
		keys[i] = fmt.Sprintf("%s%06d", prefix, i)
	}
	return keys
}
