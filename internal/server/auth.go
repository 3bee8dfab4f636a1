package server

import (
	"net/http"
	"strings"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/identity"
)

// authenticate returns the caller, or nil if the request brings no token at all.
func authenticate(r *http.Request, verifier *identity.Verifier) (*catalog.Caller, error) {
	header := r.Header.Get("Authorization")
	if header == "" {
		return nil, nil
	}
	scheme, token, _ := strings.Cut(header, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return nil, catalog.Errorf(catalog.Unauthenticated, "the Authorization header must be `Bearer TOKEN`")
	}
	caller, _, err := verifier.Verify(r.Context(), strings.TrimSpace(token))
	return caller, err
}
