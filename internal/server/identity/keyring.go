package identity

import (
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"golang.org/x/sync/singleflight"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	keysFresh      = 5 * time.Minute  // then they are fetched again
	keysUsable     = time.Hour        // while the issuer is down
	outageRetry    = 30 * time.Second // between fetches that usable keys can do without
	fetchSpacing   = 250 * time.Millisecond
	fetchTimeout   = 5 * time.Second
	maxAnswerBytes = 1 << 20
)

// A keyring holds an issuer's public keys. It stands in for oidc.RemoteKeySet, which goes on
// trusting a key that the issuer has withdrawn, and fetches anew for every forged token.
type keyring struct {
	issuer  string
	now     func() time.Time
	client  *http.Client
	current atomic.Pointer[keySet]

	flight    singleflight.Group
	lastFetch time.Time // by the real clock; only the call in flight uses it
}

// A keySet is immutable.
type keySet struct {
	keys        []jose.JSONWebKey
	freshUntil  time.Time
	usableUntil time.Time
}

func newKeyring(issuer string, now func() time.Time) *keyring {
	k := &keyring{issuer: issuer, now: now, client: &http.Client{Transport: protectedTransport{}}}
	k.current.Store(&keySet{})
	return k
}

// signerOf returns the issuer's key that made the signature.
func (k *keyring) signerOf(ctx context.Context, signed *jose.JSONWebSignature) (crypto.PublicKey, error) {
	set := k.current.Load()
	now := k.now()
	if now.Before(set.freshUntil) && now.Before(set.usableUntil) {
		key := set.signerOf(signed)
		if key != nil {
			return key, nil
		}
	}
	err := k.refresh(ctx)
	set = k.current.Load()
	id := signed.Signatures[0].Header.KeyID
	if err == nil || k.now().Before(set.usableUntil) {
		key := set.signerOf(signed)
		if key != nil {
			return key, nil
		}
		if err == nil || id != "" && slices.ContainsFunc(set.keys, func(key jose.JSONWebKey) bool { return key.KeyID == id }) {
			return nil, refuse("has a signature that no key of the issuer %q made; get a new one", k.issuer)
		}
	}
	return nil, fmt.Errorf("%w (%.300s)", catalog.Errorf(catalog.Unavailable,
		"the token cannot be checked, as the keys of the issuer %q cannot be fetched; try again shortly", k.issuer), err.Error())
}

func (s *keySet) signerOf(signed *jose.JSONWebSignature) crypto.PublicKey {
	id := signed.Signatures[0].Header.KeyID
	for _, key := range s.keys {
		if id != "" && id != key.KeyID {
			continue
		}
		if _, err := signed.Verify(key.Key); err == nil {
			return key.Key
		}
	}
	return nil
}

// refresh shares one fetch among its callers. One that comes too soon waits rather than
// fails, so forged tokens can neither flood the issuer nor shut out a new key.
func (k *keyring) refresh(ctx context.Context) error {
	done := k.flight.DoChan("", func() (any, error) {
		time.Sleep(fetchSpacing - time.Since(k.lastFetch))
		k.lastFetch = time.Now()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), fetchTimeout)
		defer cancel()

		keys, err := k.fetch(ctx)
		old := k.current.Load()
		now := k.now()
		if err == nil {
			k.current.Store(&keySet{keys, now.Add(keysFresh), now.Add(keysUsable)})
		} else {
			k.current.Store(&keySet{old.keys, now.Add(outageRetry), old.usableUntil})
		}
		return nil, err
	})
	select {
	case result := <-done:
		return result.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fetch runs discovery each time, as the address of the keys may move.
func (k *keyring) fetch(ctx context.Context) ([]jose.JSONWebKey, error) {
	provider, err := oidc.NewProvider(oidc.ClientContext(ctx, k.client), k.issuer)
	if err != nil {
		return nil, fmt.Errorf("discovery: %w", err)
	}
	var discovered oidc.ProviderConfig
	if err := provider.Claims(&discovered); err != nil {
		return nil, fmt.Errorf("discovery: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, discovered.JWKSURL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Cache-Control", "no-cache")
	response, err := k.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered HTTP %d", discovered.JWKSURL, response.StatusCode)
	}
	var published struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(response.Body).Decode(&published); err != nil {
		return nil, fmt.Errorf("%s is not a key set: %w", discovered.JWKSURL, err)
	}
	if published.Keys == nil {
		return nil, fmt.Errorf("%s is not a key set", discovered.JWKSURL)
	}
	var keys []jose.JSONWebKey
	for _, text := range published.Keys {
		// One key of an unknown kind must not spoil the others (RFC 7517, section 5).
		var key jose.JSONWebKey
		if key.UnmarshalJSON(text) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

// protectedTransport holds redirects and the address of the keys to the rule for the issuer itself.
type protectedTransport struct{}

func (protectedTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if !isProtected(request.URL) {
		return nil, errors.New("keys are fetched only over https, or from a loopback address")
	}
	request = request.Clone(request.Context())
	request.Close = true // fetches are minutes apart, and a Verifier has nothing to close
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerBytes)
	}
	return response, err
}

// isProtected reports whether nobody on the network can alter what address answers.
func isProtected(address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return address.Scheme == "https" || address.Scheme == "http" && (ip.IsLoopback() || address.Hostname() == "localhost")
}
