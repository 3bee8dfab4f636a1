package identity

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/precept-gql/precept/internal/catalog"
)

// ownName is the issuer and audience of Precept's own tokens, so that a key shared with
// another service does not let that service's tokens in.
const ownName = "precept"

type ownClaims struct {
	jwt.Claims
	Groups     []string           `json:"groups,omitempty"`
	Attributes catalog.Attributes `json:"attributes,omitempty"`
}

// Sign returns a token that asserts id until now+ttl, rounded down to a second.
func (k Key) Sign(id catalog.Identity, now time.Time, ttl time.Duration) (string, error) {
	if ttl <= 0 {
		return "", catalog.Errorf(catalog.BadInput, "a token cannot last %s; give a positive time, such as 12h", ttl)
	}
	if err := checkNames(id); err != nil {
		return "", err
	}
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: k.secret}, new(jose.SignerOptions).WithType("JWT"))
	if err != nil {
		return "", fmt.Errorf("signing a token: %w", err)
	}
	token, err := jwt.Signed(signer).Claims(ownClaims{
		Claims: jwt.Claims{
			Issuer:   ownName,
			Audience: jwt.Audience{ownName},
			Subject:  id.Name,
			IssuedAt: jwt.NewNumericDate(now),
			Expiry:   jwt.NewNumericDate(now.Add(ttl)),
		},
		Groups:     id.Groups,
		Attributes: id.Attributes,
	}).Serialize()
	if err != nil {
		return "", fmt.Errorf("signing a token: %w", err)
	}
	if len(token) > catalog.MaxTokenBytes {
		return "", catalog.Errorf(catalog.LimitExceeded,
			"the token would have %d bytes; the limit is %d, so store groups and attributes with setMetalakeUser",
			len(token), catalog.MaxTokenBytes)
	}
	return token, nil
}

func checkNames(id catalog.Identity) error {
	for _, group := range id.Groups {
		if err := catalog.CheckName("group", group); err != nil {
			return err
		}
	}
	for name := range id.Attributes {
		if err := catalog.CheckName("attribute", name); err != nil {
			return err
		}
	}
	return catalog.CheckName("user", id.Name)
}

func (k Key) verify(signed *jose.JSONWebSignature, now time.Time) (assertion, error) {
	payload, err := signed.Verify(k.secret)
	if err != nil {
		return assertion{}, refuse(
			"was not signed with this server's key; run `precept token` with the server's data directory or key file")
	}
	var claims ownClaims
	if json.Unmarshal(payload, &claims) != nil || claims.Issuer != ownName || !claims.Audience.Contains(ownName) {
		return assertion{}, refuse("was not made by `precept token`")
	}
	if err := checkPeriod(claims.Claims, now); err != nil {
		return assertion{}, err
	}
	id := catalog.Identity{Name: claims.Subject, Groups: claims.Groups, Attributes: claims.Attributes}
	return assertion{id, claims.Expiry.Time()}, nil
}
