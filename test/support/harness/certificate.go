package harness

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A Certificate is one that a test made, in memory and in PEM files.
type Certificate struct {
	tls.Certificate
	CertFile, KeyFile string
}

// An Authority issues certificates. Its CertFile is what a peer must trust.
type Authority struct {
	Certificate
	t testing.TB
}

// NewAuthority makes an authority that nothing trusts yet. changes edit its certificate before it is signed.
func NewAuthority(t testing.TB, changes ...func(*x509.Certificate)) *Authority {
	t.Helper()
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}
	return &Authority{certify(t, template, nil, changes), t}
}

// Issue makes a certificate with a Common Name, good for a client and for a server on loopback.
func (a *Authority) Issue(name string, changes ...func(*x509.Certificate)) Certificate {
	a.t.Helper()
	return certify(a.t, &x509.Certificate{
		Subject:     pkix.Name{CommonName: name},
		DNSNames:    []string{"localhost"},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}, &a.Certificate, changes)
}

// Trust returns the settings of a client that trusts this authority alone.
func (a *Authority) Trust() *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(a.Leaf)
	return &tls.Config{RootCAs: pool}
}

func certify(t testing.TB, template *x509.Certificate, issuer *Certificate, changes []func(*x509.Certificate)) Certificate {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("making a certificate: %v", err)
		}
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	for _, change := range changes {
		change(template)
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	signer := tls.Certificate{Leaf: template, PrivateKey: key}
	if issuer != nil {
		signer = issuer.Certificate
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	check(err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	check(err)
	dir := t.TempDir()
	made := Certificate{CertFile: filepath.Join(dir, "cert.pem"), KeyFile: filepath.Join(dir, "key.pem")}
	check(os.WriteFile(made.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	check(os.WriteFile(made.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	made.Certificate, err = tls.LoadX509KeyPair(made.CertFile, made.KeyFile)
	check(err)
	return made
}

// Launch runs serve or demo over TLS, with a certificate that the authority issued. Its callers trust the authority.
func (a *Authority) Launch(served Certificate, arguments ...string) *Process {
	a.t.Helper()
	arguments = append(arguments, "--tls-cert-file", served.CertFile, "--tls-key-file", served.KeyFile)
	return launch(&Process{Server: Server{secure: secureClient(a.t, a.Trust())}, DataDir: a.t.TempDir(), t: a.t, arguments: arguments})
}

// Showing returns the same TLS server, whose callers show a client certificate, whoever issued it.
func (s *Server) Showing(t testing.TB, shown Certificate) *Server {
	config := s.secure.Transport.(*http.Transport).TLSClientConfig.Clone()
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &shown.Certificate, nil }
	return &Server{URL: s.URL, Key: s.Key, secure: secureClient(t, config)}
}

func secureClient(t testing.TB, config *tls.Config) *http.Client {
	client := &http.Client{Timeout: web.Timeout, Transport: &http.Transport{TLSClientConfig: config}}
	t.Cleanup(client.CloseIdleConnections)
	return client
}
