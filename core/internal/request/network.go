package request

import (
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"time"

	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/handshake"
	"github.com/countersign-bot/countersign/internal/publicnet"
)

const (
	idleConnections = 512
	readIdleTime    = 30 * time.Second
	// A write that meets a connection as the server closes it is unknown, so
	// writes give theirs up before the shortest common keep-alive, two seconds.
	writeIdleTime   = 1500 * time.Millisecond
	maxHeadersBytes = 256 << 10
	subscriberDial  = 10 * time.Second
)

// network holds an API's connections. net/http resends some requests by itself,
// so each request goes where that is either harmless or impossible.
type network struct {
	reads http.RoundTripper
	// writes speaks HTTP/1.1 only: HTTP/2 resends any bodiless request after some stream errors.
	writes http.RoundTripper
	// unshared never reuses a connection, which is the condition of every HTTP/1.1 resend.
	unshared http.RoundTripper
	// foreign means that all three are the host's own transport.
	foreign bool
}

func newNetwork(api *catalog.API, publicOnly bool, own http.RoundTripper) *network {
	if own != nil {
		return &network{reads: own, writes: own, unshared: own, foreign: true}
	}
	reads, writes, unshared := newTransport(api, publicOnly), newTransport(api, publicOnly), newTransport(api, publicOnly)
	reads.Protocols.SetHTTP2(true)
	reads.HTTP2 = &http.HTTP2Config{SendPingTimeout: 15 * time.Second}
	reads.IdleConnTimeout = readIdleTime
	writes.IdleConnTimeout = writeIdleTime
	unshared.DisableKeepAlives = true
	return &network{reads: reads, writes: writes, unshared: unshared}
}

func newTransport(api *catalog.API, publicOnly bool) handshake.Transport {
	dialer := &net.Dialer{Timeout: api.Timeout}
	transport := &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		DialContext:            dialer.DialContext,
		TLSClientConfig:        api.TLS(),
		TLSHandshakeTimeout:    api.Timeout,
		MaxIdleConnsPerHost:    idleConnections,
		MaxResponseHeaderBytes: maxHeadersBytes,
		Protocols:              new(http.Protocols),
	}
	transport.Protocols.SetHTTP1(true)
	if publicOnly {
		publicnet.Confine(transport)
	}
	return handshake.Watch(transport)
}

// roundTrip reports, beside an error, whether any of the request may have left.
func (n *network) roundTrip(request *http.Request, write bool) (response *http.Response, left bool, err error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	request = request.WithContext(httptrace.WithClientTrace(request.Context(), trace))

	transport := n.reads
	if write {
		transport = n.onlyOnce(request)
	}
	if response, err = transport.RoundTrip(request); err == nil {
		return response, true, nil
	}
	if n.foreign { // A host's transport need not report its connections, so its silence proves nothing.
		return nil, connected.Load() || !isDialError(err), err
	}
	return nil, connected.Load() && !errors.Is(err, handshake.ErrUnread), err
}

// onlyOnce makes a request impossible to replay, and returns the transport for it.
func (n *network) onlyOnce(request *http.Request) http.RoundTripper {
	request.GetBody = nil
	switch {
	case request.ContentLength > 0:
	case n.foreign:
		// Its pool is out of reach, but no transport can replay a body that it cannot rewind.
		request.Body = io.NopCloser(strings.NewReader(""))
	case looksIdempotent(request):
		return n.unshared
	}
	return n.writes
}

// looksIdempotent is net/http's own test for what it may resend.
func looksIdempotent(request *http.Request) bool {
	switch request.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete:
		return request.Header["Idempotency-Key"] != nil || request.Header["X-Idempotency-Key"] != nil
	}
	return true
}

func isDialError(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	return ok && operation.Op == "dial"
}

func (n *network) closeIdle() {
	if !n.foreign {
		n.reads.(handshake.Transport).CloseIdleConnections()
		n.writes.(handshake.Transport).CloseIdleConnections()
	}
}
