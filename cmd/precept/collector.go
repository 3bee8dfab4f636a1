package main

import (
	"os"
	"runtime/debug"
)

// heapFloor is never touched, so it takes no real memory, but the collector counts it. Without
// it, a server whose cache is still small would collect garbage every few requests.
var heapFloor []byte //nolint:unused // it only has to stay alive

// tuneCollector fits the collector to the process. It keeps within what the operator has set.
func tuneCollector() {
	// GOMEMLIMIT is about memory in use. This cap also counts what was given back, and the
	// gaps that large bodies and responses leave in the heap, so the heap must stay well below it.
	limit, capped := dataLimit()
	if capped {
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), limit/2))
		return
	}
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		heapFloor = make([]byte, 48<<20)
	}
}
