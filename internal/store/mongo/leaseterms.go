package mongo

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

const (
	// DefaultLease is that of a new database; see lease.go.
	DefaultLease = 35 * time.Millisecond

	// MaxLease is the longest that may be set.
	MaxLease = 500 * time.Millisecond

	// termsLife is how long a process goes by the terms that it has read.
	termsLife = 2 * time.Second
)

// leaseTerms are stored in the doorkeeper, so that all processes agree. The two are equal but during a change,
// and no process ever has a Lease that is longer than another's Delay.
type leaseTerms struct {
	Lease time.Duration `json:"lease,omitempty"` // for which a confirmed head may be used
	Delay time.Duration `json:"delay,omitempty"` // for which a new head is held back
}

type knownTerms struct {
	leaseTerms
	confirmed instant
}

// termsRound stands for a name in the rounds that read the terms. No name is like it, as it is not valid UTF-8.
const termsRound = "\xff"

// TermsComment marks those reads, for whoever profiles the database.
const TermsComment = "precept: the terms of the lease"

func (s *Store) lookAtTerms(ctx context.Context, began instant) (pin, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	defer s.termsAsked.Store(false)
	found, err := s.readLinearizably(ctx, doorkeeper, options.FindOne().SetComment(TermsComment))
	if err == nil {
		s.terms.Store(&knownTerms{found.head.leaseTerms, began})
	}
	return found, err
}

func (s *Store) currentTerms(ctx context.Context) (leaseTerms, error) {
	known := s.terms.Load()
	now := clock()
	if known == nil || now > known.confirmed+termsLife {
		found, err := s.rounds.await(ctx, termsRound)
		return found.head.leaseTerms, err
	}
	if now > known.confirmed+termsLife/2 && s.termsAsked.CompareAndSwap(false, true) {
		_, err := s.rounds.join(termsRound)
		return known.leaseTerms, err
	}
	return known.leaseTerms, nil
}

// OpenWithLease is Open, and gives the database a lease. Other processes may be using it meanwhile.
func OpenWithLease(ctx context.Context, uri string, lease time.Duration, opts ...*options.ClientOptions) (*Store, error) {
	if lease < 0 || lease > MaxLease {
		return nil, fmt.Errorf("the lease is %s; give one from 0 to %s", lease, MaxLease)
	}
	choose := func(s *Store, _ context.Context) error {
		s.firstLease = lease
		return nil
	}
	change := func(s *Store, ctx context.Context) error { return s.changeLease(ctx, lease) }
	return open(ctx, uri, opts, choose, (*Store).ensureFormat, (*Store).refuseUnfinished, change)
}

// changeLease first has every process stop using leases and wait the longer time. Whenever it is cut short, the terms are safe.
func (s *Store) changeLease(ctx context.Context, lease time.Duration) error {
	if s.requireCurrent() != nil {
		return nil //nolint:nilerr // the upgrade posts the doorkeeper, with firstLease
	}
	old, err := s.currentTerms(ctx)
	wanted := leaseTerms{Lease: lease, Delay: lease}
	if err != nil || old == wanted {
		return err
	}
	between := leaseTerms{Delay: max(old.Delay, lease)}
	if err := s.replaceTerms(ctx, old, between); err != nil {
		return err
	}
	if err := sleepUntil(ctx, clock()+withDrift(termsLife+MaxLease)); err != nil {
		return err
	}
	return s.replaceTerms(ctx, between, wanted)
}

// replaceTerms passes if another process has just stored the same.
func (s *Store) replaceTerms(ctx context.Context, old, terms leaseTerms) error {
	before, err := sealHead(headDocument{Name: doorkeeper, leaseTerms: old})
	if err != nil {
		return err
	}
	after, err := sealHead(headDocument{Name: doorkeeper, leaseTerms: terms})
	if err != nil {
		return err
	}
	unchanged := bson.M{"_id": doorkeeper, "v": bson.M{"$in": bson.A{before.Value, after.Value}}}
	result, err := s.metalakes.UpdateOne(ctx, unchanged, bson.M{"$set": after})
	if err == nil && result.MatchedCount == 0 {
		return refusal("has had its lease changed by another server meanwhile; give all the same --mongodb-lease, and start again")
	}
	s.terms.Store(nil)
	return err
}
