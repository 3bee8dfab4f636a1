package accesslog

import (
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/precept-gql/precept/internal/catalog"
)

// savedSeconds is how many seconds of an unused rate can be spent at once.
const savedSeconds = 128

// An author is whoever causes an entry. An engine asks for many users, and one of them must not use up the others' room.
type author struct{ askedBy, user string }

// A quota keeps one author from filling the disk, which would fail every decision that must be logged.
type quota struct {
	kibPerSecond int
	buckets      *otter.Cache[author, *rate.Limiter]
}

func newQuota(kibPerSecond uint32) *quota {
	// A bucket that has been left alone for this long is full, as a new one is.
	expiry := otter.ExpiryAccessing[author, *rate.Limiter](savedSeconds * time.Second)
	return &quota{
		kibPerSecond: int(kibPerSecond),
		buckets:      otter.Must(&otter.Options[author, *rate.Limiter]{MaximumSize: 100_000, ExpiryCalculator: expiry}),
	}
}

// spend takes bytes from each author's bucket, or refuses.
func (q *quota) spend(now time.Time, sizes map[author]int) error {
	perSecond := q.kibPerSecond << 10
	for who, size := range sizes {
		bucket, _ := q.buckets.ComputeIfAbsent(who, func() (*rate.Limiter, bool) {
			return rate.NewLimiter(rate.Limit(perSecond), perSecond*savedSeconds), false
		})
		if !bucket.AllowN(now, size) {
			return catalog.Errorf(catalog.LimitExceeded,
				"the decisions about user %q must be logged, and are past the limit of %d KiB of access log a second, or %d KiB at once; "+
					"ask for less, or try again later", who.user, q.kibPerSecond, q.kibPerSecond*savedSeconds)
		}
	}
	return nil
}
