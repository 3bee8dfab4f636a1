package server

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"testing"
	"time"
)

func TestCertificateCountsWhileOneWholeChainHolds(t *testing.T) {
	now := time.Now()
	leaf := &x509.Certificate{NotAfter: now.Add(time.Hour)}
	leaf.Subject.FillFromRDNSequence(&pkix.RDNSequence{{{Type: commonName, Value: "trino"}}})
	expired := []*x509.Certificate{leaf, {NotAfter: now.Add(-time.Second)}}
	renewed := []*x509.Certificate{leaf, {NotAfter: now.Add(time.Hour)}}

	if caller, err := certified([][]*x509.Certificate{expired}, now); err == nil {
		t.Errorf("under an authority that has expired, got the caller %+v", caller)
	}
	if caller, err := certified([][]*x509.Certificate{expired, renewed}, now); err != nil || caller.Name != "trino" || caller.IsServiceAdmin {
		t.Errorf("under a renewed authority, got %+v, %v; want the plain user trino", caller, err)
	}
}
