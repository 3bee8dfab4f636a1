// Package identity turns bearer tokens into callers. A token is one of Precept's own,
// signed with a shared key, or comes from an OpenID Connect issuer.
package identity

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"github.com/maypok86/otter/v2"

	"github.com/precept-gql/precept/internal/catalog"
)

const (
	cacheBytes    = 8 << 20
	entryBytes    = 512             // of a cached token, beside its text and its claims
	issuedRecheck = 2 * time.Minute // so that an issuer's tokens do not long outlive a key that it withdraws
	clockSkew     = time.Minute     // allowed at the start of a token's life, never at its end
)

var (
	issuerAlgorithms = []jose.SignatureAlgorithm{
		jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
	}
	allAlgorithms = append([]jose.SignatureAlgorithm{jose.HS256}, issuerAlgorithms...)
)

// Config says whose tokens a Verifier accepts.
type Config struct {
	Key    Key
	Admins []string         // user names, matched exactly, from either kind of token
	OIDC   OIDCConfig       // optional
	Now    func() time.Time // time.Now if nil
}

// A Verifier checks bearer tokens. It is safe for concurrent use and needs no closing.
type Verifier struct {
	key    Key
	admins []string
	issuer *issuer // nil without OIDC
	now    func() time.Time
	cache  *otter.Cache[string, verified]
}

// An assertion is what a token with a good signature says.
type assertion struct {
	catalog.Identity
	expires time.Time
}

type verified struct {
	caller  *catalog.Caller
	expires time.Time
	recheck time.Time // never after expires
}

// NewVerifier checks the configuration. It does not contact the issuer, so a server
// starts while that is down.
func NewVerifier(config Config) (*Verifier, error) {
	if len(config.Key.secret) == 0 {
		return nil, errors.New("no signing key is set; get one from LoadKey")
	}
	for _, admin := range config.Admins {
		if err := catalog.CheckName("admin", admin); err != nil {
			return nil, err
		}
	}
	v := &Verifier{key: config.Key, admins: slices.Clone(config.Admins), now: config.Now}
	if v.now == nil {
		v.now = time.Now
	}
	var err error
	if !reflect.ValueOf(config.OIDC).IsZero() {
		v.issuer, err = newIssuer(config.OIDC, v.now)
		if err != nil {
			return nil, err
		}
	}
	v.cache, err = otter.New(&otter.Options[string, verified]{
		MaximumWeight: cacheBytes,
		Weigher:       func(token string, _ verified) uint32 { return uint32(entryBytes + 2*len(token)) },
	})
	if err != nil {
		return nil, err
	}
	return v, nil
}

// Verify returns the caller that token asserts, and when the token expires. Requests with
// the same token share the caller, so it must not be changed.
//
// The error is Unauthenticated, or Unavailable when the issuer's keys are needed and cannot
// be had. It never holds the token. An Unavailable one has the cause, for the log, after
// the catalog.Error that it wraps.
func (v *Verifier) Verify(ctx context.Context, token string) (caller *catalog.Caller, expires time.Time, err error) {
	if len(token) > catalog.MaxTokenBytes {
		return nil, time.Time{}, refuse("has %d bytes; the limit is %d", len(token), catalog.MaxTokenBytes)
	}
	if entry, ok := v.cache.GetIfPresent(token); ok {
		if v.now().Before(entry.recheck) {
			return entry.caller, entry.expires, nil
		}
		v.cache.Invalidate(token)
	}
	entry, err := v.check(ctx, token)
	if err != nil {
		return nil, time.Time{}, err
	}
	v.cache.Set(token, entry)
	return entry.caller, entry.expires, nil
}

// check lets the algorithm choose the kind of token. The kinds share no algorithm, so an
// issuer's public key is never used as a secret.
func (v *Verifier) check(ctx context.Context, token string) (verified, error) {
	signed, err := jose.ParseSignedCompact(token, allAlgorithms)
	if unexpected, ok := errors.AsType[*jose.ErrUnexpectedSignatureAlgorithm](err); ok {
		return verified{}, refuse("uses the algorithm %.20q; use one of %v", unexpected.Got, allAlgorithms)
	}
	if err != nil {
		return verified{}, refuse("is not a signed JWT; get one from `precept token` or your identity provider")
	}

	var said assertion
	now := v.now()
	own := signed.Signatures[0].Header.Algorithm == string(jose.HS256)
	switch {
	case own:
		said, err = v.key.verify(signed, now)
	case v.issuer != nil:
		said, err = v.issuer.verify(ctx, token, signed)
	default:
		err = refuse("is from an identity provider, but this server has no OIDC issuer set; use `precept token`")
	}
	if err != nil {
		return verified{}, err
	}
	if err := catalog.CheckName("user", said.Name); err != nil {
		return verified{}, refuse("names no valid user: %v", err)
	}

	// Clipped, so that requests which append to the shared list each get their own copy.
	said.Groups = slices.Clip(said.Groups)
	caller := &catalog.Caller{Identity: said.Identity, IsServiceAdmin: slices.Contains(v.admins, said.Name)}
	entry := verified{caller: caller, expires: said.expires, recheck: said.expires}
	soon := now.Add(issuedRecheck)
	if !own && soon.Before(entry.recheck) {
		entry.recheck = soon
	}
	return entry, nil
}

func checkPeriod(claims jwt.Claims, now time.Time) error {
	switch {
	case claims.Expiry == nil:
		return refuse("has no expiry; get one with an exp claim")
	case !now.Before(claims.Expiry.Time()):
		return refuse("expired at %s; get a new one", claims.Expiry.Time().UTC().Format(time.RFC3339))
	case claims.NotBefore != nil && now.Add(clockSkew).Before(claims.NotBefore.Time()):
		return refuse("is not valid before %s; wait, or check the clocks", claims.NotBefore.Time().UTC().Format(time.RFC3339))
	}
	return nil
}

func refuse(format string, args ...any) error {
	return catalog.Errorf(catalog.Unauthenticated, "the token "+format, args...)
}
