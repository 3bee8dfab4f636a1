package console

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/precept-gql/precept/internal/catalog"
	"github.com/precept-gql/precept/internal/server/identity"
	"github.com/precept-gql/precept/internal/server/identity/issuertest"
	"github.com/precept-gql/precept/test/support/browser"
	"github.com/precept-gql/precept/test/support/harness"
)

const withOrganization = "Sign in with your organization"

// startWithIssuer returns a server that has found the issuer, and its client as registered, by which olga signs in.
func startWithIssuer(t *testing.T, issuer *issuertest.Issuer, clientID string) (*harness.Server, issuertest.Client) {
	t.Helper()
	server, client := startSeeking(t, issuer, clientID)
	awaitDiscovery(t, server, issuer)
	return server, client
}

func contentPolicy(t *testing.T, server *harness.Server) string {
	t.Helper()
	return getAnonymously(t, server, "/").Header.Get("Content-Security-Policy")
}

func awaitDiscovery(t *testing.T, server *harness.Server, issuer *issuertest.Issuer) {
	t.Helper()
	harness.Eventually(t, "the issuer is discovered", func() bool { return contentPolicy(t, server) == strictPolicy+" "+issuer.URL })
}

func startSeeking(t *testing.T, issuer *issuertest.Issuer, clientID string) (*harness.Server, issuertest.Client) {
	t.Helper()
	server := harness.Start(t, func(s *harness.Settings) {
		s.Identity.OIDC = identity.OIDCConfig{Issuer: issuer.URL, Audience: issuertest.Audience, ClientID: clientID}
	})
	client := issuertest.Client{ID: clientID, RedirectURI: server.URL + "/", User: issuertest.Claims{"sub": "olga"}}
	issuer.Register(client)
	return server, client
}

func wantSignedInAs(t *testing.T, page *browser.Page, user string) {
	t.Helper()
	page.See("Sign out", user)
	harness.Holds(t, page.Text("nav"), user)
}

func TestOrganizationSignsInWithTheTokenThatIsMeantForTheServer(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	for clientID, want := range map[string]string{issuertest.Audience: "by-id-token", "console": "olga"} {
		t.Run(clientID, func(t *testing.T) {
			server, client := startWithIssuer(t, issuer, clientID)
			client.IDToken = issuertest.Claims{"sub": "by-id-token"}
			issuer.Register(client)
			page := browser.Open(t, server.URL, issuer.URL)
			page.Click(withOrganization)
			wantSignedInAs(t, page, want)
			harness.Equal(t, page.Eval("location.search"), "")
			harness.Equal(t, page.Eval(`sessionStorage.getItem("precept.oidc")`), "null")
			page.Click("Sign out")
			page.See(withOrganization)
		})
	}
}

func TestAnswerThatIsNotForThisSignInIsRefused(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	server, good := startWithIssuer(t, issuer, "console")
	type parameters = map[string]string
	page := browser.Open(t, server.URL+"/#/somewhere?q=1", issuer.URL)
	for _, refused := range []struct {
		want   string
		client issuertest.Client
	}{
		{"does not belong to a sign-in", issuertest.Client{User: good.User, Callback: parameters{"state": "other"}}},
		{"(access_denied: <b>not staff</b>)", issuertest.Client{Callback: parameters{"error_description": "<b>not staff</b>"}}},
		{"does not belong to a sign-in", issuertest.Client{Callback: parameters{"state": ""}}},
		{"another issuer", issuertest.Client{User: good.User, Callback: parameters{"iss": issuer.URL + "/other"}}},
		{"(invalid_grant)", issuertest.Client{User: good.User, Callback: parameters{"code": "other"}}},
		{"belongs to another sign-in", issuertest.Client{User: good.User, IDToken: issuertest.Claims{"nonce": "other"}}},
		{"for the client console", issuertest.Client{User: good.User, IDToken: issuertest.Claims{"aud": "other"}}},
	} {
		refused.client.ID, refused.client.RedirectURI = good.ID, good.RedirectURI
		issuer.Register(refused.client)
		page.Click(withOrganization)
		page.See(refused.want, withOrganization)
		harness.Holds(t, page.Text("[role=alert]"), refused.want)
		harness.Equal(t, page.URL(), server.URL+"/#/somewhere?q=1")
	}
	page.Go(server.URL + "/?code=unasked&state=unasked")
	page.See("does not belong to a sign-in")
}

func TestCodeIsWorthlessWithoutItsVerifier(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	server, _ := startWithIssuer(t, issuer, "console")
	page := browser.Open(t, server.URL, issuer.URL)
	page.Eval(`addEventListener("pagehide", () => {
		sessionStorage["precept.oidc"] = JSON.stringify({ ...JSON.parse(sessionStorage["precept.oidc"]), verifier: "x".repeat(43) });
	})`)
	page.Click(withOrganization)
	page.See("(invalid_grant)")
}

func TestPastedTokenWorksWhileTheIssuerIsDownAndTheOrganizationOnceItIsBack(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	issuer.SetDown(true)
	server, _ := startSeeking(t, issuer, "console")
	harness.Equal(t, contentPolicy(t, server), strictPolicy)

	page := browser.Open(t, server.URL, issuer.URL)
	page.Click(withOrganization)
	page.See("could not learn how to sign in at " + issuer.URL)
	page.Fill("Token", server.Token(t, catalog.Identity{Name: "pasted"}))
	page.Click("Sign in")
	wantSignedInAs(t, page, "pasted")
	page.Click("Sign out")
	page.See(withOrganization)

	issuer.SetDown(false)
	awaitDiscovery(t, server, issuer)
	page.Reload()
	page.Click(withOrganization)
	wantSignedInAs(t, page, "olga")
}

func TestATokenThatCannotBeCheckedCanBeReplacedOrGivenUp(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	issuer.SetDown(true)
	server, _ := startSeeking(t, issuer, "console")
	link := server.URL + "/#token=" + issuer.Token(issuertest.Claims{"sub": "olga"})

	page := browser.Open(t, link)
	page.See("Try again", "Token")
	page.Click("Sign out")
	page.See(withOrganization)

	page = browser.Open(t, link)
	page.See("Try again")
	page.Fill("Token", server.Token(t, catalog.Identity{Name: "pasted"}))
	page.Click("Sign in")
	wantSignedInAs(t, page, "pasted")
}

func TestOrganizationIsOfferedOnlyWithAClient(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	server, _ := startSeeking(t, issuer, "")
	page := browser.Open(t, server.URL)
	page.See("Token")
	if controls := page.Controls(); !slices.Contains(controls, "Sign in") || slices.Contains(controls, withOrganization) {
		t.Fatalf("the page offers %q", controls)
	}
	harness.Equal(t, issuer.Requests(), 0)
}

func TestFlagsSetUpTheClient(t *testing.T) {
	t.Parallel()
	issuer := issuertest.Start(t)
	server := harness.Serve(t, "--oidc-issuer", issuer.URL, "--oidc-audience", "api", "--oidc-client-id", `"><b>`, "--oidc-scope", "email", "--oidc-scope", "groups",
		"--oidc-parameter", "audience=urn:precept")
	response := getAnonymously(t, &server.Server, "/")
	harness.Equal(t, response.Status, http.StatusOK)
	harness.Holds(t, response.Body, "openid email groups", "urn:precept", `\&#34;\u003e\u003cb\u003e`)

	for flags, want := range map[string]string{
		"--oidc-client-id console": "no issuer",
		"--oidc-scope email --oidc-audience api --oidc-issuer " + issuer.URL: "no client id",
	} {
		arguments := append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}, strings.Fields(flags)...)
		harness.Finish(t, harness.Command(t, arguments...)).Failed(t, want)
	}
}
