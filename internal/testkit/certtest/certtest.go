// Package certtest issues certificates for tests of TLS on the loopback address.
package certtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Authority is a private certificate authority.
type Authority struct {
	// File holds its certificate.
	File string
	t    testing.TB
	own  tls.Certificate
}

// New makes an authority whose files last as long as the test.
func New(t testing.TB) *Authority {
	a := &Authority{t: t}
	a.own = a.sign(&x509.Certificate{IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign}, time.Hour)
	a.File = a.write(&pem.Block{Type: "CERTIFICATE", Bytes: a.own.Leaf.Raw})
	return a
}

// Issue returns a file with a certificate and its key, for a client or for 127.0.0.1. A negative life has ended.
func (a *Authority) Issue(life time.Duration) string {
	issued := a.leaf(life)
	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	a.check(err)
	return a.write(&pem.Block{Type: "CERTIFICATE", Bytes: issued.Leaf.Raw}, &pem.Block{Type: "PRIVATE KEY", Bytes: key})
}

// Server is for a server on 127.0.0.1 that requires a client certificate from this authority.
func (a *Authority) Server(life time.Duration) *tls.Config {
	pool := x509.NewCertPool()
	pool.AddCert(a.own.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{a.leaf(life)}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: pool}
}

func (a *Authority) leaf(life time.Duration) tls.Certificate {
	return a.sign(&x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}, life)
}

func (a *Authority) sign(template *x509.Certificate, life time.Duration) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	a.check(err)
	template.Subject, template.NotBefore, template.NotAfter = pkix.Name{CommonName: rand.Text()}, time.Now().Add(-time.Hour), time.Now().Add(life)
	signer := a.own
	if template.IsCA {
		signer = tls.Certificate{Leaf: template, PrivateKey: key}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	a.check(err)
	leaf, err := x509.ParseCertificate(signed)
	a.check(err)
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key, Leaf: leaf}
}

func (a *Authority) write(blocks ...*pem.Block) string {
	var content []byte
	for _, block := range blocks {
		content = append(content, pem.EncodeToMemory(block)...)
	}
	path := filepath.Join(a.t.TempDir(), "certificate.pem")
	a.check(os.WriteFile(path, content, 0o600))
	return path
}

func (a *Authority) check(err error) {
	if err != nil {
		a.t.Fatal(err)
	}
}
