package mongotest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
)

const (
	setName         = "precept"
	electionTimeout = 1500 * time.Millisecond
)

// A ReplicaSet is servers that a test has to itself, to break as it likes.
type ReplicaSet struct {
	Members []*Server

	network *network // nil where the members talk directly
}

// StartReplicaSet starts a replica set for the length of the test, and waits for
// its primary. The flags go to each mongod. A failover takes about two seconds.
func StartReplicaSet(t testing.TB, members int, flags ...string) *ReplicaSet {
	t.Helper()
	set, err := startReplicaSet(findMongod(t), members, flags, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(set.remove)
	return set
}

// URI returns the address of an empty database, a new one at each call.
func (r *ReplicaSet) URI() string {
	addrs := make([]string, len(r.Members))
	for i, member := range r.Members {
		addrs[i] = member.advertised
	}
	return "mongodb://" + strings.Join(addrs, ",") + "/" + freshDatabase()
}

// Primary waits until a member takes writes, and returns it.
func (r *ReplicaSet) Primary(t testing.TB) *Server {
	t.Helper()
	primary, err := r.awaitPrimary()
	if err != nil {
		t.Fatal(err)
	}
	return primary
}

func startReplicaSet(binary string, members int, flags []string, through *network) (_ *ReplicaSet, err error) {
	set := &ReplicaSet{network: through}
	defer func() {
		if err != nil {
			set.remove()
		}
	}()
	for range members {
		server, err := startServer(binary, append([]string{"--replSet", setName, "--oplogSize", "256"}, flags...))
		if err != nil {
			return nil, err
		}
		set.Members = append(set.Members, server)
		server.advertised = server.Addr
		if through != nil {
			if server.advertised, err = through.front(server.Addr); err != nil {
				return nil, err
			}
		}
	}
	if err := set.initiate(); err != nil {
		return nil, fmt.Errorf("initiate the replica set: %w", err)
	}
	if _, err := set.awaitPrimary(); err != nil {
		return nil, err
	}
	return set, nil
}

func (r *ReplicaSet) initiate() error {
	var members bson.A
	for i, member := range r.Members {
		members = append(members, bson.M{"_id": i, "host": member.advertised})
	}
	config := bson.M{
		"_id":      setName,
		"members":  members,
		"settings": bson.M{"electionTimeoutMillis": electionTimeout.Milliseconds(), "heartbeatIntervalMillis": 250},
	}
	return r.Members[0].connect(func(ctx context.Context, client *mongo.Client) error {
		return client.Database("admin").RunCommand(ctx, bson.M{"replSetInitiate": config}).Err()
	})
}

func (r *ReplicaSet) awaitPrimary() (*Server, error) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(pollInterval) {
		for _, member := range r.Members {
			if member.TakesWrites() {
				return member, nil
			}
		}
	}
	return nil, fmt.Errorf("the replica set elected no primary within %v", patience)
}

// TakesWrites reports whether the server takes itself for the primary.
func (s *Server) TakesWrites() bool {
	select {
	case <-s.process.Exited():
		return false
	default:
	}
	var hello struct {
		Writable bool `bson:"isWritablePrimary"`
	}
	err := s.connect(func(ctx context.Context, client *mongo.Client) error {
		return client.Database("admin").RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello)
	})
	return err == nil && hello.Writable
}

func (r *ReplicaSet) remove() {
	for _, member := range r.Members {
		member.remove()
	}
	if r.network != nil {
		r.network.close()
	}
}
