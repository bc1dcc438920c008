package request

import (
	"crypto/tls"

	"github.com/countersign-bot/countersign/internal/catalog"
)

func tlsConfig(api *catalog.API) *tls.Config {
	config := &tls.Config{RootCAs: api.RootCAs, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	if api.ClientCertificate != nil {
		// Config.Certificates would be withheld from a server that names other authorities, which hides the real fault.
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return api.ClientCertificate, nil }
	}
	return config
}
