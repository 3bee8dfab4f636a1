package identity

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/google/go-cmp/cmp"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/identity/issuertest"
)

type claims = issuertest.Claims

func trusting(t *testing.T, issuer string, config OIDCConfig) (*Verifier, *clock) {
	config.Issuer, config.Audience = issuer, issuertest.Audience
	clock := newClock()
	return must(NewVerifier(Config{Key: newKey(t), OIDC: config, Now: clock.now})), clock
}

func goodClaims(issuer string) claims {
	return claims{"iss": issuer, "aud": issuertest.Audience, "sub": "u", "exp": time.Now().Add(time.Hour).Unix()}
}

func TestClaimsBecomeAnIdentity(t *testing.T) {
	issuer := issuertest.Start(t)
	inGroups := func(groups ...string) catalog.Identity { return catalog.Identity{Name: "u", Groups: groups} }
	for name, c := range map[string]struct {
		config OIDCConfig
		claims claims
		want   catalog.Identity
	}{
		"list":           {OIDCConfig{}, claims{"groups": []string{"a", "b"}}, inGroups("a", "b")},
		"string":         {OIDCConfig{}, claims{"groups": "a, b"}, inGroups("a, b")},
		"absent":         {OIDCConfig{}, claims{"aud": []string{"other", issuertest.Audience}}, inGroups()},
		"null":           {OIDCConfig{}, claims{"groups": json.RawMessage("null")}, inGroups()},
		"path":           {OIDCConfig{GroupsClaim: "realm_access.roles"}, claims{"realm_access": claims{"roles": []string{"a"}}}, inGroups("a")},
		"key with dots":  {OIDCConfig{GroupsClaim: "https://app.example/groups"}, claims{"https://app.example/groups": "a"}, inGroups("a")},
		"dots in a path": {OIDCConfig{GroupsClaim: "access.my.app.roles"}, claims{"access": claims{"my.app": claims{"roles": "a"}}}, inGroups("a")},
		"key over path":  {OIDCConfig{GroupsClaim: "x.y"}, claims{"x.y": "a", "x": claims{"y": "b"}}, inGroups("a")},
		"email":          {OIDCConfig{UserClaim: "email"}, claims{"email": "u@example.com", "email_verified": true}, catalog.Identity{Name: "u@example.com"}},
		"attributes": {
			OIDCConfig{AttributeClaims: []string{"region", "org.id", "staff", "none", "absent"}},
			claims{"region": []string{"DE", "FR"}, "org": claims{"id": int64(9007199254740993)}, "staff": true, "none": []string{}, "unasked": "x"},
			catalog.Identity{Name: "u", Attributes: catalog.Attributes{"region": {"DE", "FR"}, "org.id": {"9007199254740993"}, "staff": {"true"}, "none": {}}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			v, _ := trusting(t, issuer.URL, c.config)
			c.claims["sub"] = "u"
			if diff := cmp.Diff(c.want, wantAccepted(t, v, issuer.Token(c.claims)).Identity); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadIssuedTokensAreRefusedWithTheirCause(t *testing.T) {
	issuer := issuertest.Start(t)
	elsewhere := func(claim string) claims {
		return claims{"sub": "u", "_claim_names": claims{claim: "s"}, "_claim_sources": claims{"s": claims{"endpoint": issuer.URL}}}
	}
	nested := OIDCConfig{GroupsClaim: "realm.roles"}
	for name, c := range map[string]struct {
		config OIDCConfig
		claims claims
		cause  string
	}{
		"another issuer":   {OIDCConfig{}, claims{"sub": "u", "iss": ownName}, "this server trusts"},
		"another audience": {OIDCConfig{}, claims{"sub": "u", "aud": "billing"}, "not for the audience"},
		"no audience":      {OIDCConfig{}, claims{"sub": "u", "aud": nil}, "not for the audience"},
		"groups required":  {OIDCConfig{RequireGroups: true}, claims{"sub": "u"}, `no claim "groups"`},
		"another client":   {OIDCConfig{AudienceClaim: "client_id"}, claims{"sub": "u", "aud": nil, "client_id": "billing"}, "not for the audience"},
		"our client, for another audience": {
			OIDCConfig{AudienceClaim: "client_id"}, claims{"sub": "u", "aud": "billing", "client_id": issuertest.Audience}, "not for the audience",
		},
		"expired":            {OIDCConfig{}, claims{"sub": "u", "exp": 1}, "expired at 1970"},
		"no expiry":          {OIDCConfig{}, claims{"sub": "u", "exp": nil}, "no expiry"},
		"not yet valid":      {OIDCConfig{}, claims{"sub": "u", "nbf": time.Now().Add(time.Hour).Unix()}, "not valid before"},
		"no user":            {OIDCConfig{}, claims{}, `claim "sub"`},
		"numbered user":      {OIDCConfig{UserClaim: "uid"}, claims{"uid": 7}, `claim "uid"`},
		"padded user":        {OIDCConfig{}, claims{"sub": "admin "}, "ends with a space"},
		"unverified email":   {OIDCConfig{UserClaim: "email"}, claims{"email": "u@example.com", "email_verified": false}, "not verified"},
		"groups as object":   {OIDCConfig{}, claims{"sub": "u", "groups": claims{"a": true}}, "list of strings"},
		"number in groups":   {OIDCConfig{}, claims{"sub": "u", "groups": []any{"a", 1}}, "list of strings"},
		"null in groups":     {OIDCConfig{}, claims{"sub": "u", "groups": []any{"a", nil}}, "list of strings"},
		"path into a list":   {nested, claims{"sub": "u", "realm": []string{"a"}}, "on the path"},
		"groups left out":    {OIDCConfig{}, elsewhere("groups"), "left out"},
		"parent left out":    {nested, elsewhere("realm"), "left out"},
		"hasgroups":          {OIDCConfig{}, claims{"sub": "u", "hasgroups": true}, "left out"},
		"object as a value":  {OIDCConfig{AttributeClaims: []string{"org"}}, claims{"sub": "u", "org": claims{}}, "plain value"},
		"attribute left out": {OIDCConfig{AttributeClaims: []string{"org"}}, elsewhere("org"), "left out"},
	} {
		t.Run(name, func(t *testing.T) {
			v, _ := trusting(t, issuer.URL, c.config)
			wantError(t, v, issuer.Token(c.claims), catalog.Unauthenticated, c.cause)
		})
	}
}

func TestOneKindOfTokenCannotPassForTheOther(t *testing.T) {
	issuer := issuertest.Start(t)
	v, clock := trusting(t, issuer.URL, OIDCConfig{})
	wantAccepted(t, v, issuer.Token(claims{"sub": "u"}))
	wantAccepted(t, v, must(v.key.Sign(catalog.Identity{Name: "u"}, clock.now(), time.Hour)))

	public := must(x509.MarshalPKIXPublicKey(issuer.PublicKey().Key))
	wantError(t, v, signWith(jose.HS256, public, goodClaims(issuer.URL)), catalog.Unauthenticated, "this server's key")
	wantError(t, v, signWith(jose.HS256, v.key.secret, goodClaims(issuer.URL)), catalog.Unauthenticated, "not made by")
	wantError(t, must(NewVerifier(Config{Key: v.key})), issuer.Token(claims{"sub": "u"}), catalog.Unauthenticated, "no OIDC issuer")
}

func TestIssuerThatIsDownAtTheStartIsTriedAgain(t *testing.T) {
	issuer := issuertest.Start(t)
	issuer.SetDown(true)
	v, clock := trusting(t, issuer.URL, OIDCConfig{})
	token := issuer.Token(claims{"sub": "u"})
	wantError(t, v, token, catalog.Unavailable, "cannot be fetched")
	wantError(t, v, issuer.Token(claims{"sub": "u", "exp": 1}), catalog.Unauthenticated, "expired")
	wantAccepted(t, v, must(v.key.Sign(catalog.Identity{Name: "u"}, clock.now(), time.Hour)))
	issuer.SetDown(false)
	wantAccepted(t, v, token)
}

func TestKnownKeysBridgeAnOutageForAnHour(t *testing.T) {
	issuer := issuertest.Start(t)
	v, clock := trusting(t, issuer.URL, OIDCConfig{})
	tomorrow := clock.now().Add(24 * time.Hour).Unix()
	token := issuer.Token(claims{"sub": "u", "exp": tomorrow})
	wantAccepted(t, v, token)

	issuer.SetDown(true)
	clock.advance(keysFresh)
	wantAccepted(t, v, token)
	before := issuer.Requests()
	wantAccepted(t, v, issuer.Token(claims{"sub": "other"}))
	if issuer.Requests() != before {
		t.Error("a token with a known key waited for an issuer that had just failed")
	}
	stranger := jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: issuer.PublicKey().KeyID}
	wantError(t, v, signWith(jose.ES256, stranger, goodClaims(issuer.URL)), catalog.Unauthenticated, "no key of the issuer")

	clock.advance(keysUsable)
	wantError(t, v, token, catalog.Unavailable, "cannot be fetched")
}

func TestNewKeyIsTrustedAtOnce(t *testing.T) {
	issuer := issuertest.Start(t)
	v, _ := trusting(t, issuer.URL, OIDCConfig{})
	wantAccepted(t, v, issuer.Token(claims{"sub": "u"}))
	issuer.Rotate()
	wantAccepted(t, v, issuer.Token(claims{"sub": "u"}))
}

func TestWithdrawnKeyStopsWorkingThoughItsTokenIsCached(t *testing.T) {
	issuer := issuertest.Start(t)
	v, clock := trusting(t, issuer.URL, OIDCConfig{})
	end := clock.now().Add(time.Hour)
	token := issuer.Token(claims{"sub": "u", "exp": end.Unix()})
	if _, expires, err := v.Verify(t.Context(), token); err != nil || !expires.Equal(end) {
		t.Fatalf("got %v and %v, want the token's own expiry", expires, err)
	}
	issuer.Rotate()
	clock.advance(keysFresh)
	wantError(t, v, token, catalog.Unauthenticated, "no key of the issuer")
}

func TestForgedTokensShareTheirFetches(t *testing.T) {
	issuer := issuertest.Start(t)
	v, _ := trusting(t, issuer.URL, OIDCConfig{})
	forged := signWith(jose.ES256, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), goodClaims(issuer.URL))
	const callers = 100
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			if _, _, err := v.Verify(t.Context(), forged); catalog.CodeOf(err) != catalog.Unauthenticated {
				t.Errorf("got %v", err)
			}
		})
	}
	group.Wait()
	if got := issuer.Requests(); got >= callers {
		t.Errorf("%d callers made %d requests", callers, got)
	}
}

func TestOnlySoundKeysFromASoundAddressAreUsed(t *testing.T) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	published := func(use string) string {
		return string(must(json.Marshal(jose.JSONWebKey{Key: private.Public(), Use: use})))
	}
	for name, c := range map[string]struct {
		scheme, keys string
		code         catalog.Code
		cause        string
	}{
		"beside an unknown kind": {"http", `{"keys":[{"kty":"future"},` + published("sig") + `]}`, "", ""},
		"for encryption":         {"http", `{"keys":[` + published("enc") + `]}`, catalog.Unauthenticated, "no key of the issuer"},
		"a page":                 {"http", `<html>`, catalog.Unavailable, "not a key set"},
		"other JSON":             {"http", `{}`, catalog.Unavailable, "not a key set"},
		"endless":                {"http", strings.Repeat(" ", maxAnswerBytes+1), catalog.Unavailable, "too large"},
		"unprotected":            {"ftp", ``, catalog.Unavailable, "only over https"},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/keys" {
					fmt.Fprint(w, c.keys)
					return
				}
				fmt.Fprintf(w, `{"issuer":"http://%s","jwks_uri":"%s://%[1]s/keys"}`, r.Host, c.scheme)
			}))
			defer server.Close()
			v, _ := trusting(t, server.URL, OIDCConfig{})
			if token := signWith(jose.ES256, private, goodClaims(server.URL)); c.code == "" {
				wantAccepted(t, v, token)
			} else {
				wantError(t, v, token, c.code, c.cause)
			}
		})
	}
}

func TestTheTokensOfCommonProvidersAreRead(t *testing.T) {
	issuer := issuertest.Start(t)
	for name, c := range map[string]struct {
		config OIDCConfig
		claims claims
		groups []string
	}{
		"Keycloak's paths":    {OIDCConfig{StripGroupPath: true}, claims{"groups": []string{"/staff/contractors", "hr"}}, []string{"contractors", "hr"}},
		"no groups, and said": {OIDCConfig{RequireGroups: true}, claims{"groups": []string{}}, nil},
		"Cognito":             {OIDCConfig{AudienceClaim: "client_id"}, claims{"aud": nil, "client_id": issuertest.Audience}, nil},
		"a second audience":   {OIDCConfig{OtherAudiences: []string{"cli"}}, claims{"aud": "cli"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			v, _ := trusting(t, issuer.URL, c.config)
			c.claims["sub"] = "u"
			if diff := cmp.Diff(c.groups, wantAccepted(t, v, issuer.Token(c.claims)).Groups); diff != "" {
				t.Error(diff)
			}
		})
	}
}
