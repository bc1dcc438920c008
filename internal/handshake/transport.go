package handshake

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync/atomic"
	"syscall"
)

// ErrUnread means that the request was written, but that the server certainly did not read it.
var ErrUnread = errors.New("the server refused the handshake")

// Transport reports a handshake that fails late. In TLS 1.3 the client finishes first, and writes its request while the
// server judges its certificate. A server reads no request before that, and crypto/tls offers it no later check.
type Transport struct{ *http.Transport }

// Watch takes over a transport that has a DialContext.
func Watch(transport *http.Transport) Transport {
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return hearingConn{conn}, nil
	}
	return Transport{transport}
}

// RoundTrip gives [ErrUnread] only if the request's one connection was new, and the first that came back on it was a handshake's alert.
func (t Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.Transport.RoundTrip(request)
	}
	var connections atomic.Int32
	var unjudged atomic.Pointer[tls.Conn]
	response, err := t.Transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GotConn: func(got httptrace.GotConnInfo) {
			conn, _ := got.Conn.(*tls.Conn)
			if connections.Add(1) > 1 || got.Reused {
				conn = nil
			}
			unjudged.Store(conn)
		},
		GotFirstResponseByte: func() { unjudged.Store(nil) },
	})))
	if conn := unjudged.Load(); err != nil && conn != nil && conn.ConnectionState().Version >= tls.VersionTLS13 {
		if cause := lastWord(conn, err); Refused(cause) {
			return nil, fmt.Errorf("%w: %w", ErrUnread, cause)
		}
	}
	return response, err
}

// lastWord is the error that ended reading. The connection keeps it, while net/http gives whichever failure it meets first.
func lastWord(conn *tls.Conn, err error) error {
	// An HTTP/2 connection may outlive a failed request, and net/http does not export the error for one that never started.
	if conn.ConnectionState().NegotiatedProtocol == "h2" && !errors.Is(err, net.ErrClosed) && !strings.Contains(err.Error(), "could not be established") {
		return err
	}
	_ = conn.NetConn().Close() // It is of no more use, and so the read cannot wait.
	_, err = conn.Read(make([]byte, 1))
	return err
}

// hearingConn leaves it to the reader to find that the server has hung up.
// After a failed write, net/http would close the connection with the server's alert unread.
type hearingConn struct{ net.Conn }

func (c hearingConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	if errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return len(data), nil
	}
	return n, err
}
