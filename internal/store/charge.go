package store

import (
	"context"

	"github.com/precept-gql/precept/internal/memory"
)

// ChargeRow counts a row against the memory of the request that reads it, with what it takes once it is decoded.
// A store calls it for each row and log entry as it goes, so that no read can outgrow the request's limit.
func ChargeRow(ctx context.Context, keyBytes, valueBytes int) error {
	const overhead = 64
	return memory.Charge(ctx, overhead+keyBytes+4*valueBytes)
}
