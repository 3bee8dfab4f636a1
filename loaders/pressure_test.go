package loaders

import "testing"

func TestCacheGivesWayToRequestsAndGrowsBack(t *testing.T) {
	const limit, full = 800, 256
	for _, c := range []struct{ live, cached, want uint64 }{{300, 256, 256}, {700, 256, 156}, {1000, 156, 32}, {100, 32, 256}, {10, 200, 256}} {
		if got := sizeUnder(limit, c.live, c.cached, full); got != c.want {
			t.Errorf("with %d live and %d cached, the cache may have %d, want %d", c.live, c.cached, got, c.want)
		}
	}
}
