package mongo

import (
	"context"
	"encoding/json"
	"errors"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/precept-gql/precept/internal/store"
)

// A headDocument is what a head says. Format 1 stores it as it is, and format 2 in a sealedHead.
type headDocument struct {
	Name     string `bson:"_id" json:"-"`
	ID       string `bson:"id" json:"id"`
	Revision int64  `bson:"revision" json:"revision"`
	Stamp    string `bson:"stamp" json:"stamp"`
	Untidy   bool   `bson:"untidy" json:"untidy"`

	// Commits also counts housekeeping, so equal documents mean equal rows.
	Commits int64 `bson:"commits" json:"commits"`

	leaseTerms `bson:"-"` // only the doorkeeper has them
}

func (d headDocument) head() store.Head {
	return store.Head{Name: d.Name, ID: d.ID, Revision: d.Revision, Stamp: d.Stamp, Untidy: d.Untidy}
}

// A sealedHead is a head with its checksum. Every read and write begins with a head, so
// the Format in it stops a running server as soon as a later version has raised it.
//
// A server of format 1 does not look at that field, and three others stop it instead.
// It cannot read a Revision that is text, nor add to a Lock that is. It leaves out the
// Name of a new head, which the unique index refuses, as the doorkeeper has none either.
type sealedHead struct {
	ID       string `bson:"_id"`
	Name     string `bson:"name,omitempty"`
	Format   int    `bson:"format"`
	Value    string `bson:"v"`
	Sum      int64  `bson:"sum"`
	Revision string `bson:"revision"`
	Lock     string `bson:"lock"`
}

// doorkeeper is the name of a head that belongs to no metalake. It is read by
// whatever is not about one metalake, such as Ping.
const doorkeeper = ""

// notDoorkeeper matches every document but that head.
var notDoorkeeper = bson.M{"_id": bson.M{"$ne": doorkeeper}}

func sealHead(head headDocument) (sealedHead, error) {
	const notForFormat1 = "upgrade Precept"
	value, err := json.Marshal(head)
	if err != nil {
		return sealedHead{}, err
	}
	return sealedHead{
		ID:       head.Name,
		Name:     head.Name,
		Format:   store.Format,
		Value:    string(value),
		Sum:      checksum("", head.Name, value),
		Revision: notForFormat1,
		Lock:     notForFormat1,
	}, nil
}

// openHead checks a stored head, and returns what it says.
func (s *Store) openHead(document bson.Raw) (headDocument, error) {
	name, _ := document.Lookup("_id").StringValueOK()
	format, hasFormat := document.Lookup("format").AsInt64OK()
	if format > store.Format {
		return headDocument{}, store.NewerFormat(int(format))
	}
	if s.upgrading || (hasFormat && s.format < store.Format) {
		return headDocument{}, store.ErrUpgrading
	}

	head := headDocument{Name: name}
	if s.format < store.Format {
		err := bson.Unmarshal(document, &head)
		return head, err
	}
	value, whole := unseal("", name, document)
	if !whole || json.Unmarshal(value, &head) != nil {
		return headDocument{}, &store.Damage{What: store.DamagedHead, Key: name}
	}
	return head, nil
}

type findOption = options.Lister[options.FindOneOptions]

// findHead returns a head without an ID if there is none of that name.
func (s *Store) findHead(ctx context.Context, metalakes *mongo.Collection, name string, opts ...findOption) (headDocument, error) {
	document, err := metalakes.FindOne(ctx, byID(name), opts...).Raw()
	if errors.Is(err, mongo.ErrNoDocuments) {
		return headDocument{}, nil
	}
	if err != nil {
		return headDocument{}, err
	}
	return s.openHead(document)
}
