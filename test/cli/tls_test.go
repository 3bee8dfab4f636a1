package cli

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/precept-gql/precept/test/support/harness"
)

// askTrino asks whether a user may run a query, which anyone may. What varies is who asks.
func askTrino(c *harness.Caller, headers ...string) harness.Response {
	return c.Send(http.MethodPost, "/engines/trino/"+c.Metalake+"/allow", trinoQuestion, headers...)
}

const trinoQuestion = `{"input":{"context":{"identity":{"user":"sam","groups":[]}},"action":{"operation":"ExecuteQuery"}}}`

func wantAnswer(t *testing.T, got harness.Response, status int, words ...string) {
	t.Helper()
	if got.Status != status {
		t.Fatalf("got %d %s; want %d", got.Status, got.Body, status)
	}
	harness.Holds(t, got.Body, words...)
}

func validUntil(end time.Time) func(*x509.Certificate) {
	return func(c *x509.Certificate) { c.NotAfter = end }
}

func handshake(server *harness.Process, config *tls.Config) (commonName string, err error) {
	conn, err := tls.Dial("tcp", strings.TrimPrefix(server.URL, "https://"), config)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0].Subject.CommonName, nil
}

func TestDemoServesQueriesStreamsAndCommandsOverTLS(t *testing.T) {
	authority := harness.NewAuthority(t)
	demo := authority.Launch(authority.Issue("server"), "demo")
	harness.Eventually(t, "the welcome is printed", func() bool { return strings.Contains(demo.Stdout.String(), "Ctrl-C") })
	harness.Holds(t, demo.Stdout.String(), "curl -s "+demo.URL+"/graphql", "PRECEPT_URL=https://", "--cacert")
	admin := demo.Caller(t, "demo", harness.Admin)

	for name, open := range harness.Transports {
		stream := open(admin, `subscription($m: String!) { metalakeChanged(metalake: $m) { revision } }`, nil)
		revision := admin.CreatePolicy(name).Get("revision").Raw
		harness.Equal(t, stream.Next().Get("data.metalakeChanged.revision").Raw, revision)
	}

	export := func(flags ...string) harness.Outcome { return admin.Run(t, append([]string{"export"}, flags...)...) }
	plain := strings.Replace(demo.URL, "https", "http", 1)
	harness.Holds(t, export("--ca-file", authority.CertFile).Succeeded(t), "retention_30d")
	export().Failed(t, "not trusted", "--ca-file")
	export("--ca-file", harness.NewAuthority(t).CertFile).Failed(t, "not trusted")
	export("--ca-file", authority.KeyFile).Failed(t, "--ca-file", "holds no certificate")
	export("--url", plain).Failed(t, "speaks TLS", "https://")
	export("--url", plain, "--ca-file", authority.CertFile).Failed(t, "has no TLS")
	export("--url", strings.Replace(harness.Start(t).URL, "http", "https", 1)).Failed(t, "does not speak TLS")

	old := authority.Trust()
	old.MinVersion, old.MaxVersion = tls.VersionTLS10, tls.VersionTLS11
	if _, err := handshake(demo, old); err == nil || !strings.Contains(err.Error(), "protocol version") {
		t.Fatalf("TLS 1.1 gave %v; want it refused", err)
	}
	old.MaxVersion = tls.VersionTLS12
	if _, err := handshake(demo, old); err != nil {
		t.Fatalf("TLS 1.2: %v", err)
	}

	// Without --tls-client-ca-file, not even the server's own authority names a caller.
	wantAnswer(t, askTrino(demo.Showing(t, authority.Issue(harness.Admin)).Caller(t, "demo", "x").WithToken("")), http.StatusUnauthorized)
	harness.Equal(t, demo.Stop(syscall.SIGTERM), 0)
}

func TestRenewalNeedsNoRestartAndABrokenOneKeepsTheOldPair(t *testing.T) {
	t.Parallel()
	authority := harness.NewAuthority(t)
	first, second := authority.Issue("first"), authority.Issue("second")
	server := authority.Launch(first, "serve")
	served := func() string {
		name, err := handshake(server, authority.Trust())
		if err != nil {
			t.Fatal(err)
		}
		return name
	}
	move := func(from, to string) {
		if err := os.Rename(from, to); err != nil {
			t.Fatal(err)
		}
	}
	move(second.CertFile, first.CertFile)
	harness.Eventually(t, "the key that does not match is logged", func() bool {
		harness.Equal(t, served(), "first")
		return strings.Contains(server.Stderr.String(), "the old pair stays")
	})
	move(second.KeyFile, first.KeyFile)
	harness.Eventually(t, "the renewal is served", func() bool { return served() == "second" })
}

func TestClientCertificateNamesTheCallerOnEngineRoutesOnly(t *testing.T) {
	t.Parallel()
	servers, clients := harness.NewAuthority(t), harness.NewAuthority(t)
	server := servers.Launch(servers.Issue("server"), "serve", "--tls-client-ca-file", clients.CertFile, "--admin", harness.Admin, "--admin", "root")
	admin := server.NewLake(t)
	admin.Allow("trino", "METALAKE", "EVALUATE_ACCESS")
	admin.Allow("@engines", "METALAKE", "EVALUATE_ACCESS")
	showing := func(shown harness.Certificate) *harness.Caller {
		return server.Showing(t, shown).Caller(t, admin.Metalake, "x").WithToken("")
	}
	trino, stranger := showing(clients.Issue("trino")), showing(clients.Issue("stranger", func(c *x509.Certificate) {
		c.Subject.Organization, c.Subject.OrganizationalUnit = []string{"engines"}, []string{"engines"}
	}))

	wantAnswer(t, askTrino(trino), http.StatusOK, `"result":true`)
	wantAnswer(t, askTrino(stranger), http.StatusForbidden)
	wantAnswer(t, askTrino(showing(clients.Issue("root"))), http.StatusForbidden)
	wantAnswer(t, askTrino(admin.WithToken("")), http.StatusUnauthorized, "Bearer TOKEN", "--tls-client-ca-file", "--engine-listen")
	wantAnswer(t, askTrino(trino, "Origin", "https://page.example"), http.StatusUnauthorized, "Origin")
	harness.Equal(t, trino.Raw("{ governanceCaller { name } }", nil).Get("errors.0.extensions.code").Str, "UNAUTHENTICATED")

	// A token decides, with or without a certificate.
	wantAnswer(t, askTrino(admin.As("trino")), http.StatusOK)
	wantAnswer(t, askTrino(stranger.As("trino")), http.StatusOK)
	wantAnswer(t, askTrino(trino.As("stranger")), http.StatusForbidden)
	wantAnswer(t, askTrino(trino.WithToken("bad")), http.StatusUnauthorized, "the token")

	wantAnswer(t, askTrino(showing(clients.Issue(""))), http.StatusUnauthorized, "0 Common Names")
	wantAnswer(t, askTrino(showing(clients.Issue("trino\n"))), http.StatusUnauthorized, "no valid user")
	wantAnswer(t, askTrino(showing(clients.Issue("", func(c *x509.Certificate) {
		commonName := asn1.ObjectIdentifier{2, 5, 4, 3}
		c.Subject.ExtraNames = []pkix.AttributeTypeAndValue{{Type: commonName, Value: "other"}, {Type: commonName, Value: "trino"}}
	}))), http.StatusUnauthorized, "2 Common Names")

	for fault, shown := range map[string]harness.Certificate{
		"of another authority": servers.Issue("trino"),
		"that has expired":     clients.Issue("trino", validUntil(time.Now().Add(-time.Minute))),
		"for servers only":     clients.Issue("trino", func(c *x509.Certificate) { c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth} }),
	} {
		if got, err := showing(shown).TrySend(http.MethodPost, "/engines/trino/"+admin.Metalake+"/allow", trinoQuestion); err == nil {
			t.Errorf("a certificate %s got %d %s; want the handshake to fail", fault, got.Status, got.Body)
		}
	}

	// A new handshake would fail, so the 401 comes on the connection that was kept.
	var brief *harness.Caller
	for life := 3 * time.Second; brief == nil; life *= 2 {
		end := time.Now().Add(life).Truncate(time.Second)
		caller := showing(clients.Issue("trino", validUntil(end)))
		got, err := caller.TrySend(http.MethodPost, "/engines/trino/"+admin.Metalake+"/allow", trinoQuestion)
		switch {
		case err == nil && got.Status == http.StatusOK:
			brief = caller
		case time.Now().Before(end): // otherwise a busy machine outlasted the certificate
			t.Fatalf("a valid certificate got %d %s, %v", got.Status, got.Body, err)
		}
	}
	harness.Eventually(t, "the certificate stops counting", func() bool { return askTrino(brief).Status != http.StatusOK })
	wantAnswer(t, askTrino(brief), http.StatusUnauthorized, "expired")
}

func TestMistakesInTheTLSFlagsAreExplained(t *testing.T) {
	authority := harness.NewAuthority(t)
	good, expired := authority.Issue("server"), authority.Issue("server", validUntil(time.Now().Add(-time.Minute)))
	serve := func(cert, key, clients string) harness.Outcome {
		return run(t, "serve", "--listen", "127.0.0.1:0", "--tls-cert-file", cert, "--tls-key-file", key, "--tls-client-ca-file", clients)
	}
	serve(good.CertFile, "", "").Failed(t, "needs --tls-key-file")
	serve("", good.KeyFile, "").Failed(t, "needs --tls-cert-file")
	serve("", "", authority.CertFile).Failed(t, "--tls-client-ca-file needs")
	serve("absent.pem", good.KeyFile, "").Failed(t, "--tls-cert-file", "absent.pem")
	serve(good.CertFile, "absent.key", "").Failed(t, "--tls-key-file", "absent.key")
	serve(good.CertFile, expired.KeyFile, "").Failed(t, "does not match")
	serve(good.KeyFile, good.CertFile, "").Failed(t, "switched")
	serve(expired.CertFile, expired.KeyFile, "").Failed(t, "valid only from", "renew")
	serve(good.CertFile, good.KeyFile, "absent.pem").Failed(t, "--tls-client-ca-file", "absent.pem")
	serve(good.CertFile, good.KeyFile, good.KeyFile).Failed(t, "--tls-client-ca-file", "holds no certificate")
}
