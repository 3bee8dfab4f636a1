package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/client"
)

// remoteFlags say which server and metalake a command talks to.
type remoteFlags struct {
	url, token, metalake string
}

func (r *remoteFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&r.url, "url", "http://127.0.0.1:8090", "base `URL` of the server")
	flags.StringVar(&r.token, "token", "", "bearer `token`; PRECEPT_TOKEN keeps it out of the process list")
	flags.StringVar(&r.metalake, "metalake", "", "`name` of the metalake")
}

func (r *remoteFlags) client() (*client.Client, error) {
	switch {
	case r.token == "":
		return nil, errors.New("give a token with --token or PRECEPT_TOKEN; `precept token admin` prints one")
	case r.metalake == "":
		return nil, errors.New("name the metalake with --metalake or PRECEPT_METALAKE")
	}
	return client.New(r.url, r.token)
}
