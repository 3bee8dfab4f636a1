package mongotest

import (
	"context"
	"slices"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

// StartDivisible is StartReplicaSet for three members, whose primary CutOffPrimary can isolate.
func StartDivisible(t testing.TB) *ReplicaSet {
	t.Helper()
	set, err := startReplicaSet(findMongod(t), 3, []string{"--setParameter", "enableTestCommands=1"}, newNetwork())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.remove)
	return set
}

// WithMinority marks a URI of a divisible set. While a primary is cut off, the clients of
// that URI reach it and no other member, and all other clients reach only the rest.
func WithMinority(uri string) string {
	return uri + "?compressors=" + minorityCompressor
}

// CutOffPrimary parts the primary from its peers, and has them elect another at once.
// It returns the old one, which takes itself for the primary until Heal.
func (r *ReplicaSet) CutOffPrimary(t testing.TB) *Server {
	t.Helper()
	// A primary resigns when it has heard from no majority for this long.
	r.setElectionTimeout(t, time.Hour)
	old := r.Primary(t)
	r.network.isolate(portOf(old.Addr))
	await(t, "the majority elects a primary", func() bool {
		return slices.ContainsFunc(r.Members, func(member *Server) bool {
			return member != old && member.run(bson.D{{Key: "replSetStepUp", Value: 1}}) == nil
		})
	})
	return old
}

// Heal undoes CutOffPrimary.
func (r *ReplicaSet) Heal(t testing.TB, old *Server) {
	t.Helper()
	r.network.isolate("")
	await(t, "the old primary resigns", func() bool { return !old.TakesWrites() })
	r.setElectionTimeout(t, electionTimeout)
}

func (r *ReplicaSet) setElectionTimeout(t testing.TB, timeout time.Duration) {
	t.Helper()
	reconfigure := func(ctx context.Context, client *mongo.Client) error {
		var current struct {
			Config struct {
				Version  int64  `bson:"version"`
				Settings bson.M `bson:"settings"`
				Rest     bson.M `bson:",inline"`
			} `bson:"config"`
		}
		admin := client.Database("admin")
		if err := admin.RunCommand(ctx, bson.M{"replSetGetConfig": 1}).Decode(&current); err != nil {
			return err
		}
		current.Config.Version++
		current.Config.Settings["electionTimeoutMillis"] = timeout.Milliseconds()
		return admin.RunCommand(ctx, bson.M{"replSetReconfig": current.Config}).Err()
	}
	await(t, "the set takes a new election timeout", func() bool {
		err := r.Primary(t).connect(reconfigure)
		if err != nil {
			t.Log("reconfigure the set:", err)
		}
		return err == nil
	})
}

// StepDown has the primary give up its office, whether or not a secondary has caught up.
func (r *ReplicaSet) StepDown(t testing.TB) {
	t.Helper()
	await(t, "the primary steps down", func() bool {
		return r.Primary(t).run(bson.D{
			{Key: "replSetStepDown", Value: 3}, {Key: "secondaryCatchUpPeriodSecs", Value: 0}, {Key: "force", Value: true},
		}) == nil
	})
}

// AwaitWhole waits until every member has a new write, so that none is down, behind or rolling back.
func (r *ReplicaSet) AwaitWhole(t testing.TB) {
	t.Helper()
	await(t, "every member follows the primary", func() bool {
		return r.Primary(t).run(bson.D{
			{Key: "appendOplogNote", Value: 1}, {Key: "data", Value: bson.M{"msg": "roll call"}},
			{Key: "writeConcern", Value: bson.M{"w": len(r.Members), "wtimeout": 1000}},
		}) == nil
	})
}

func (s *Server) run(command bson.D) error {
	return s.connect(func(ctx context.Context, client *mongo.Client) error {
		return client.Database("admin").RunCommand(ctx, command).Err()
	})
}

func await(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
