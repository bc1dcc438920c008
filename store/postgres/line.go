package postgres

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// pingAfter is how long a connection may lie idle and still be used untried.
const pingAfter = time.Second

// line is one of the pool's sockets, from before it is dialled.
type line struct {
	net.Conn
	// alive ends when the line is cut or closed.
	alive context.Context
	cut   context.CancelCauseFunc
	// waiting means that the server owes it something, and has sent nothing since movedAt.
	waiting atomic.Bool
	movedAt moment
	// backend is nil while the line connects.
	backend atomic.Pointer[backend]
}

// backend is the process at a line's other end.
type backend struct {
	pid         int32
	serverStart time.Time
	standby     bool
}

// moment is a time on the monotonic clock that goroutines can share.
type moment struct{ sinceStart atomic.Int64 }

var processStart = time.Now()

func (m *moment) mark() { m.sinceStart.Store(int64(time.Since(processStart))) }
func (m *moment) age() time.Duration {
	return time.Since(processStart) - time.Duration(m.sinceStart.Load())
}

func lineOf(conn *pgx.Conn) *line {
	socket := conn.PgConn().Conn()
	if encrypted, ok := socket.(*tls.Conn); ok {
		socket = encrypted.NetConn()
	}
	return socket.(*line)
}

func (l *line) Read(p []byte) (int, error)  { return l.moved(l.Conn.Read(p)) }
func (l *line) Write(p []byte) (int, error) { return l.moved(l.Conn.Write(p)) }

func (l *line) moved(n int, err error) (int, error) {
	if n > 0 {
		l.movedAt.mark()
	}
	return n, l.explain(err)
}

func (l *line) explain(err error) error {
	if err != nil && l.alive.Err() != nil {
		return context.Cause(l.alive)
	}
	return err
}

func (l *line) Close() error {
	err := l.Conn.Close()
	l.cut(net.ErrClosed)
	return err
}

func (l *line) await() {
	l.movedAt.mark()
	l.waiting.Store(true)
}

func (l *line) stalled(quiet time.Duration) bool { return l.waiting.Load() && l.movedAt.age() >= quiet }

// attach puts every lookup, connection and statement of a pool under the watch.
func (w *watch) attach(pool *pgxpool.Config) {
	config := pool.ConnConfig
	w.direct = config.Copy()
	config.Tracer = tracer{w}
	config.LookupFunc = func(ctx context.Context, host string) ([]string, error) {
		l, ctx, done := w.newLine(ctx)
		defer done()
		defer l.cut(net.ErrClosed)
		addresses, err := w.direct.LookupFunc(ctx, host)
		return addresses, l.explain(err)
	}
	config.DialFunc = func(ctx context.Context, network, address string) (_ net.Conn, err error) {
		l, ctx, done := w.newLine(ctx)
		defer done()
		if l.Conn, err = w.dial(ctx, network, address); err != nil {
			defer l.cut(net.ErrClosed)
			return nil, l.explain(err)
		}
		context.AfterFunc(l.alive, func() { _ = l.Conn.Close() })
		return l, nil
	}
	// The pool's own ping is not traced, so it is left only to discard a connection that failed this one.
	pool.ShouldPing = func(ctx context.Context, idle pgxpool.ShouldPingParams) bool {
		if idle.IdleDuration < pingAfter {
			return false
		}
		_, err := idle.Conn.Exec(ctx, `-- ping`)
		return err != nil
	}
}

// tracer tells a line when a statement waits on it.
type tracer struct{ watch *watch }

func (tracer) TraceQueryStart(ctx context.Context, conn *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	lineOf(conn).await()
	return ctx
}

func (tracer) TraceBatchStart(ctx context.Context, conn *pgx.Conn, _ pgx.TraceBatchStartData) context.Context {
	lineOf(conn).await()
	return ctx
}

func (tracer) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

func (t tracer) TraceQueryEnd(_ context.Context, conn *pgx.Conn, _ pgx.TraceQueryEndData) {
	t.end(conn)
}

func (t tracer) TraceBatchEnd(_ context.Context, conn *pgx.Conn, _ pgx.TraceBatchEndData) {
	t.end(conn)
}

// end leaves a line waiting if its caller gave up: pgx keeps its place in the pool until the server hangs up.
func (t tracer) end(conn *pgx.Conn) {
	if !conn.IsClosed() {
		lineOf(conn).waiting.Store(false)
		t.watch.answeredAt.mark()
	}
}

func (tracer) TraceConnectStart(ctx context.Context, _ pgx.TraceConnectStartData) context.Context {
	return ctx
}

func (t tracer) TraceConnectEnd(_ context.Context, end pgx.TraceConnectEndData) {
	if end.Err != nil {
		t.watch.shunned.Store(nil)
	}
}
