package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/identity"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
)

// dataFlags say where a server's key and data are.
type dataFlags struct {
	dir, keyFile, mongoURI string
}

func (d *dataFlags) addKeyFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.dir, "data-dir", "precept-data", "`folder` of the embedded store and the signing key")
	flags.StringVar(&d.keyFile, "token-key-file", "", "`file` of the signing key, which replicas share (default token.key in the data folder)")
}

func (d *dataFlags) addStoreFlags(flags *pflag.FlagSet) {
	d.addKeyFlags(flags)
	flags.StringVar(&d.mongoURI, "mongodb-uri", "", "`URI` of a MongoDB replica set to use instead of the embedded store")
}

func (d *dataFlags) key() (identity.Key, error) {
	return identity.LoadKey(cmp.Or(d.keyFile, filepath.Join(d.dir, "token.key")))
}

func (d *dataFlags) open(ctx context.Context) (store.Store, error) {
	if d.mongoURI != "" {
		return mongo.Open(ctx, d.mongoURI)
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return nil, err
	}
	return bolt.Open(filepath.Join(d.dir, "precept.db"))
}
