package identity

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"
)

func signInAt(t *testing.T, issuer http.HandlerFunc) *SignIn {
	t.Helper()
	server := httptest.NewServer(issuer)
	t.Cleanup(server.Close)
	key, err := LoadKey(filepath.Join(t.TempDir(), "token.key"))
	if err != nil {
		t.Fatal(err)
	}
	verifier, err := NewVerifier(Config{Key: key, OIDC: OIDCConfig{Issuer: server.URL, Audience: "api", ClientID: "console"}})
	if err != nil {
		t.Fatal(err)
	}
	return verifier.SignIn(slog.New(slog.DiscardHandler))
}

func publish(w http.ResponseWriter, r *http.Request, authorize, token string) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]string{"issuer": "http://" + r.Host, "authorization_endpoint": authorize, "token_endpoint": token})
}

// afterAttempt returns the flow once the attempt at discovery that is under way has ended.
func afterAttempt(s *SignIn) Flow {
	for ; ; time.Sleep(time.Millisecond) {
		s.mu.Lock()
		flow, ended := s.flow, s.attempt == nil
		s.mu.Unlock()
		if ended {
			return flow
		}
	}
}

func TestOnlyProtectedEndpointsThatAPolicyCanNameAreOffered(t *testing.T) {
	const good = "https://login.example.com/a"
	for _, c := range []struct{ authorize, token, origin string }{
		{good, "https://tokens.example.com:8443/t?p=1;x", "https://tokens.example.com:8443"},
		{good, "http://tokens.example.com/t", ""},
		{good, "https://*.example.com/t", ""},
		{good, "https://example.com;sandbox/t", ""},
		{good, "https://user@example.com/t", ""},
		{good, "", ""},
		{"javascript:alert(1)", good, ""},
		{"http://login.example.com/a", good, ""},
	} {
		flow := afterAttempt(signInAt(t, func(w http.ResponseWriter, r *http.Request) { publish(w, r, c.authorize, c.token) }))
		if flow.TokenOrigin != c.origin || (flow.AuthorizationEndpoint+flow.TokenEndpoint == "") != (c.origin == "") {
			t.Errorf("for %q and %q, got %+v; want the origin %q", c.authorize, c.token, flow, c.origin)
		}
	}
}

func TestPagesNeitherWaitForNorFloodAnIssuerThatHangs(t *testing.T) {
	var requests atomic.Int64
	release := make(chan struct{})
	signIn := signInAt(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-release
		publish(w, r, "https://example.com/a", "https://example.com/t")
	})
	for range 50 {
		if flow := signIn.Flow(); flow.TokenEndpoint != "" || flow.Scope != "openid profile" {
			t.Errorf("got %+v before the issuer answered", flow)
		}
	}
	close(release)
	afterAttempt(signIn)
	if flow := signIn.Flow(); flow.TokenOrigin != "https://example.com" || requests.Load() != 1 {
		t.Errorf("got %+v after %d requests; want the answer to the first", flow, requests.Load())
	}
}
