// Package ask is `bot ask`: an agent's request over the HTTP API, and the wait for its outcome.
package ask

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net/url"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/messages"
)

const (
	longPoll = 30 * time.Second
	// The pause between tries grows from firstPause to longestPause.
	firstPause, longestPause = 100 * time.Millisecond, 2 * time.Second
)

// Request is one run.
type Request struct {
	URL         *url.URL
	Token, Tool string
	Typed       map[string]string
	Picks       map[string][]string
	Wait        time.Duration
	// Patience is how long the bot may be away before the card is made, and after the wait. During the wait, any outage is ridden out.
	Patience time.Duration
	// Progress is told what is being waited for.
	Progress io.Writer
}

type run struct {
	Request
	// session is the run's own, so that no other run is given its card.
	session string
	// waiting ends with the wait, or at an interrupt.
	waiting context.Context
	// card is the latest that is known of the request.
	card *Card
	// said is the last line of progress.
	said string
}

// Run asks, and waits for the outcome. Ending ctx withdraws the request.
func Run(ctx context.Context, request Request) Outcome {
	waiting, stop := context.WithTimeout(ctx, request.Wait)
	defer stop()
	r := &run{Request: request, session: "ask-" + rand.Text(), waiting: waiting}
	answer, err := r.invoke(context.WithoutCancel(ctx))
	switch {
	case err != nil:
		return Failed(core.CodeUnavailable, err.Error())
	case answer.Confirmation == nil:
		return withoutCard(answer)
	}
	return r.follow(ctx, answer)
}

// invoke goes on after the wait if a try may have made a card, since only its answer says what to withdraw.
func (r *run) invoke(ctx context.Context) (Answer, error) {
	body, inDoubt := &call{Session: r.session, RequestID: r.session, Tool: r.Tool, Typed: r.Typed, Picks: r.Picks}, false
	for since, tries := time.Now(), 0; ; tries++ {
		answer, err := r.send(ctx, r.URL.JoinPath("v1", "invoke"), body)
		failed, passing := errors.AsType[setback](err)
		if !passing {
			return answer, err
		}
		inDoubt = inDoubt || !failed.harmless
		if failed.limited > 0 && r.waiting.Err() == nil {
			since = time.Now().Add(failed.limited)
		}
		if time.Since(since) < r.Patience {
			r.say(messages.AskTryingAgain(err.Error()))
			pausing := r.waiting
			if inDoubt {
				pausing = ctx
			}
			if pause(pausing, tries, failed.limited) {
				continue
			}
		}
		if inDoubt {
			return answer, errors.New(messages.AskInDoubt(err.Error()).String())
		}
		return answer, errors.New(messages.AskNotMade(err.Error()).String())
	}
}

// follow reads the card, and any that takes its place, to its end. interrupted ends at an interrupt.
func (r *run) follow(interrupted context.Context, answer Answer) Outcome {
	// A card is withdrawn by what was read after the wait, so that a plan which has begun meanwhile is left to finish.
	var readAfterWait, withdrawn bool
	var triedToWithdraw string
	for {
		if answer.Confirmation == nil {
			return r.lost(answer.Text)
		}
		r.card = answer.Confirmation
		id, state, wait := r.card.ID, r.card.State, longPoll
		unsent := state == core.StatePending || state == core.StateScheduled
		stoppable := unsent || interrupted.Err() != nil && state == core.StateExecuting && len(r.card.Steps) > 0
		switch {
		case state == core.StateSuperseded && r.card.Successor != "":
			r.say(messages.AskReplaced)
			id, wait = r.card.Successor, 0
		case !unsent && state != core.StateExecuting && state != core.StateAccepted:
			return ofCard(answer, withdrawn && interrupted.Err() == nil)
		case stoppable && readAfterWait && triedToWithdraw != id:
			cancelled, err := r.persist(interrupted, r.URL.JoinPath("v1", "cancel"), &call{Session: r.session, RequestID: r.session + id, Confirmation: id})
			if err != nil {
				return r.lost(err.Error())
			}
			if triedToWithdraw, withdrawn, wait = id, cancelled.Status == core.StatusCancelled, 0; withdrawn && cancelled.Confirmation != nil {
				answer = cancelled
				continue
			}
		case unsent && readAfterWait:
			return r.lost(messages.AskWithdrawalRefused.String())
		case r.waiting.Err() != nil && !readAfterWait:
			wait = 0
		default:
			r.say(standing(r.card))
		}
		var err error
		if answer, readAfterWait, err = r.read(interrupted, id, wait); err != nil {
			return r.lost(err.Error())
		}
	}
}

// read waits for a change, but not past the end of the wait or an interrupt.
func (r *run) read(interrupted context.Context, id string, wait time.Duration) (_ Answer, afterWait bool, err error) {
	address, until := r.URL.JoinPath("v1", "confirmations", id), r.waiting
	if until.Err() != nil {
		until = interrupted
	}
	if wait > 0 && until.Err() == nil {
		polling := *address
		polling.RawQuery = "wait=" + wait.String()
		began := time.Now()
		answer, err := r.retry(until, &polling, nil)
		// The bot answers at once for a card that is scheduled or accepted, and while it stops.
		if c := answer.Confirmation; c != nil && c.State == r.card.State {
			_ = clock.Sleep(until, clock.System, longestPause-time.Since(began))
		}
		if until.Err() == nil {
			return answer, until == interrupted, err
		}
	} else if wait > 0 {
		time.Sleep(longestPause / 2)
	}
	afterWait = r.waiting.Err() != nil
	answer, err := r.persist(interrupted, address, nil)
	return answer, afterWait, err
}

// persist is retry until the wait is over, and then for as long as its patience lasts.
func (r *run) persist(ctx context.Context, address *url.URL, body *call) (Answer, error) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(r.waiting, func() {
		_ = clock.Sleep(ctx, clock.System, r.Patience)
		stop()
	})()
	return r.retry(ctx, address, body)
}

// retry makes a call until the bot answers it or ctx ends.
func (r *run) retry(ctx context.Context, address *url.URL, body *call) (Answer, error) {
	var last error
	for tries := 0; ; tries++ {
		answer, err := r.send(ctx, address, body)
		failed, passing := errors.AsType[setback](err)
		if !passing {
			return answer, err
		}
		if last == nil || ctx.Err() == nil {
			last = err
		}
		if ctx.Err() == nil && tries == 0 {
			r.say(messages.AskTryingAgain(err.Error()))
		}
		if !pause(ctx, tries, failed.limited) {
			return answer, last
		}
	}
}

// pause is uneven, so that the runs which lost the bot together do not come back together.
func pause(ctx context.Context, tries int, atLeast time.Duration) (goOn bool) {
	length := min(firstPause<<min(tries, 10), longestPause)
	return ctx.Err() == nil && clock.Sleep(ctx, clock.System, atLeast+length/2+mathrand.N(length/2)) == nil
}

func (r *run) say(words messages.Message) {
	if line := oneLine(words.String()); line != r.said {
		r.said = line
		fmt.Fprintln(r.Progress, line)
	}
}

// lost is the end of a run whose card may still be open.
func (r *run) lost(why string) Outcome {
	outcome := Failed(core.CodeUnavailable, messages.AskLost(r.card.ID, why).String())
	outcome.Confirmation = r.card
	return outcome
}
