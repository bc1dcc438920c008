// Package handshake tells a failed TLS handshake from other network errors, and says what to mend.
package handshake

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"slices"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Alerts, from section 6.2 of RFC 8446.
var (
	// aboutCertificate are bad_certificate, unsupported_certificate, certificate_revoked, certificate_expired,
	// certificate_unknown, unknown_ca, access_denied, decrypt_error and certificate_required.
	aboutCertificate = []tls.AlertError{42, 43, 44, 45, 46, 48, 49, 51, 116}
	// noAgreement are handshake_failure, protocol_version and insufficient_security.
	noAgreement = []tls.AlertError{40, 70, 71}
)

// Refused reports whether the server sent one of the alerts with which it gives up a handshake.
func Refused(err error) bool { return isAlert(err, aboutCertificate) || isAlert(err, noAgreement) }

// isAlert compares texts, because crypto/tls does not export the type of an alert that it receives.
func isAlert(err error, alerts []tls.AlertError) bool {
	remote, ok := errors.AsType[*net.OpError](err)
	return ok && remote.Op == "remote error" && slices.ContainsFunc(alerts, func(alert tls.AlertError) bool { return alert.Error() == remote.Err.Error() })
}

// Fault is empty unless err is a failed handshake that trying again would not cure.
// certified says whether the client has a certificate.
func Fault(err error, certified bool) (fault messages.Message) {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, misnamed := errors.AsType[x509.HostnameError](err)
	invalid, _ := errors.AsType[x509.CertificateInvalidError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case misnamed:
		return messages.Sentences(messages.APIUntrusted, messages.MendHostName)
	case invalid.Reason == x509.Expired:
		return messages.Sentences(messages.APIUntrusted, messages.MendExpiry)
	case untrusted:
		return messages.Sentences(messages.APIUntrusted, messages.MendAuthority)
	case notTLS, errors.Is(err, http.ErrSchemeMismatch):
		return messages.APIWithoutTLS
	case isAlert(err, aboutCertificate) && certified:
		return messages.ClientCertificateRefused
	case isAlert(err, aboutCertificate):
		return messages.ClientCertificateWanted
	case isAlert(err, noAgreement):
		return messages.HandshakeRefused
	}
	return fault
}
