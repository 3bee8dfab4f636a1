package main

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/cli/source"
	"github.com/precept-gql/precept/internal/formats/textfile"
)

// sourceFlags say what to read of a source.
type sourceFlags struct {
	options      source.Options
	encodingName string
	timeout      time.Duration
}

func (s *sourceFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&s.options.Catalog, "catalog", "", "`name` of the catalog in Precept (default the source's own)")
	flags.StringArrayVar(&s.options.Schemas, "schema", nil, "`pattern` of the schemas to read, with * and ?; can be repeated (default all)")
	flags.DurationVar(&s.timeout, "timeout", 5*time.Minute, "how long the source may take to list what it has")
	addEncodingFlag(flags, &s.encodingName)
}

func (s *sourceFlags) addIceberg(flags *pflag.FlagSet) {
	access := &s.options.Iceberg
	flags.StringVar(&access.Token, "iceberg-token", "", "bearer `token` for a REST catalog; PRECEPT_ICEBERG_TOKEN keeps it out of the process list")
	flags.StringVar(&access.Credential, "iceberg-credential", "", "OAuth `CLIENT_ID:SECRET` for a REST catalog; or PRECEPT_ICEBERG_CREDENTIAL")
	flags.StringVar(&access.Scope, "iceberg-scope", "", "OAuth `scope` to ask for (default catalog)")
	flags.StringVar(&access.TokenURL, "iceberg-token-url", "", "`URL` that gives OAuth tokens (default the catalog's own)")
}

func (s *sourceFlags) open(command *cobra.Command, name string) (source.Source, error) {
	var err error
	s.options.Encoding, err = textfile.Encoding(s.encodingName)
	if err != nil {
		return nil, err
	}
	s.options.Stdin = command.InOrStdin()
	return source.Open(name, s.options)
}
