package main

import (
	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/server/listen"
)

func addListenFlags(flags *pflag.FlagSet, config *listen.Config) {
	flags.StringVar(&config.Address, "listen", "127.0.0.1:8090", "`address` to listen on")
	flags.StringVar(&config.CertFile, "tls-cert-file", "",
		"serve HTTPS with the certificate chain in this PEM `file`; a renewal needs no restart")
	flags.StringVar(&config.KeyFile, "tls-key-file", "", "PEM `file` with the key of --tls-cert-file")
	flags.StringVar(&config.ClientCAFile, "tls-client-ca-file", "",
		"PEM `file` of the authorities whose client certificates name a caller on the engine routes")
	flags.StringVar(&config.EngineAddress, "engine-listen", "",
		"loopback `address` that serves just the engine routes, in plain HTTP, as --engine-user")
	flags.StringVar(&config.EngineUser, "engine-user", "", "`user` that every request to --engine-listen acts as")
}
