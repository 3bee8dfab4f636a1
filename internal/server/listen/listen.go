// Package listen binds a server's addresses, and sets up TLS on them.
package listen

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server"
	"github.com/precept-gql/precept/internal/server/tlsfiles"
	"github.com/precept-gql/precept/internal/version"
)

// A Config says where a server answers, and how its connections are secured. Each field is a
// flag of `precept serve`, and errors name it as that.
type Config struct {
	Address                   string
	CertFile, KeyFile         string // empty for plain HTTP
	ClientCAFile              string
	EngineAddress, EngineUser string // empty for no listener without credentials
}

// Check refuses a setting that lacks another which it needs.
func (c Config) Check() error {
	switch {
	case c.CertFile != "" && c.KeyFile == "":
		return errors.New("--tls-cert-file needs --tls-key-file, the certificate's key")
	case c.KeyFile != "" && c.CertFile == "":
		return errors.New("--tls-key-file needs --tls-cert-file, the key's certificate")
	case c.ClientCAFile != "" && c.CertFile == "":
		return errors.New("--tls-client-ca-file needs --tls-cert-file and --tls-key-file, as a client can show a certificate only over TLS")
	case c.EngineAddress != "" && c.EngineUser == "":
		return errors.New("--engine-listen needs --engine-user, the user that its requests act as")
	case c.EngineUser != "" && c.EngineAddress == "":
		return errors.New("--engine-user needs --engine-listen, a loopback address such as 127.0.0.1:8091")
	case c.EngineUser != "":
		if err := catalog.CheckName("user", c.EngineUser); err != nil {
			return fmt.Errorf("--engine-user: %w", err)
		}
	}
	return nil
}

// Open binds every address, or none.
func (c Config) Open(log *slog.Logger) (server.Listeners, error) {
	tlsConfig, err := c.tlsConfig(log)
	if err != nil {
		return server.Listeners{}, err
	}
	main, err := net.Listen("tcp", c.Address)
	if err != nil {
		return server.Listeners{}, fmt.Errorf("%w; choose another address with --listen", err)
	}
	listeners := server.Listeners{Main: main, TLS: tlsConfig}
	if c.EngineAddress == "" {
		return listeners, nil
	}
	listeners.Sidecar, err = server.ListenSidecar(c.EngineAddress, c.EngineUser)
	if err != nil {
		listeners.Close()
		return server.Listeners{}, fmt.Errorf("%w; give --engine-listen a free loopback address, such as 127.0.0.1:8091", err)
	}
	return listeners, nil
}

// tlsConfig returns nil for plain HTTP.
func (c Config) tlsConfig(log *slog.Logger) (*tls.Config, error) {
	if c.CertFile == "" {
		return nil, nil
	}
	pair, err := tlsfiles.LoadPair(c.CertFile, c.KeyFile, log)
	if err != nil {
		return nil, fmt.Errorf("reading --tls-cert-file and --tls-key-file: %w", err)
	}
	// HTTP/1.1 alone: WebSockets need it, and streams then keep the deadlines that they have without TLS.
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: pair.Certificate, NextProtos: []string{"http/1.1"}}
	if c.ClientCAFile != "" {
		config.ClientCAs, err = tlsfiles.Authorities(c.ClientCAFile)
		if err != nil {
			return nil, fmt.Errorf("reading --tls-client-ca-file: %w", err)
		}
		config.ClientAuth = tls.VerifyClientCertIfGiven
	}
	return config, nil
}

// Announce logs where the server listens.
func (c Config) Announce(log *slog.Logger, listeners server.Listeners) {
	log.Info("listening", "address", listeners.Main.Addr().String(), "tls", listeners.TLS != nil,
		"clientCertificates", c.ClientCAFile != "", "version", version.String())
	if listeners.Sidecar != nil {
		log.Info("listening for engines, without credentials", "address", listeners.Sidecar.Addr().String(), "user", c.EngineUser)
	}
}

// LocalURL returns the base URL by which this machine reaches the server.
func LocalURL(listeners server.Listeners) string {
	address := listeners.Main.Addr()
	scheme := "http"
	if listeners.TLS != nil {
		scheme = "https"
	}
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		return fmt.Sprintf("%s://127.0.0.1:%d", scheme, tcp.Port)
	}
	return scheme + "://" + address.String()
}
