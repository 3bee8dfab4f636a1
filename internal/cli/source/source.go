// Package source reads what a database, a catalog or a file says there is, for `precept sync` and `precept classify`.
// No error or warning of it holds a password or a value from a table.
package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"github.com/precept-gql/precept/internal/catalog"
)

// answerTimeout is how long a source may take to accept a connection, or to answer one request over HTTP.
const answerTimeout = 20 * time.Second

// A Source is a place that knows some catalogs.
type Source interface {
	// Read returns all that the source has, or an error. It never returns a part.
	Read(ctx context.Context) ([]*Catalog, error)
}

// Options say what to read of a source, and how.
type Options struct {
	Catalog string   // the name to register it under, in place of its own
	Schemas []string // patterns; none stands for all

	Stdin    io.Reader
	Encoding encoding.Encoding
	Iceberg  IcebergAccess
}

var (
	schemePattern  = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*):/`)
	keywordPattern = regexp.MustCompile(`(^|\s)(host|dbname|user|password|service)\s*=`)
)

// Open returns the source that a URL, a folder or a file names. It does not connect yet.
func Open(name string, options Options) (Source, error) {
	if err := catalog.CheckNames("schema pattern's", options.Schemas); err != nil {
		return nil, err
	}
	info, statErr := os.Stat(name)
	scheme := schemePattern.FindStringSubmatch(name)
	switch {
	case statErr == nil && info.IsDir():
		return dbtFolder{name, options}, nil
	case statErr == nil || name == "-":
		return inventoryFile{name, options}, nil
	case scheme != nil && len(scheme[1]) > 1:
		return openURL(strings.ToLower(scheme[1]), name, options)
	case keywordPattern.MatchString(name):
		return openPostgres(name, options)
	case strings.ContainsAny(name, "@=") || strings.Contains(name, "://"):
		// It is not repeated, as it may be another tool's way to name a database, with a password.
		return nil, errors.New("the source is no file or folder; if it is a database, start its URL with postgres:// or trino://")
	}
	return nil, statErr
}

func openURL(scheme, text string, options Options) (Source, error) {
	// A parser would take a part of such a password for the host or the path, and an error would show it.
	if misplacedAt.MatchString(text) {
		return nil, errBadURL
	}
	switch scheme {
	case "postgres", "postgresql":
		return openPostgres(text, options)
	case "trino", "trino+http", "trino+https":
		return openTrino(text, options)
	case "iceberg+http", "iceberg+https":
		return openIceberg(text, options)
	}
	return nil, fmt.Errorf("%s:// is not a kind of source; use postgres://, trino://, iceberg+https://, a dbt target folder or a file", scheme)
}

// misplacedAt matches an @ that follows another, or the end of the host, other than in the value of a parameter.
var misplacedAt = regexp.MustCompile(`^[^/]*//[^/?#@]*[/#@][^?]*@|^[^/]*//[^/?#@]*\?[^=]*@`)

var errBadURL = errors.New("the source's URL is not valid; check its options, and percent-encode any of : / ? # [ ] @ % in the user and password")

// ReadWithin reads a source, and gives up on one that hangs.
func ReadWithin(ctx context.Context, from Source, timeout time.Duration) ([]*Catalog, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	catalogs, err := from.Read(limited)
	if err != nil && limited.Err() != nil && ctx.Err() == nil {
		return nil, fmt.Errorf("the source did not answer within %s; if it is just large, raise --timeout (%w)", timeout, err)
	}
	return catalogs, err
}
