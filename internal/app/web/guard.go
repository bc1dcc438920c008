// Package web holds what the playground and the operator view share: the guard
// in front of them, and their look.
// The guard refuses requests from another origin or for an unknown host.
package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/internal/publicnet"
)

// policy allows no inline script or style, nothing from elsewhere, and no markup made from a string.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// Guard refuses requests from another origin, and those for a host that is not loopback,
// the address that the connection came to, or one of hosts. Ports are not compared with hosts.
func Guard(hosts []string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		switch {
		case !knownHost(r, hosts):
			http.Error(w, "This page is not served under that host name. For the operator view, list it in BOT_OPERATOR_HOSTS.", http.StatusForbidden)
		case foreign(r):
			http.Error(w, "Requests from another origin are refused.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// SameToken compares in a time that says nothing of the token, not even its length.
func SameToken(given, want string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(want))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && want != ""
}

// hostname also takes a whole URL, which is what people paste into a list of hosts.
func hostname(hostPort string) string {
	parsed, err := url.Parse(hostPort)
	if err != nil || parsed.Host == "" {
		parsed = &url.URL{Host: hostPort}
	}
	return strings.ToLower(parsed.Hostname())
}

func knownHost(r *http.Request, hosts []string) bool {
	asked := hostname(r.Host)
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && asked == hostname(local.String()) {
		return true
	}
	return publicnet.IsLoopback(asked) || asked != "" && slices.ContainsFunc(hosts, func(host string) bool { return hostname(host) == asked })
}

// foreign lets a person follow a link from elsewhere: the other page can read nothing, and a GET changes nothing.
func foreign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if parsed, err := url.Parse(origin); err != nil || !strings.EqualFold(parsed.Host, r.Host) {
			return true
		}
	}
	switch r.Header.Get("Sec-Fetch-Site") {
	case "", "none", "same-origin":
		return false
	}
	return r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Dest") != "document"
}
