package main

import (
	"errors"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/cli/client"
	"github.com/precept-gql/precept/internal/server/tlsfiles"
)

// remoteFlags say which server and metalake a command talks to.
type remoteFlags struct {
	url, token, metalake, caFile string
}

func (r *remoteFlags) add(flags *pflag.FlagSet) {
	r.addServerFlags(flags)
	flags.StringVar(&r.metalake, "metalake", "", "`name` of the metalake")
}

func (r *remoteFlags) addServerFlags(flags *pflag.FlagSet) {
	flags.StringVar(&r.url, "url", "http://127.0.0.1:8090", "base `URL` of the server")
	flags.StringVar(&r.token, "token", "", "bearer `token`; PRECEPT_TOKEN keeps it out of the process list")
	flags.StringVar(&r.caFile, "ca-file", "", "PEM `file` of the authorities to trust for an https URL, in place of the system's")
}

func (r *remoteFlags) client() (*client.Client, error) {
	if r.token != "" && r.metalake == "" {
		return nil, errors.New("name the metalake with --metalake or PRECEPT_METALAKE")
	}
	return r.server()
}

// server is for a command that is about no one metalake.
func (r *remoteFlags) server() (*client.Client, error) {
	if r.token == "" {
		return nil, errors.New("give a token with --token or PRECEPT_TOKEN; `precept token admin` prints one")
	}
	remote, err := client.New(r.url, r.token)
	if err != nil {
		return nil, err
	}
	if r.caFile == "" {
		return remote, nil
	}
	authorities, err := tlsfiles.Authorities(r.caFile)
	if err != nil {
		return nil, fmt.Errorf("reading --ca-file: %w", err)
	}
	return remote.Trusting(authorities)
}
