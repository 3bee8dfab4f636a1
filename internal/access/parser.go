package access

import (
	"context"

	"github.com/precept-gql/precept/internal/access/sql"
	"github.com/precept-gql/precept/internal/memory"
)

// MakeRoomForParser comes before anything that may parse SQL. The first
// parse in a process compiles the parser, which takes some 250 MiB for a few seconds.
func MakeRoomForParser(ctx context.Context) error {
	if sql.ParserLoaded() {
		return nil
	}
	return memory.TakeLargestTurn(ctx)
}
