package postgres

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// A deadline cannot tell a silent connection from a long statement, and keepalives miss one that a
// proxy still acknowledges. So when a line has waited for a while, the watch asks the server over a
// new connection whether it is at work for that line, and cuts the line if not. If the new connection
// is silent too, the database is away: every call fails at once, until the watch reaches it again.

var errSilent = errors.New("the database does not answer")

// bounds are how long the store waits. Silence costs a call quiet + verdict at most, and only once.
type bounds struct {
	// quiet is how long a line may wait before the server is asked about it.
	quiet time.Duration
	// reach is how long the watch tries one address, and verdict all of them, before the database is away.
	reach, verdict time.Duration
	// call ends a wait on a server that is at work: for a lock, a disk or a standby.
	call time.Duration
}

var usualBounds = bounds{quiet: 2 * time.Second, reach: 4 * time.Second, verdict: 5 * time.Second, call: 8 * time.Second}

const looksPerQuiet = 8

type watch struct {
	// direct makes connections that are not watched.
	direct *pgx.ConnConfig
	pool   *pgxpool.Pool
	logger *slog.Logger
	// bounds are shortened only by tests.
	bounds     atomic.Pointer[bounds]
	answeredAt moment
	// shunned are the addresses that held up the way to the server, until connecting without them fails.
	shunned atomic.Pointer[[]string]
	stop    func()

	mu    sync.Mutex
	lines map[*line]struct{}
	away  bool
}

func (w *watch) start(pool *pgxpool.Pool, logger *slog.Logger) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	w.pool, w.logger, w.stop = pool, logger, func() { cancel(); running.Wait() }
	w.bounds.Store(&usualBounds)
	running.Go(func() {
		for {
			bounds := w.bounds.Load()
			select {
			case <-ctx.Done():
				return
			case <-time.After(bounds.quiet / looksPerQuiet):
			}
			if w.isAway() || len(w.stalled(bounds)) > 0 {
				w.investigate(ctx, bounds)
			}
		}
	})
}

// newLine returns a waiting line, and a context that also ends if that is cut.
func (w *watch) newLine(ctx context.Context) (*line, context.Context, func()) {
	l := &line{}
	l.alive, l.cut = context.WithCancelCause(context.Background())
	l.await()
	ctx, cancel := context.WithCancel(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.away {
		l.cut(errSilent)
		cancel()
	}
	if w.lines == nil {
		w.lines = map[*line]struct{}{}
	}
	w.lines[l] = struct{}{}
	context.AfterFunc(l.alive, func() {
		cancel()
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.lines, l)
	})
	return l, ctx, cancel
}

func (w *watch) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if shunned := w.shunned.Load(); shunned != nil && slices.Contains(*shunned, address) {
		return nil, errors.New("it was silent a moment ago")
	}
	return w.direct.DialFunc(ctx, network, address)
}

func (w *watch) isAway() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.away
}

func (w *watch) setAway(away bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if away && !w.away {
		w.logger.Warn("the database does not answer, so calls fail until it does")
		for l := range w.lines {
			l.cut(errSilent)
		}
	}
	w.away = away
}

func (w *watch) stalled(bounds *bounds) []*line {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(w.lines)), func(l *line) bool { return !l.stalled(bounds.quiet) })
}

func (w *watch) investigate(ctx context.Context, bounds *bounds) {
	began := time.Now()
	othersAnswered := func() bool { return w.answeredAt.age() < time.Since(began) }
	overdue := time.AfterFunc(bounds.verdict, func() { w.setAway(!othersAnswered()) })
	suspects, working, err := w.ask(ctx, bounds)
	overdue.Stop()
	if ctx.Err() != nil {
		return
	}
	if err != nil {
		w.shunned.Store(nil)
		suspects = w.stalled(bounds)
		const tooManyConnections = "53300"
		if othersAnswered() || sqlState(err) == tooManyConnections {
			// A server that has no room for the question may well be at work.
			working, err = func(*backend) bool { return true }, nil
		}
	}
	w.setAway(pgconn.Timeout(err) || errors.Is(err, context.DeadlineExceeded))
	for _, l := range suspects {
		switch backend := l.backend.Load(); {
		case !l.stalled(bounds.quiet):
		case err == nil && backend != nil && working(backend):
			l.movedAt.mark()
		default:
			if backend != nil {
				w.pool.Reset() // What silenced this one has likely silenced those that are idle.
			}
			l.cut(errSilent)
		}
	}
}

// atWork lists the processes that are not waiting for their client, or whose answer may be on its way.
const atWork = `
SELECT pg_postmaster_start_time(), ARRAY(
    SELECT pid FROM pg_stat_activity WHERE wait_event_type IS DISTINCT FROM 'Client' OR state_change > now() - $1::interval)`

// ask returns the lines that were stalled when the server was asked, and what it said.
func (w *watch) ask(ctx context.Context, bounds *bounds) (suspects []*line, working func(*backend) bool, err error) {
	conn, err := w.reach(ctx, bounds)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, bounds.reach)
	defer cancel()
	defer conn.Close(ctx)
	suspects = w.stalled(bounds)
	var serverStart time.Time
	var pids []int32
	err = conn.QueryRow(ctx, atWork, pgx.QueryExecModeExec, bounds.quiet/2).Scan(&serverStart, &pids)
	return suspects, func(b *backend) bool {
		if !b.serverStart.Equal(serverStart) {
			return b.standby // Several standbys may share an address, but another primary has replaced the first.
		}
		return slices.Contains(pids, b.pid)
	}, err
}

// reach connects, and spares the pool the addresses that were slow to fail.
func (w *watch) reach(ctx context.Context, bounds *bounds) (*pgx.Conn, error) {
	var mu sync.Mutex // pgx also dials to cancel a statement, in the background.
	var last string
	var dialled time.Time
	var slow []string
	config := w.direct.Copy()
	config.ConnectTimeout = bounds.reach
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		mu.Lock()
		if address != last {
			if last != "" && time.Since(dialled) >= bounds.quiet {
				slow = append(slow, last)
			}
			last, dialled = address, time.Now()
		}
		mu.Unlock()
		return w.dial(ctx, network, address)
	}
	conn, err := pgx.ConnectConfig(ctx, config)
	mu.Lock()
	defer mu.Unlock()
	if err == nil && slow != nil {
		w.shunned.Store(new(slices.Clone(slow)))
	}
	return conn, err
}
