package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/store"
	"github.com/precept-gql/precept/internal/store/bolt"
	"github.com/precept-gql/precept/internal/store/mongo"
)

const (
	defaultDataDir = "precept-data"
	lostLog        = "the access log's file was missing, so the log starts empty"
)

// dataFlags say where a server's key and data are.
type dataFlags struct {
	dir, keyFile, mongoURI string
}

func (d *dataFlags) addKeyFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.dir, "data-dir", defaultDataDir, "`folder` of the embedded store and the signing key")
	flags.StringVar(&d.keyFile, "token-key-file", "", "`file` of the signing key, which replicas share (default token.key in the data folder)")
}

func (d *dataFlags) addStoreFlags(flags *pflag.FlagSet) {
	d.addKeyFlags(flags)
	d.addMongoFlag(flags)
}

// addPlaceFlags is for a command that needs no key.
func (d *dataFlags) addPlaceFlags(flags *pflag.FlagSet) {
	flags.StringVar(&d.dir, "data-dir", defaultDataDir, "`folder` of the embedded store")
	d.addMongoFlag(flags)
}

func (d *dataFlags) addMongoFlag(flags *pflag.FlagSet) {
	flags.StringVar(&d.mongoURI, "mongodb-uri", "", "`URI` of a MongoDB replica set to use instead of the embedded store")
}

func (d *dataFlags) key() (identity.Key, error) {
	return identity.LoadKey(cmp.Or(d.keyFile, filepath.Join(d.dir, "token.key")))
}

func (d *dataFlags) open(ctx context.Context, log *slog.Logger) (store.Store, error) {
	if d.mongoURI != "" {
		return mongo.Open(ctx, d.mongoURI)
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return nil, err
	}
	opened, err := bolt.Open(d.file())
	if err != nil {
		return nil, err
	}
	if path, lost := opened.LostLog(); lost {
		log.WarnContext(ctx, lostLog, "file", path)
	}
	return opened, nil
}

func (d *dataFlags) file() string { return filepath.Join(d.dir, "precept.db") }

// only returns the store that one flag names, whatever the other says.
func (d *dataFlags) only(flag string) *dataFlags {
	if flag == "mongodb-uri" {
		return &dataFlags{mongoURI: d.mongoURI}
	}
	return &dataFlags{dir: d.dir}
}

// openExisting makes no store, so that a mistyped name cannot pass for an empty one.
func (d *dataFlags) openExisting(ctx context.Context, warnings io.Writer) (_ store.Store, location string, err error) {
	if d.mongoURI != "" {
		opened, err := mongo.OpenExisting(ctx, d.mongoURI)
		if err != nil {
			return nil, "", err
		}
		return opened, opened.Location(), nil
	}
	opened, err := bolt.OpenExisting(d.file())
	if errors.Is(err, bolt.ErrNoStore) {
		return nil, "", fmt.Errorf("%w; name the source with --data-dir, --mongodb-uri or --url", err)
	} else if err != nil {
		return nil, d.file(), err
	}
	if path, lost := opened.LostLog(); lost {
		_, _ = fmt.Fprintf(warnings, "Warning: %s: %s\n", path, lostLog)
	}
	return opened, d.file(), nil
}

func (d *dataFlags) openEmpty(ctx context.Context) (store.Restorer, error) {
	if d.mongoURI != "" {
		return mongo.Restore(ctx, d.mongoURI)
	}
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return nil, err
	}
	return bolt.Restore(ctx, d.file())
}
