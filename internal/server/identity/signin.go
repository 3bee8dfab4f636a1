package identity

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
)

const (
	discoveryWait  = 300 * time.Millisecond // the most that a page waits, counted from the start of an attempt
	discoveryRetry = time.Second            // while no endpoints are known
)

// plainHost is what a Content-Security-Policy can name. Other text could end a directive or be a wildcard.
var plainHost = regexp.MustCompile(`^[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*(:[0-9]+)?$`)

// A Flow is what a browser needs for the authorization code flow. None of it is secret.
type Flow struct {
	Issuer     string `json:"issuer"`
	ClientID   string `json:"clientId"`
	Scope      string `json:"scope"`
	UseIDToken bool   `json:"useIdToken"` // as the bearer token, in place of the access token

	Parameters map[string]string `json:"parameters,omitempty"` // more for the request to sign in

	// These are empty until discovery succeeds.
	AuthorizationEndpoint string `json:"authorizationEndpoint,omitempty"`
	TokenEndpoint         string `json:"tokenEndpoint,omitempty"`
	TokenOrigin           string `json:"-"` // safe to put in a Content-Security-Policy
}

// A SignIn keeps a Flow up to date by discovery. It is safe for concurrent use and needs no closing.
type SignIn struct {
	client *http.Client
	log    *slog.Logger

	mu      sync.Mutex
	flow    Flow
	next    time.Time       // of an attempt, by the real clock
	attempt context.Context // nil between attempts; done once this one is not worth waiting for
}

// SignIn begins discovery in the background. It returns nil if there is no OIDC client.
func (v *Verifier) SignIn(log *slog.Logger) *SignIn {
	if v.issuer == nil || v.issuer.config.ClientID == "" {
		return nil
	}
	config := v.issuer.config
	scopes := strings.Fields(strings.Join(config.Scopes, " "))
	if len(scopes) == 0 {
		scopes = []string{"profile"}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	s := &SignIn{client: v.issuer.keys.client, log: log, flow: Flow{
		Issuer:     config.Issuer,
		ClientID:   config.ClientID,
		Scope:      strings.Join(scopes, " "),
		Parameters: config.Parameters,
		UseIDToken: config.ClientID == config.Audience,
	}}
	s.current()
	return s
}

// Flow returns the latest flow. It waits only while no endpoints are known, and then no longer than discoveryWait.
func (s *SignIn) Flow() Flow {
	flow, attempt := s.current()
	if flow.TokenEndpoint == "" && attempt != nil {
		<-attempt.Done()
		flow, _ = s.current()
	}
	return flow
}

// current starts an attempt if one is due, so no number of page loads floods the issuer.
func (s *SignIn) current() (Flow, context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attempt == nil && !time.Now().Before(s.next) {
		attempt, done := context.WithTimeout(context.Background(), discoveryWait)
		s.attempt = attempt
		go func(flow Flow) {
			defer done()
			s.keep(s.discover(flow))
		}(s.flow)
	}
	return s.flow, s.attempt
}

func (s *SignIn) keep(flow Flow, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pause := keysFresh
	if err == nil {
		s.flow = flow
	} else {
		s.log.Warn("the OIDC issuer's endpoints cannot be discovered", "issuer", s.flow.Issuer, "error", fmt.Sprintf("%.300s", err))
		pause = outageRetry
		if s.flow.TokenEndpoint == "" {
			pause = discoveryRetry
		}
	}
	s.attempt = nil
	s.next = time.Now().Add(pause)
}

func (s *SignIn) discover(flow Flow) (Flow, error) {
	ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
	defer cancel()
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, s.client), flow.Issuer)
	if err != nil {
		return Flow{}, err
	}
	flow.AuthorizationEndpoint = provider.Endpoint().AuthURL
	flow.TokenEndpoint = provider.Endpoint().TokenURL
	if _, err := originOf("authorization_endpoint", flow.AuthorizationEndpoint); err != nil {
		return Flow{}, err
	}
	flow.TokenOrigin, err = originOf("token_endpoint", flow.TokenEndpoint)
	return flow, err
}

func originOf(name, endpoint string) (string, error) {
	address, err := url.Parse(endpoint)
	if err != nil || !isProtected(address) || address.User != nil || !plainHost.MatchString(address.Host) {
		return "", fmt.Errorf("the %s is %.100q; it must be https, or http on loopback, with a host name or an IPv4 address",
			name, endpoint)
	}
	return address.Scheme + "://" + address.Host, nil
}
