package tlsfiles

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

// rereadInterval bounds how often handshakes make the files be read.
const rereadInterval = time.Second

// A Pair is a certificate and its key, which follow their files. It is safe for concurrent use.
type Pair struct {
	certFile, keyFile string
	log               *slog.Logger

	mu        sync.Mutex
	current   *tls.Certificate
	cert, key []byte // what current was made from
	read      time.Time
	fault     string // the last one logged, so that a broken renewal is logged once
}

// LoadPair fails unless the files hold a certificate that is valid now, and its key.
func LoadPair(certFile, keyFile string, log *slog.Logger) (*Pair, error) {
	p := &Pair{certFile: certFile, keyFile: keyFile, log: log}
	if _, err := p.load(); err != nil {
		return nil, err
	}
	return p, nil
}

// Certificate returns the last good pair that the files held. It suits tls.Config.GetCertificate.
func (p *Pair) Certificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.read) < rereadInterval {
		return p.current, nil
	}
	changed, err := p.load()
	switch {
	case err == nil:
		p.fault = ""
		if changed {
			p.log.Info("serving a renewed TLS certificate", "expires", p.current.Leaf.NotAfter)
		}
	case err.Error() != p.fault:
		p.fault = err.Error()
		p.log.Error("the renewed TLS files cannot be used, so the old pair stays", "error", p.fault, "expires", p.current.Leaf.NotAfter)
	}
	return p.current, nil
}

// load compares contents, not times: a renewal may swap a link, or copy a file with its old time.
func (p *Pair) load() (changed bool, err error) {
	p.read = time.Now()
	cert, err := os.ReadFile(p.certFile)
	if err != nil {
		return false, err
	}
	key, err := os.ReadFile(p.keyFile)
	if err != nil {
		return false, err
	}
	if p.current != nil && bytes.Equal(cert, p.cert) && bytes.Equal(key, p.key) {
		return false, nil
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return false, fmt.Errorf("%q and %q must be a certificate and its unencrypted key, in PEM: %w", p.certFile, p.keyFile, err)
	}
	from := pair.Leaf.NotBefore
	to := pair.Leaf.NotAfter
	if p.read.Before(from) || p.read.After(to) {
		return false, fmt.Errorf("the certificate in %q is valid only from %s to %s; renew it, or check the clock",
			p.certFile, from.Format(time.RFC3339), to.Format(time.RFC3339))
	}
	p.current = &pair
	p.cert = cert
	p.key = key
	return true, nil
}
