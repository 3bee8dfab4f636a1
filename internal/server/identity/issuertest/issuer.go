// Package issuertest runs an OpenID Connect issuer on a loopback address, for tests.
package issuertest

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

// Audience is the audience of an Issuer's tokens, unless their claims say otherwise.
const Audience = "precept-test"

// Claims are the members of a token.
type Claims map[string]any

// An Issuer serves discovery, keys and the authorization code flow, and signs tokens with RS256. It is safe for concurrent use.
type Issuer struct {
	URL string

	t        testing.TB
	down     atomic.Bool
	requests atomic.Int64

	mu     sync.Mutex
	key    jose.JSONWebKey
	client Client
	grants map[string]grant // by code
}

// Start runs an issuer until the test ends.
func Start(t testing.TB) *Issuer {
	t.Helper()
	issuer := &Issuer{t: t, grants: map[string]grant{}}
	issuer.Rotate()
	server := httptest.NewUnstartedServer(http.HandlerFunc(issuer.serve))
	issuer.URL = "http://" + server.Listener.Addr().String()
	server.Start()
	t.Cleanup(server.Close)
	return issuer
}

// Token signs claims. It fills in iss, aud and an exp an hour from now; a nil value leaves a claim out.
func (i *Issuer) Token(claims Claims) string {
	i.t.Helper()
	all := map[string]any{"iss": i.URL, "aud": Audience, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.RS256, Key: i.signingKey()}, nil)
	if err != nil {
		i.t.Fatal(err)
	}
	token, err := jwt.Signed(signer).Claims(all).Serialize()
	if err != nil {
		i.t.Fatal(err)
	}
	return token
}

// Rotate withdraws the signing key and publishes a new one.
func (i *Issuer) Rotate() {
	i.t.Helper()
	private, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		i.t.Fatal(err)
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.key = jose.JSONWebKey{Key: private, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}
}

// PublicKey returns the key that the issuer publishes.
func (i *Issuer) PublicKey() jose.JSONWebKey {
	key := i.signingKey()
	return key.Public()
}

// SetDown makes the issuer drop every connection, or answer again.
func (i *Issuer) SetDown(down bool) { i.down.Store(down) }

// Requests returns how many requests have arrived, answered or not.
func (i *Issuer) Requests() int { return int(i.requests.Load()) }

func (i *Issuer) signingKey() jose.JSONWebKey {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.key
}

func (i *Issuer) serve(w http.ResponseWriter, r *http.Request) {
	i.requests.Add(1)
	if i.down.Load() {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", "application/json")
	// A failed write means that the client has gone, which is for the test to judge.
	switch r.URL.Path {
	case "/.well-known/openid-configuration":
		_ = json.NewEncoder(w).Encode(map[string]string{
			"issuer": i.URL, "jwks_uri": i.URL + "/keys", "authorization_endpoint": i.URL + "/authorize", "token_endpoint": i.URL + "/token",
		})
	case "/authorize":
		i.authorize(w, r)
	case "/token":
		i.redeem(w, r)
	case "/keys":
		_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.PublicKey()}})
	default:
		http.NotFound(w, r)
	}
}
