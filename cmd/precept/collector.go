package main

import "os"

// heapFloor is never touched, so it takes no real memory, but the collector counts it. Without
// it, a server whose cache is still small would collect garbage every few requests.
var heapFloor []byte //nolint:unused // it only has to stay alive

// tuneCollector leaves the collector alone if the operator has set it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		heapFloor = make([]byte, 48<<20)
	}
}
