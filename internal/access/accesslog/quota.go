package accesslog

import (
	"strconv"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/memory"
)

// savedSeconds is how many seconds of an unused rate can be spent at once.
const savedSeconds = 128

// usersOfAnAsker is how many users' rates one asker may spend, however many it asks about.
const usersOfAnAsker = 64

// An author is whoever causes an entry. An engine asks for many users, and one of them must not use up the
// others' room. An author without a user stands for all that the asker asks.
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
	for who, size := range sizes {
		if err := q.take(now, who, size, q.kibPerSecond, "about user "+strconv.Quote(who.user)); err != nil {
			return err
		}
		if err := q.take(now, author{askedBy: who.askedBy}, size, q.kibPerSecond*usersOfAnAsker, "that you ask for"); err != nil {
			return err
		}
	}
	return nil
}

func (q *quota) take(now time.Time, who author, size, kibPerSecond int, whose string) error {
	atOnce := (kibPerSecond << 10) * savedSeconds
	if size > atOnce {
		return catalog.Errorf(catalog.LimitExceeded,
			"the decisions %s would add more than the limit of %d KiB to the access log; ask for less at once", whose, atOnce>>10)
	}
	bucket, _ := q.buckets.ComputeIfAbsent(who, func() (*rate.Limiter, bool) {
		return rate.NewLimiter(rate.Limit(kibPerSecond<<10), atOnce), false
	})
	if !bucket.AllowN(now, size) {
		return memory.Busy("%d KiB of access log a second for the decisions %s", kibPerSecond, whose)
	}
	return nil
}
