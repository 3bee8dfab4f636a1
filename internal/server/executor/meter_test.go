package executor

import (
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestLargeResponsesShareTheirRoom(t *testing.T) {
	var shared room
	open := func() *meter { return shared.newMeter(&catalog.Caller{}, func() {}) }
	first, second, small := open(), open(), open()
	if !first.add(catalog.MaxResponseBytes, catalog.MaxResponseItems) || !small.add(1<<19, 100) {
		t.Fatalf("a response that is alone got %v, and a small one %v", first.Err(), small.Err())
	}
	if second.add(2<<20, 0) || catalog.CodeOf(second.Err()) != catalog.Unavailable {
		t.Fatalf("a second large one got %v", second.Err())
	}
	for _, meter := range []*meter{first, second, small} {
		meter.Close()
	}
	if held := shared.mib.Load(); held != 0 {
		t.Fatalf("%d MiB were not given back", held)
	}
}
