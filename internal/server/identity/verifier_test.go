package identity

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/precept-gql/precept/internal/catalog"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newKey(t testing.TB) Key { return must(LoadKey(filepath.Join(t.TempDir(), "key"))) }

// A clock stands still until it is advanced.
type clock struct{ seconds atomic.Int64 }

func newClock() *clock {
	c := new(clock)
	c.seconds.Store(time.Now().Unix())
	return c
}

func (c *clock) now() time.Time           { return time.Unix(c.seconds.Load(), 0) }
func (c *clock) advance(by time.Duration) { c.seconds.Add(int64(by.Seconds())) }

func signWith(algorithm jose.SignatureAlgorithm, key any, claims map[string]any) string {
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil))
	return must(jwt.Signed(signer).Claims(claims).Serialize())
}

func wantAccepted(t *testing.T, v *Verifier, token string) *catalog.Caller {
	t.Helper()
	caller, _, err := v.Verify(t.Context(), token)
	if err != nil {
		t.Fatal(err)
	}
	return caller
}

func wantError(t *testing.T, v *Verifier, token string, code catalog.Code, cause string) {
	t.Helper()
	caller, _, err := v.Verify(t.Context(), token)
	if caller != nil || err == nil || catalog.CodeOf(err) != code || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v and %v (%s), want %s with %q", caller, err, catalog.CodeOf(err), code, cause)
	}
	for part := range strings.SplitSeq(token, ".") {
		if part != "" && strings.Contains(err.Error(), part) {
			t.Errorf("the error shows the token: %v", err)
		}
	}
}

func TestOwnTokenCarriesItsIdentityUntilItExpires(t *testing.T) {
	key, clock := newKey(t), newClock()
	v := must(NewVerifier(Config{Key: key, Now: clock.now}))
	id := catalog.Identity{Name: "zoë", Groups: []string{"eu", "analysts"}, Attributes: catalog.Attributes{"region": {"DE", "FR"}}}
	token, end := must(key.Sign(id, clock.now(), time.Hour)), clock.now().Add(time.Hour)

	for _, wait := range []time.Duration{0, time.Hour - time.Second} {
		clock.advance(wait)
		caller, expires, err := v.Verify(t.Context(), token)
		if diff := cmp.Diff(&catalog.Caller{Identity: id}, caller); err != nil || diff != "" || !expires.Equal(end) {
			t.Fatalf("after %s: error %v, expiry %v\n%s", wait, err, expires, diff)
		}
	}
	clock.advance(time.Second)
	wantError(t, v, token, catalog.Unauthenticated, "expired at "+end.UTC().Format(time.RFC3339))
}

func TestAdminsMatchExactly(t *testing.T) {
	key := newKey(t)
	v := must(NewVerifier(Config{Key: key, Admins: []string{"admin"}}))
	for name, want := range map[string]bool{"admin": true, "Admin": false, "analyst": false} {
		token := must(key.Sign(catalog.Identity{Name: name, Groups: []string{"admin"}}, time.Now(), time.Hour))
		if got := wantAccepted(t, v, token).IsServiceAdmin; got != want {
			t.Errorf("%s: IsServiceAdmin is %t", name, got)
		}
	}
}

func TestBadOwnTokensAreRefusedWithTheirCause(t *testing.T) {
	key := newKey(t)
	v := must(NewVerifier(Config{Key: key}))
	claims := func(name string, value any) map[string]any {
		all := map[string]any{"iss": ownName, "aud": ownName, "sub": "analyst", "exp": time.Now().Add(time.Hour).Unix()}
		if all[name] = value; value == nil {
			delete(all, name)
		}
		return all
	}
	own := func(name string, value any) string { return signWith(jose.HS256, key.secret, claims(name, value)) }
	good := own("sub", "analyst")
	wantAccepted(t, v, good)
	parts, admin := strings.Split(good, "."), strings.Split(own("sub", "admin"), ".")

	for name, c := range map[string]struct{ token, cause string }{
		"empty":             {"", "not a signed JWT"},
		"opaque":            {"opaque-0123456789", "not a signed JWT"},
		"huge":              {strings.Repeat("A", catalog.MaxTokenBytes+1), "the limit is"},
		"unsigned":          {base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".", `algorithm "none"`},
		"another algorithm": {signWith(jose.HS512, key.secret, claims("sub", "analyst")), `algorithm "HS512"`},
		"another key":       {signWith(jose.HS256, newKey(t).secret, claims("sub", "analyst")), "this server's key"},
		"altered":           {parts[0] + "." + admin[1] + "." + parts[2], "this server's key"},
		"no signature":      {parts[0] + "." + parts[1] + ".", "this server's key"},
		"another issuer":    {own("iss", "billing"), "not made by"},
		"another audience":  {own("aud", "billing"), "not made by"},
		"numbered groups":   {own("groups", []int{1}), "not made by"},
		"no expiry":         {own("exp", nil), "no expiry"},
		"not yet valid":     {own("nbf", time.Now().Add(10*time.Minute).Unix()), "not valid before"},
		"no user":           {own("sub", nil), "user name is empty"},
		"line in user":      {own("sub", "a\nb"), "control character"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, v, c.token, catalog.Unauthenticated, c.cause) })
	}
}

func TestSignRefusesWhatCouldNotBeUsed(t *testing.T) {
	key := newKey(t)
	for cause, c := range map[string]struct {
		id  catalog.Identity
		ttl time.Duration
	}{
		"cannot last":    {catalog.Identity{Name: "a"}, 0},
		"user name":      {catalog.Identity{Name: " a"}, time.Hour},
		"group name":     {catalog.Identity{Name: "a", Groups: []string{""}}, time.Hour},
		"attribute name": {catalog.Identity{Name: "a", Attributes: catalog.Attributes{"": {"x"}}}, time.Hour},
		"the limit is":   {catalog.Identity{Name: "a", Attributes: catalog.Attributes{"k": {strings.Repeat("x", catalog.MaxTokenBytes)}}}, time.Hour},
	} {
		if _, err := key.Sign(c.id, time.Now(), c.ttl); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
	if _, err := (Key{}).Sign(catalog.Identity{Name: "a"}, time.Now(), time.Hour); err == nil {
		t.Error("an empty key signed")
	}
}

func TestUnsafeConfigurationIsRefused(t *testing.T) {
	key := newKey(t)
	with := func(issuer, audience string) Config {
		return Config{Key: key, OIDC: OIDCConfig{Issuer: issuer, Audience: audience}}
	}
	for _, c := range []struct {
		config Config
		cause  string
	}{
		{Config{}, "no signing key"},
		{Config{Key: key, Admins: []string{""}}, "admin name"},
		{with("https://login.example", ""), "no audience"},
		{with("", "app"), "no issuer"},
		{with("http://login.example", "app"), "must use https"},
		{with("http://127.0.0.1.example", "app"), "must use https"},
		{with("login.example", "app"), "not a plain URL"},
		{with("https://user:secret@login.example", "app"), "not a plain URL"},
	} {
		if _, err := NewVerifier(c.config); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%+v: got %v, want %q", c.config, err, c.cause)
		}
	}
	for _, issuer := range []string{"https://login.example/realms/a", "http://localhost:8080", "http://[::1]:8080"} {
		if _, err := NewVerifier(with(issuer, "app")); err != nil {
			t.Error(err)
		}
	}
}

func TestKnownTokenIsNotVerifiedAgain(t *testing.T) {
	key := newKey(t)
	v := must(NewVerifier(Config{Key: key}))
	token := must(key.Sign(catalog.Identity{Name: "analyst"}, time.Now(), time.Hour))
	if first, second := wantAccepted(t, v, token), wantAccepted(t, v, token); first != second {
		t.Error("the second call made a new caller")
	}
}

func BenchmarkVerifyKnownToken(b *testing.B) {
	key := newKey(b)
	v := must(NewVerifier(Config{Key: key}))
	token := must(key.Sign(catalog.Identity{Name: "analyst", Groups: []string{"eu"}}, time.Now(), time.Hour))
	b.ReportAllocs()
	for b.Loop() {
		if _, _, err := v.Verify(b.Context(), token); err != nil {
			b.Fatal(err)
		}
	}
}
