package mongo

import (
	"context"
	"slices"
	"sync"
	"time"
)

// A linearizable read takes milliseconds, so a head that one has confirmed is used for a short time, the lease, from when that
// read began. In return nobody shows a new head, or acknowledges a write, until the lease has passed since they first knew
// of it. By then every lease on an older head has run out, in every process. So all see one history, a lease behind MongoDB's.
// This trusts the rates of the clocks, and nothing else about them.

// An instant is a reading of a clock that goes on while the machine is suspended.
type instant = time.Duration

// A sighting is what this process knows of one head.
type sighting struct {
	pin       pin     // without a time while only a write has seen the head
	first     instant // by when it was certainly committed
	confirmed instant // at when it was certainly not yet replaced; 0 until a read has said so
}

// A timeline has the recent sightings of one name.
type timeline struct {
	mu        sync.Mutex
	sightings []sighting // by first
	asked     instant    // when a renewal was last asked for
}

// note records that a head is committed by now, and returns since when that is known. began is when
// the read that found it began, or 0 for a write.
func (t *timeline) note(found pin, began instant) (first instant) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := clock()
	t.asked = max(t.asked, began)
	// One absence cannot be told from an earlier one, with a metalake made and deleted between them.
	i := slices.IndexFunc(t.sightings, func(s sighting) bool { return s.pin.head == found.head && found.head.ID != "" })
	if i < 0 {
		t.sightings = slices.DeleteFunc(t.sightings, func(s sighting) bool { return max(s.first, s.confirmed)+MaxLease < now })
		t.sightings = append(t.sightings, sighting{pin: found, first: now, confirmed: began})
		return now
	}
	if began > t.sightings[i].confirmed {
		t.sightings[i].pin = found
		t.sightings[i].confirmed = began
	}
	return t.sightings[i].first
}

// leased returns the oldest head whose lease was running at an instant, as that can be shown soonest.
// It also says whether the caller should have the lease renewed.
func (t *timeline) leased(at instant, lease time.Duration) (_ sighting, found, renew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	i := slices.IndexFunc(t.sightings, func(s sighting) bool { return s.confirmed != 0 && at < s.confirmed+lease })
	if i < 0 {
		return sighting{}, false, false
	}
	// At each change, readers wait for as long as its time is in doubt. So while there are changes, look more often.
	pause := lease / 3
	if at-t.sightings[len(t.sightings)-1].first < 4*lease {
		pause = lease / 10
	}
	renew = at-t.asked > pause
	if renew {
		t.asked = at
	}
	return t.sightings[i], true, renew
}

func (s *Store) timelineOf(name string) *timeline {
	line, _ := s.timelines.ComputeIfAbsent(name, func() (*timeline, bool) { return new(timeline), false })
	return line
}

// look reads a head linearizably, and takes note of it.
func (s *Store) look(ctx context.Context, name string) (pin, error) {
	began := clock()
	if name == termsRound {
		return s.lookAtTerms(ctx, began)
	}
	found, err := s.pinLatest(ctx, name)
	if err == nil && name != doorkeeper {
		found.first = s.timelineOf(name).note(found, began)
	}
	return found, err
}

// pinShown returns a head that may be shown now. While there are requests, it seldom waits.
func (s *Store) pinShown(ctx context.Context, name string) (pin, error) {
	arrived := clock()
	terms, err := s.currentTerms(ctx)
	if err != nil {
		return pin{}, err
	}
	seen, found, renew := s.timelineOf(name).leased(arrived, terms.Lease)
	if renew {
		_, err = s.rounds.join(name)
	}
	if !found {
		seen.pin, err = s.rounds.await(ctx, name)
		seen.first = seen.pin.first
	}
	if err != nil {
		return pin{}, err
	}
	return seen.pin, s.outwaitLeases(ctx, seen.first)
}

// outwaitLeases returns once every lease that began before an instant has run out.
func (s *Store) outwaitLeases(ctx context.Context, since instant) error {
	terms, err := s.currentTerms(ctx)
	if err != nil {
		return err
	}
	return sleepUntil(ctx, since+withDrift(terms.Delay))
}

// outwaitForWrite holds back the outcome of a write that left a head. That outcome stands, so neither ctx nor a failure ends the wait.
func (s *Store) outwaitForWrite(ctx context.Context, left headDocument) {
	first := s.timelineOf(left.Name).note(pin{head: left}, 0)
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*MaxLease)
	defer cancel()
	if s.outwaitLeases(asking, first) != nil {
		time.Sleep(first + withDrift(MaxLease) - clock())
	}
}

// withDrift allows for another machine's clock to run 2% slower.
func withDrift(wait time.Duration) time.Duration { return wait + wait/50 }

func sleepUntil(ctx context.Context, end instant) error {
	left := end - clock()
	if left > 0 {
		select {
		case <-time.After(left):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
