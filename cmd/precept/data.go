package main

import (
	"cmp"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/store/location"
)

const defaultDataDir = "precept-data"

// dataFlags say where a server's key and data are.
type dataFlags struct {
	store   location.Location
	keyFile string
}

func (d *dataFlags) addKeyFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.store.Dir, "data-dir", defaultDataDir, "`folder` of the embedded store and the signing key")
	flags.StringVar(&d.keyFile, "token-key-file", "",
		"`file` of the signing key, which replicas share (default token.key in the data folder)")
}

func (d *dataFlags) addStoreFlags(flags *pflag.FlagSet) {
	d.addKeyFlags(flags)
	d.addMongoFlag(flags)
}

// addLocationFlags is for a command that needs no key.
func (d *dataFlags) addLocationFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.store.Dir, "data-dir", defaultDataDir, "`folder` of the embedded store")
	d.addMongoFlag(flags)
}

func (d *dataFlags) addMongoFlag(flags *pflag.FlagSet) {
	flags.StringVar(&d.store.MongoURI, "mongodb-uri", "", "`URI` of a MongoDB replica set to use instead of the embedded store")
}

func (d *dataFlags) key() (identity.Key, error) {
	return identity.LoadKey(cmp.Or(d.keyFile, filepath.Join(d.store.Dir, "token.key")))
}

// only returns the store that one flag names, whatever the other says.
func (d *dataFlags) only(flag string) location.Location {
	if flag == "mongodb-uri" {
		return location.Location{MongoURI: d.store.MongoURI}
	}
	return location.Location{Dir: d.store.Dir}
}
