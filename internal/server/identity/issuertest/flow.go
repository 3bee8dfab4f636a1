package issuertest

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A Client is the issuer's one public client, and what happens when it sends someone to sign in.
type Client struct {
	ID          string
	RedirectURI string
	User        Claims            // who signs in; if nil, the issuer answers access_denied
	IDToken     Claims            // overrides claims of the ID token alone
	Renews      bool              // it gets refresh tokens
	Callback    map[string]string // overrides parameters of the redirect back
}

type grant struct {
	client                  Client
	challenge, nonce, scope string
}

// Register replaces the issuer's client.
func (i *Issuer) Register(client Client) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.client = client
}

func (i *Issuer) authorize(w http.ResponseWriter, r *http.Request) {
	i.mu.Lock()
	defer i.mu.Unlock()
	asked := r.URL.Query()
	if i.client.ID == "" || asked.Get("client_id") != i.client.ID || asked.Get("redirect_uri") != i.client.RedirectURI {
		http.Error(w, "no client has this id and redirect URI", http.StatusBadRequest)
		return
	}
	answer := url.Values{"state": {asked.Get("state")}, "iss": {i.URL}}
	switch {
	case asked.Get("response_type") != "code":
		answer.Set("error", "unsupported_response_type")
	case asked.Get("code_challenge_method") != "S256" || asked.Get("code_challenge") == "":
		answer.Set("error", "invalid_request")
	case !slices.Contains(strings.Fields(asked.Get("scope")), "openid"):
		answer.Set("error", "invalid_scope")
	case i.client.User == nil:
		answer.Set("error", "access_denied")
	default:
		code := rand.Text()
		i.grants[code] = grant{i.client, asked.Get("code_challenge"), asked.Get("nonce"), asked.Get("scope")}
		answer.Set("code", code)
	}
	for name, value := range i.client.Callback {
		answer.Set(name, value)
	}
	http.Redirect(w, r, i.client.RedirectURI+"?"+answer.Encode(), http.StatusFound)
}

// redeem takes a code once, from the client that has its verifier (RFC 7636, section 4.6).
// The ID token is for the client, and the access token for Audience.
func (i *Issuer) redeem(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Access-Control-Allow-Origin", "*")
	code, verifier := r.PostFormValue("code"), r.PostFormValue("code_verifier")
	renewing := r.PostFormValue("grant_type") == "refresh_token"
	if renewing {
		code = r.PostFormValue("refresh_token")
	}
	i.mu.Lock()
	granted, found := i.grants[code]
	delete(i.grants, code)
	i.mu.Unlock()

	digest, client := sha256.Sum256([]byte(verifier)), granted.client
	proven := r.PostFormValue("grant_type") == "authorization_code" && r.PostFormValue("redirect_uri") == client.RedirectURI &&
		len(verifier) >= 43 && len(verifier) <= 128 && base64.RawURLEncoding.EncodeToString(digest[:]) == granted.challenge
	if !found || r.PostFormValue("client_id") != client.ID || !proven && (!renewing || !client.Renews) {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(map[string]string{"error": "invalid_grant"})
		return
	}
	id, access := maps.Clone(client.User), maps.Clone(client.User)
	id["aud"], id["nonce"], access["scope"] = client.ID, granted.nonce, granted.scope
	maps.Copy(id, client.IDToken)
	tokens := map[string]string{"token_type": "Bearer", "id_token": i.Token(id), "access_token": i.Token(access)}
	if client.Renews {
		tokens["refresh_token"] = rand.Text()
		i.mu.Lock()
		i.grants[tokens["refresh_token"]] = granted
		i.mu.Unlock()
	}
	_ = json.NewEncoder(w).Encode(tokens)
}
