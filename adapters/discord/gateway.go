package discord

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gorilla/websocket"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/retry"
)

// maxFailedResumes is how often in a row a resume may get no answer before the session is given up.
const maxFailedResumes = 3

var errSilent = errors.New("no answer in time")

// fatalCloses are the codes after which Discord forbids reconnecting.
var fatalCloses = map[int]string{
	4004: "the bot token was refused. " + mendToken,
	4010: "the shard was refused. Check what DISCORD_API_URL points at.",
	4011: "the bot is in too many servers for one connection. Open a sharded session and pass it as discord.Options.Session.",
	4012: "the API version is no longer served. Upgrade Countersign.",
	4013: "the intents are not valid. Upgrade Countersign.",
	4014: "an intent is not allowed. Check Privileged Gateway Intents on the Bot page of the Developer Portal, and restart.",
}

// gateway keeps one connection to Discord for as long as this replica holds the platform.
type gateway struct {
	*Adapter
	in       *intake
	pace     pace
	handover handover
	// session is nil unless there is one to resume. It outlives a lost hold, so that
	// what was said while the database restarted is replayed.
	session *session
}

func newGateway(a *Adapter, in *intake) *gateway {
	return &gateway{Adapter: a, in: in, pace: pace{patience: a.patience}, handover: handover{in: in}}
}

func (g *gateway) serve(ctx context.Context) error {
	// Waiting a moment keeps the first replica from being ready before it can hear anybody.
	standby := time.AfterFunc(g.patience.standby, func() { g.in.health.setConnection(nil) })
	defer standby.Stop()
	for {
		err := g.in.inlet.Hold(ctx, func(held context.Context) error {
			standby.Stop()
			g.session = g.handover.take(held, g.session)
			err := g.stayConnected(held)
			// A hold that was lost may be another's by now, and the position with it.
			if ctx.Err() != nil && g.session != nil {
				g.handover.save(context.WithoutCancel(ctx), g.session)
			}
			return err
		})
		if permanent(err) || ctx.Err() != nil {
			return unlessStopped(ctx, err)
		}
		g.in.log.Warn("lost the hold on Discord's gateway", "error", err)
		standby.Reset(g.patience.standby)
		retry.System.Wait(ctx, g.patience.reconnect)
	}
}

// stayConnected returns nil when ctx ends, and a permanent error on a fatal close.
func (g *gateway) stayConnected(ctx context.Context) error {
	for ctx.Err() == nil && (g.session != nil || g.mayIdentify(ctx)) {
		resuming := g.session != nil
		lasted, err := g.connect(ctx)
		if ctx.Err() != nil {
			return unlessStopped(ctx, err)
		}
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && fatalCloses[closed.Code] != "" {
			return &adapters.PermanentError{Advice: fmt.Sprintf("Discord closed the gateway with code %d: %s", closed.Code, fatalCloses[closed.Code])}
		}
		if resuming && !resumable(err) {
			g.in.log.Warn("Discord's session has ended, so what is said before the next one begins is not heard", "reason", err)
		} else if lasted == 0 {
			g.in.health.setConnection(fmt.Errorf("cannot connect to Discord's gateway, and will try again: %w", err))
		}
		pause := g.pace.afterLoss(lasted)
		g.in.log.Info("reconnecting to Discord's gateway", "reason", err, "after", pause, "resume", g.session != nil)
		if !retry.System.Wait(ctx, pause) {
			break
		}
	}
	return nil
}

// mayIdentify waits until both this process's budget and Discord's allow an identify.
func (g *gateway) mayIdentify(ctx context.Context) bool {
	var answer struct {
		Allowance allowance `json:"session_start_limit"`
	}
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	_ = g.rest.get(lookup, "gateway/bot", &answer) // without it, the process's own budget still holds
	wait := max(g.pace.reserveIdentify(time.Now()), answer.Allowance.wait())
	if wait > g.patience.identify {
		g.in.health.setConnection(fmt.Errorf("waiting %s before connecting, because Discord resets the token after 1,000 connections in a day; look in the log for what keeps ending them", wait.Round(time.Second)))
	}
	return retry.System.Wait(ctx, wait)
}

// connect runs one connection to its end, and returns how long it was live.
func (g *gateway) connect(ctx context.Context) (time.Duration, error) {
	s, resuming := g.session, g.session != nil
	if !resuming {
		s = newSession(g.in, position{})
	}
	_ = s.library.Close() // waits until the library has let go of any last connection
	l := &link{token: s.library.Token, session: s}
	l.ctx, l.end = context.WithCancelCause(ctx)
	if !s.unreachable {
		l.address = s.lastSaved().URL
	}
	s.library.Dialer = l.dialer()

	lasted := g.run(s, l)
	err := context.Cause(l.ctx)
	if l.closed != nil {
		<-l.closed
	}
	switch unreached := l.closed == nil || errors.As(err, new(dialError)); {
	case !resumable(err) || s.lastSaved().Session == "":
		if g.session = nil; unreached {
			g.pace.refundIdentify()
		}
	case lasted > 0 || ctx.Err() != nil:
		g.session, s.failedResumes, s.unreachable = s, 0, false
	case unreached:
		s.unreachable = l.closed != nil && !s.unreachable
	default:
		if s.failedResumes++; s.failedResumes == maxFailedResumes {
			g.session = nil
		}
	}
	return lasted, err
}

func (g *gateway) run(s *session, l *link) time.Duration {
	// Open takes no context. Ending the link fails the read that it waits on.
	watchdog := time.AfterFunc(g.patience.open, func() { l.end(errSilent) })
	s.library.Client = g.rest.within(l.ctx)
	err := s.library.Open()
	watchdog.Stop()
	if err != nil {
		l.end(g.rest.explain(err, ""))
		return 0
	}
	opened := time.Now()
	g.handover.save(l.ctx, s)
	g.in.health.setConnection(nil)
	for look := 1; retry.System.Wait(l.ctx, g.patience.save/looksPerSave); look++ {
		if look%looksPerSave == 0 || s.reached().Sequence-s.lastSaved().Sequence >= longestReplay {
			g.handover.save(l.ctx, s)
		}
	}
	return max(time.Since(opened), 1)
}

func resumable(err error) bool {
	const badSequence, timedOut = 4007, 4009
	return !errors.Is(err, errSessionLost) && !websocket.IsCloseError(err, badSequence, timedOut)
}
