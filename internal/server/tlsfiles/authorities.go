// Package tlsfiles reads the PEM files that TLS needs.
package tlsfiles

import (
	"crypto/x509"
	"fmt"
	"os"
)

// Authorities returns the certificates in a file, as the only ones to trust.
func Authorities(path string) (*x509.CertPool, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%q holds no certificate; give a PEM file with a BEGIN CERTIFICATE block", path)
	}
	return pool, nil
}
