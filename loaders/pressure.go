package loaders

import (
	"context"
	"math"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// GiveWay shrinks the cache while the heap is close to the process's memory limit, and lets it grow again
// afterwards. Whatever the cache drops can be read again, which is not so of what requests hold. It runs until ctx ends.
func (c *Cache) GiveWay(ctx context.Context) {
	limit := debug.SetMemoryLimit(-1)
	if limit == math.MaxInt64 {
		return
	}
	full := c.entries.GetMaximum()
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	for cycle := uint64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(100 * time.Millisecond):
		}
		// What is live is known anew only after a collection.
		metrics.Read(samples)
		if samples[1].Value.Uint64() != cycle {
			cycle = samples[1].Value.Uint64()
			c.entries.SetMaximum(sizeUnder(uint64(limit), samples[0].Value.Uint64(), c.entries.WeightedSize(), full))
		}
	}
}

// sizeUnder returns the size at which the cache leaves a quarter of the limit to the collector, but at least an eighth of its full size.
func sizeUnder(limit, live, cached, full uint64) uint64 {
	others := live - min(live, cached)
	room := limit/4*3 - min(limit/4*3, others)
	return min(max(room, full/8, 1), full)
}
