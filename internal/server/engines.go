package server

import (
	"context"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"net/http"
	"slices"
	"time"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/compat/polaris"
	"github.com/precept-gql/precept/internal/server/compat/trino"
)

// mountEngines serves the routes under /engines, the only ones that take a caller without a token.
func (s *Server) mountEngines(routes *http.ServeMux, authenticate authenticator) {
	s.mount(routes, trino.Protocol(s.config.Trino), entrance{authenticate: authenticate, forEngines: true})
	s.mount(routes, polaris.Protocol(s.config.Polaris), entrance{authenticate: authenticate, forEngines: true})
}

var errNoEngineCredential = catalog.Errorf(catalog.Unauthenticated, "this route needs the header `Authorization: Bearer TOKEN`, "+
	"a TLS client certificate (see --tls-client-ca-file), or a call to the sidecar listener (see --engine-listen)")

// byTokenOrCertificate never falls back on the certificate when a token is refused.
func (s *Server) byTokenOrCertificate(ctx context.Context, r *http.Request) (*catalog.Caller, error) {
	switch {
	case r.Header.Get("Authorization") != "":
		return s.byToken(ctx, r)
	case r.TLS == nil || len(r.TLS.VerifiedChains) == 0:
		return nil, errNoEngineCredential
	case fromPage(r):
		// A browser shows its certificate for whichever page asks.
		return nil, catalog.Errorf(catalog.Unauthenticated,
			"a client certificate does not count on a request with an Origin header; send `Authorization: Bearer TOKEN`")
	}
	return certified(r.TLS.VerifiedChains, s.config.Now())
}

func fromPage(r *http.Request) bool { return len(r.Header.Values("Origin")) > 0 }

var commonName = asn1.ObjectIdentifier{2, 5, 4, 3}

// certified returns whom a handshake verified. It checks expiry again, as a connection can outlast any link of a chain.
func certified(chains [][]*x509.Certificate, now time.Time) (*catalog.Caller, error) {
	expired := func(link *x509.Certificate) bool { return now.After(link.NotAfter) }
	if !slices.ContainsFunc(chains, func(chain []*x509.Certificate) bool { return !slices.ContainsFunc(chain, expired) }) {
		return nil, catalog.Errorf(catalog.Unauthenticated,
			"the client certificate, or that of its authority, has expired; connect again with a new one")
	}
	subject := chains[0][0].Subject
	isOther := func(name pkix.AttributeTypeAndValue) bool { return !name.Type.Equal(commonName) }
	names := slices.DeleteFunc(slices.Clone(subject.Names), isOther)
	if len(names) != 1 {
		return nil, catalog.Errorf(catalog.Unauthenticated,
			"the client certificate has %d Common Names; get one with a single Common Name, the user's", len(names))
	}
	if err := catalog.CheckName("user", subject.CommonName); err != nil {
		return nil, catalog.Errorf(catalog.Unauthenticated, "the Common Name of the client certificate names no valid user: %v", err)
	}
	return &catalog.Caller{Identity: catalog.Identity{Name: subject.CommonName}}, nil
}
