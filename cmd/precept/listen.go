package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/spf13/pflag"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server"
	"github.com/precept-gql/precept/internal/server/tlsfiles"
	"github.com/precept-gql/precept/internal/version"
)

// listenFlags say where a server answers, and how its connections are secured.
type listenFlags struct {
	address                         string
	certFile, keyFile, clientCAFile string
	engineAddress, engineUser       string
}

func (f *listenFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "listen", "127.0.0.1:8090", "`address` to listen on")
	flags.StringVar(&f.certFile, "tls-cert-file", "", "serve HTTPS with the certificate chain in this PEM `file`; a renewal needs no restart")
	flags.StringVar(&f.keyFile, "tls-key-file", "", "PEM `file` with the key of --tls-cert-file")
	flags.StringVar(&f.clientCAFile, "tls-client-ca-file", "", "PEM `file` of the authorities whose client certificates name a caller on the engine routes")
	flags.StringVar(&f.engineAddress, "engine-listen", "", "loopback `address` that serves just the engine routes, in plain HTTP, as --engine-user")
	flags.StringVar(&f.engineUser, "engine-user", "", "`user` that every request to --engine-listen acts as")
}

func (f *listenFlags) check() error {
	switch {
	case f.certFile != "" && f.keyFile == "":
		return errors.New("--tls-cert-file needs --tls-key-file, the certificate's key")
	case f.keyFile != "" && f.certFile == "":
		return errors.New("--tls-key-file needs --tls-cert-file, the key's certificate")
	case f.clientCAFile != "" && f.certFile == "":
		return errors.New("--tls-client-ca-file needs --tls-cert-file and --tls-key-file, as a client can show a certificate only over TLS")
	case f.engineAddress != "" && f.engineUser == "":
		return errors.New("--engine-listen needs --engine-user, the user that its requests act as")
	case f.engineUser != "" && f.engineAddress == "":
		return errors.New("--engine-user needs --engine-listen, a loopback address such as 127.0.0.1:8091")
	case f.engineUser != "":
		if err := catalog.CheckName("user", f.engineUser); err != nil {
			return fmt.Errorf("--engine-user: %w", err)
		}
	}
	return nil
}

// open binds every address, or none.
func (f *listenFlags) open(log *slog.Logger) (listeners server.Listeners, err error) {
	if listeners.TLS, err = f.tlsConfig(log); err != nil {
		return server.Listeners{}, err
	}
	if listeners.Main, err = net.Listen("tcp", f.address); err != nil {
		return server.Listeners{}, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if f.engineAddress != "" {
		if listeners.Sidecar, err = server.ListenSidecar(f.engineAddress, f.engineUser); err != nil {
			listeners.Close()
			return server.Listeners{}, fmt.Errorf("%w; give --engine-listen a free loopback address, such as 127.0.0.1:8091", err)
		}
	}
	return listeners, nil
}

// tlsConfig returns nil for plain HTTP.
func (f *listenFlags) tlsConfig(log *slog.Logger) (*tls.Config, error) {
	if f.certFile == "" {
		return nil, nil
	}
	pair, err := tlsfiles.LoadPair(f.certFile, f.keyFile, log)
	if err != nil {
		return nil, fmt.Errorf("reading --tls-cert-file and --tls-key-file: %w", err)
	}
	// HTTP/1.1 alone: WebSockets need it, and streams then keep the deadlines that they have without TLS.
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: pair.Certificate, NextProtos: []string{"http/1.1"}}
	if f.clientCAFile != "" {
		if config.ClientCAs, err = tlsfiles.Authorities(f.clientCAFile); err != nil {
			return nil, fmt.Errorf("reading --tls-client-ca-file: %w", err)
		}
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
	return config, nil
}

func (f *listenFlags) announce(log *slog.Logger, listeners server.Listeners) {
	log.Info("listening", "address", listeners.Main.Addr().String(), "tls", listeners.TLS != nil, "clientCertificates", f.clientCAFile != "", "version", version.String())
	if listeners.Sidecar != nil {
		log.Info("listening for engines, without credentials", "address", listeners.Sidecar.Addr().String(), "user", f.engineUser)
	}
}
