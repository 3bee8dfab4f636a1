package identity

import (
	"cmp"
	"context"
	"crypto"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/precept-gql/precept/internal/catalog"
)

// OIDCConfig names an OpenID Connect issuer and the claims to read from its tokens.
// The name of a claim is a literal key, or a dotted path such as realm_access.roles.
type OIDCConfig struct {
	Issuer          string   // https, or http on a loopback address
	Audience        string   // required with Issuer
	UserClaim       string   // "sub" if empty
	GroupsClaim     string   // "groups" if empty
	AttributeClaims []string // each becomes the attribute of the same name
	ClientID        string   // of the public client that signs people in from a browser; optional
	Scopes          []string // what that client asks for besides openid; "profile" if empty

	OtherAudiences []string          // that will do as well
	AudienceClaim  string            // read in place of aud, in a token that has none
	RequireGroups  bool              // a token without the groups claim is refused
	StripGroupPath bool              // the group /a/b is b
	Parameters     map[string]string // that the client adds to its request to sign in
}

type issuer struct {
	config OIDCConfig
	keys   *keyring
	now    func() time.Time
}

func newIssuer(config OIDCConfig, now func() time.Time) (*issuer, error) {
	address, err := url.Parse(config.Issuer)
	switch {
	case config.Issuer == "":
		return nil, errors.New("there are OIDC settings, but no issuer; set that too, or none of them")
	case err != nil || address.Hostname() == "" || address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return nil, fmt.Errorf("the OIDC issuer is not a plain URL; write it as the iss claim of its tokens does, such as %q",
			"https://login.example.com")
	case !isProtected(address):
		return nil, fmt.Errorf("the OIDC issuer %q must use https, unless it is on a loopback address", config.Issuer)
	case config.Audience == "":
		return nil, fmt.Errorf(
			"the OIDC issuer %q has no audience, so tokens meant for any other application would be accepted; set one",
			config.Issuer)
	case config.ClientID == "" && len(config.Scopes) > 0:
		return nil, fmt.Errorf("there are OIDC scopes %q, but no client id to ask for them; set that too, or no scope", config.Scopes)
	}
	if config.ClientID == "" && len(config.Parameters) > 0 {
		return nil, errors.New("there are OIDC parameters, but no client id to send them; set that too, or no parameter")
	}
	for _, claim := range config.AttributeClaims {
		if err := catalog.CheckName("attribute claim", claim); err != nil {
			return nil, err
		}
	}
	config.UserClaim = cmp.Or(config.UserClaim, "sub")
	config.GroupsClaim = cmp.Or(config.GroupsClaim, "groups")
	config.AttributeClaims = slices.Clone(config.AttributeClaims)
	return &issuer{config, newKeyring(config.Issuer, now), now}, nil
}

func (i *issuer) verify(ctx context.Context, token string, signed *jose.JSONWebSignature) (assertion, error) {
	if err := i.screen(signed); err != nil {
		return assertion{}, err
	}
	key, err := i.keys.signerOf(ctx, signed)
	if err != nil {
		return assertion{}, err
	}
	checked, err := oidc.NewVerifier(i.config.Issuer, &oidc.StaticKeySet{PublicKeys: []crypto.PublicKey{key}}, &oidc.Config{
		SkipClientIDCheck:    true,                                            // screen has checked the audience, in the payload that is verified here
		SupportedSigningAlgs: []string{signed.Signatures[0].Header.Algorithm}, // Verifier.check admitted it
		Now:                  i.now,
	}).Verify(ctx, token)
	if err != nil {
		return assertion{}, refuse("is not valid: %.200s", err)
	}
	var claims claimSet
	if err := checked.Claims(&claims); err != nil {
		return assertion{}, refuse("has claims that cannot be read: %.200s", err)
	}
	id, err := claims.identity(i.config)
	return assertion{id, checked.Expiry}, err
}

// screen refuses what no key could make valid, so that such a token costs the issuer no
// request and gets the same answer while the issuer is down. It admits nothing.
func (i *issuer) screen(signed *jose.JSONWebSignature) error {
	var claims jwt.Claims
	err := json.Unmarshal(signed.UnsafePayloadWithoutVerification(), &claims)
	switch {
	case err != nil:
		return refuse("has claims that cannot be read: %.200s", err)
	case claims.Issuer != i.config.Issuer:
		return refuse("is from the issuer %.200q; this server trusts %q", claims.Issuer, i.config.Issuer)
	case !i.isForUs(claims.Audience, signed.UnsafePayloadWithoutVerification()):
		return refuse("is not for the audience %q; ask the issuer for one that is", i.config.Audience)
	}
	return checkPeriod(claims, i.now())
}

func (i *issuer) isForUs(audiences []string, payload []byte) bool {
	if len(audiences) == 0 && i.config.AudienceClaim != "" {
		var claims claimSet
		if json.Unmarshal(payload, &claims) == nil {
			audiences, _ = claims.texts(i.config.AudienceClaim) // a claim of another shape names no audience
		}
	}
	return slices.ContainsFunc(audiences, func(audience string) bool {
		return audience == i.config.Audience || slices.Contains(i.config.OtherAudiences, audience)
	})
}
