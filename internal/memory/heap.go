package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapStep is how much a request may add between two looks at the heap. A small request never looks.
const heapStep = 4 << 20

var errHeapFull = Busy("memory for the whole process")

// checkHeap refuses a request while the heap is past the process's memory limit. Turns alone cannot
// promise that it is not: charges are estimates, and on a busy machine the collector falls behind.
func (a *Account) checkHeap() error {
	// Below this, a request that has the server to itself could never finish.
	limit := uint64(max(debug.SetMemoryLimit(-1), 2*a.pool.largest()))
	if heapBytes() <= limit {
		return nil
	}
	runtime.GC()
	if heapBytes() <= limit {
		return nil
	}
	return errHeapFull
}

// heapBytes counts the garbage too.
func heapBytes() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
