package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"
)

const (
	defaultDatabase = "precept"

	// connectTimeout also sets how soon the driver gives up on a silent primary.
	connectTimeout = 5 * time.Second

	// heartbeatInterval must be well under commandTimeout. The driver can miss a primary that it
	// finds just as a command begins to wait for one, and the command then waits for the next heartbeat.
	heartbeatInterval = 2 * time.Second

	// minWireVersion is MongoDB 5.0, the first with snapshot reads outside a transaction.
	minWireVersion = 13
)

// A target is where to connect, and how.
type target struct {
	database string
	options  *options.ClientOptions
}

func parseTarget(uri string, extra []*options.ClientOptions) (target, error) {
	parsed, err := connstring.ParseAndValidate(uri)
	if err != nil {
		return target{}, badURI(err)
	}
	given := options.Client().SetConnectTimeout(connectTimeout).SetHeartbeatInterval(heartbeatInterval).ApplyURI(uri)
	if err := given.Validate(); err != nil {
		return target{}, badURI(err)
	}

	database := cmp.Or(parsed.Database, defaultDatabase)
	journal := true
	merged := options.MergeClientOptions(append([]*options.ClientOptions{given}, extra...)...).
		SetAppName("precept/" + database).
		SetReadPreference(readpref.Primary()).
		SetReadConcern(readconcern.Majority()).
		SetWriteConcern(&writeconcern.WriteConcern{W: writeconcern.WCMajority, Journal: &journal}).
		SetRetryReads(true)
	return target{database: database, options: merged}, nil
}

// badURI leaves out the parser's own words, which can quote a part of the password.
func badURI(err error) error {
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return unavailable(fmt.Errorf("look up the host of the MongoDB URI: %w", lookup))
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("read a file that the MongoDB URI names: %w", file)
	}
	return errors.New("the MongoDB URI is not valid; write it as mongodb://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, " +
		"check its options, and percent-encode any of : / ? # [ ] @ % in the user and password")
}

// A refusal is a reason not to use a server that did answer.
type refusal string

func (r refusal) Error() string { return string(r) }

// explain turns a failure to open the store into advice.
func (t target) explain(err error) error {
	where := "MongoDB at " + strings.Join(t.options.Hosts, ",")
	if _, refused := errors.AsType[refusal](err); refused {
		return fmt.Errorf("%s %w", where, err)
	}
	switch {
	case hasCode(err, codeAuthenticationFailed):
		return fmt.Errorf(
			"%s refused the user name or password; check them, and add authSource=admin to the URI if the user is defined there",
			where)
	case hasCode(err, codeUnauthorized):
		return fmt.Errorf("%s denied access to database %q; put in the URI a user that has the readWrite role on it", where, t.database)
	case isTransient(err):
		return unavailable(fmt.Errorf("found no primary of %s; check that it is running and that rs.initiate() was run, "+
			"and add directConnection=true to the URI if its own host name does not resolve from here: %w", where, err))
	}
	return fmt.Errorf("open database %q of %s: %w", t.database, where, err)
}

func checkDeployment(ctx context.Context, db *mongo.Database) error {
	var hello struct {
		SetName        string `bson:"setName"`
		Msg            string `bson:"msg"`
		MaxWireVersion int    `bson:"maxWireVersion"`
	}
	if err := db.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return err
	}
	router := hello.Msg == "isdbgrid"
	if hello.SetName == "" && !router {
		return refusal("is not a replica set, which transactions need; one server is enough: " +
			"(1) restart mongod with --replSet rs0, (2) run rs.initiate() once in mongosh")
	}
	if hello.MaxWireVersion < minWireVersion {
		return refusal("is older than version 5.0; upgrade it")
	}
	return nil
}
