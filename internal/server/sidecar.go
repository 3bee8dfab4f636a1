package server

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
)

// A Sidecar is a loopback listener on which the engine routes answer as one user, without a credential.
type Sidecar struct {
	listener net.Listener
	user     string
}

// ListenSidecar binds a loopback address, and refuses any other.
func ListenSidecar(address, user string) (*Sidecar, error) {
	// A name is resolved once, so the address that is checked is the one that is bound.
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%q is not a loopback address, and whoever reaches it would act as %q", address, user)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, err
	}
	return &Sidecar{listener: listener, user: user}, nil
}

// Addr returns the address that is bound.
func (s *Sidecar) Addr() net.Addr { return s.listener.Addr() }

func (s *Server) sidecarHandler(sidecar *Sidecar) http.Handler {
	routes := http.NewServeMux()
	s.mountEngines(routes, sidecar.authenticate)
	return routes
}

// authenticate keeps out the pages in a browser on this machine. A page's POST carries an Origin,
// and one whose own name was pointed at loopback still sends that name as the Host.
func (s *Sidecar) authenticate(_ context.Context, r *http.Request) (*catalog.Caller, error) {
	if fromPage(r) {
		return nil, catalog.Errorf(catalog.Forbidden, "the sidecar listener is not for web pages; send no Origin header")
	}
	host := (&url.URL{Host: r.Host}).Hostname()
	if !strings.EqualFold(host, "localhost") && !net.ParseIP(host).IsLoopback() {
		return nil, catalog.Errorf(catalog.Forbidden,
			"the sidecar listener does not answer for the Host %.100q; call it as localhost or by its loopback address", r.Host)
	}
	return &catalog.Caller{Identity: catalog.Identity{Name: s.user}}, nil
}
