package mongotest

import (
	"context"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

func TestMain(m *testing.M) {
	defer Stop()
	m.Run()
}

func TestDatabaseIsDroppedDespiteTheTransactionOfAKilledServer(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	uri := URI(t)
	name := uri[strings.LastIndexByte(uri, '/')+1:]
	client, err := mongo.Connect(options.Client().ApplyURI(uri).SetAppName("precept/" + name))
	must(err)
	defer func() { must(client.Disconnect(context.Background())) }()
	must(client.Database(name).CreateCollection(t.Context(), "rows"))
	session, err := client.StartSession()
	must(err)
	must(session.StartTransaction())
	_, err = client.Database(name).Collection("rows").InsertOne(mongo.NewSessionContext(t.Context(), session), bson.M{})
	must(err)

	// MongoDB would end the transaction by itself after a minute.
	ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
	defer cancel()
	must(drop(ctx, client, name))
	left, err := client.Database(name).ListCollectionNames(t.Context(), bson.M{})
	if err != nil || len(left) > 0 {
		t.Errorf("the collections %v are left (%v)", left, err)
	}
}
