package pgtest

import (
	"crypto/tls"
	"net"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Proxy is the network between a client and Postgres, on a loopback port. A connection that it
// silences stays open at both ends and is acknowledged, so that keepalives notice nothing.
type Proxy struct {
	// URL reaches the database through it.
	URL string

	mu               sync.Mutex
	network, address string
	silent, closed   bool
	links            []*link
}

// link is one connection. What is dropped once is dropped for good.
type link struct {
	client, server            net.Conn
	dropRequests, dropAnswers atomic.Bool
}

// NewProxy starts a proxy before the database at url.
func NewProxy(t testing.TB, url string) *Proxy {
	t.Helper()
	return serve(t, url, listen(t))
}

// NewTLSProxy is [NewProxy] with TLS between the client and the proxy.
func NewTLSProxy(t testing.TB, url string) *Proxy {
	t.Helper()
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	p := serve(t, url, tls.NewListener(listen(t), &tls.Config{Certificates: certified.TLS.Certificates, NextProtos: []string{"postgresql"}}))
	p.URL = strings.Replace(p.URL, "sslmode=disable", "sslmode=require&sslnegotiation=direct", 1)
	return p
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Require(t, err)
	return listener
}

func serve(t testing.TB, url string, listener net.Listener) *Proxy {
	t.Helper()
	p := &Proxy{URL: at(t, url, listener.Addr().String())}
	p.Redirect(t, url)
	var running sync.WaitGroup
	running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			if l := p.connect(client); l != nil {
				running.Go(func() { relay(l.server, l.client, &l.dropRequests) })
				running.Go(func() { relay(l.client, l.server, &l.dropAnswers) })
			}
		}
	})
	t.Cleanup(func() {
		_ = listener.Close()
		p.change(func() { p.closed = true }, (*link).cut)
		running.Wait()
	})
	return p
}

// Redirect sends new connections to the server of another URL, as a change of DNS would.
func (p *Proxy) Redirect(t testing.TB, url string) {
	t.Helper()
	config, err := pgconn.ParseConfig(url)
	Require(t, err)
	p.change(func() { p.network, p.address = pgconn.NetworkAddress(config.Host, config.Port) }, func(*link) {})
}

// SilenceOpen drops all data on the connections that are open. New ones work.
func (p *Proxy) SilenceOpen() { p.change(func() {}, (*link).silence) }

// SilenceAll drops all data on the open connections, and on those that are made before [Proxy.Mend].
func (p *Proxy) SilenceAll() { p.change(func() { p.silent = true }, (*link).silence) }

// DropAnswers lets Postgres do what the open connections ask, and loses what it answers.
func (p *Proxy) DropAnswers() { p.change(func() {}, func(l *link) { l.dropAnswers.Store(true) }) }

// Cut closes the open connections at both ends.
func (p *Proxy) Cut() { p.change(func() {}, (*link).cut) }

// Mend lets new connections work again.
func (p *Proxy) Mend() { p.change(func() { p.silent = false }, func(*link) {}) }

// Accepted counts the connections that have been made through it.
func (p *Proxy) Accepted() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.links)
}

func (p *Proxy) change(own func(), each func(*link)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	own()
	for _, l := range p.links {
		each(l)
	}
}

func (p *Proxy) connect(client net.Conn) *link {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		_ = client.Close()
		return nil
	}
	server, err := net.Dial(p.network, p.address)
	if err != nil {
		_ = client.Close()
		return nil
	}
	l := &link{client: client, server: server}
	if p.silent {
		l.silence()
	}
	p.links = append(p.links, l)
	return l
}

func (l *link) cut() { _, _ = l.client.Close(), l.server.Close() }

func (l *link) silence() {
	l.dropRequests.Store(true)
	l.dropAnswers.Store(true)
}

// relay passes on data and its end, unless they are to be dropped.
func relay(to, from net.Conn, drop *atomic.Bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		switch {
		case drop.Load():
		case err != nil:
			_ = to.Close()
		default:
			_, _ = to.Write(buffer[:n])
		}
		if err != nil {
			return
		}
	}
}

// Either returns a URL that lists the hosts of several proxies' URLs, in order.
func Either(t testing.TB, proxies ...*Proxy) string {
	t.Helper()
	hosts := make([]string, len(proxies))
	for i, p := range proxies {
		hosts[i] = parse(t, p.URL).Host
	}
	return at(t, proxies[0].URL, strings.Join(hosts, ","))
}

// at returns a database's URL with another host and port.
func at(t testing.TB, database, host string) string {
	t.Helper()
	address := parse(t, database)
	query := address.Query()
	query.Del("host")
	query.Del("port")
	address.Host, address.RawQuery = host, strings.ReplaceAll(query.Encode(), "+", "%20")
	return address.String()
}

func parse(t testing.TB, address string) *url.URL {
	t.Helper()
	parsed, err := url.Parse(address)
	Require(t, err)
	return parsed
}
