package simulation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

// People ask for jobs in chat, where their cards and alarms are then posted. They decide through a host that calls the engine.

const alarmsRepeatIn = 31 * time.Minute

var (
	logins  = []string{"ann", "bob", "cy"}
	periods = []time.Duration{8 * time.Second, 15 * time.Second, 30 * time.Second}
	// urges are how much more often than others an action is taken.
	urges = map[core.Action]int{core.ActionApprove: 30, core.ActionSettle: 10, core.ActionRetry: 10, core.ActionUndo: 2, core.ActionWithdraw: 1}
)

// orderAndApprove is the one act of a story that has only one tool.
func (w *world) orderAndApprove(ctx context.Context, d dice, id string) {
	ctx = context.WithValue(ctx, taskKey{}, id)
	w.order(ctx, d, id)
	w.sleep(10 * time.Second)
	var cards []string
	w.locked(func() { cards = slices.Clone(w.channels.cards) })
	for _, card := range cards {
		if c := w.look(ctx, d, card); c != nil {
			for _, user := range []string{c.RequestedBy.User, "fay", "finn"} {
				w.submit(ctx, d, c, decided{action: core.ActionApprove, user: user})
			}
		}
	}
}

// work has someone ask for a job, or do something to one of the latest cards that is open to it.
func (w *world) work(ctx context.Context, d dice, id string) {
	var cards []string
	w.locked(func() { cards = slices.Clone(w.channels.cards[max(0, len(w.channels.cards)-8):]) })
	d.Shuffle(len(cards), func(i, j int) { cards[i], cards[j] = cards[j], cards[i] })
	ctx = context.WithValue(ctx, taskKey{}, id)
	if d.chance(0.8) {
		for _, card := range cards[:min(len(cards), 3)] {
			if c := w.look(ctx, d, card); c != nil && w.decide(ctx, d, c) {
				return
			}
		}
	}
	w.order(ctx, d, id)
}

func (w *world) order(ctx context.Context, d dice, id string) {
	user := oneOf(d, everyone...)
	job := ordered{ticket: user + "-" + id, tool: oneOf(d, "onboard_or_stop", "onboard_or_continue", "onboard_or_undo", "lock_or_continue", "shift_or_undo", "grant_admin", "grant_admin")}
	job.tool = cmp.Or(w.only, job.tool)
	var args string
	switch {
	case job.picksRecords():
	case strings.HasPrefix(job.tool, "onboard"):
		job.teams = []string{"sales", oneOf(d, "support", "support", "payments")}
		args = fmt.Sprintf(`,"teams":[%q,%q]`, job.teams[0], job.teams[1])
	default:
		job.period = oneOf(d, periods...)
		args = fmt.Sprintf(`,"login":%q,"period":"%s"`, oneOf(d, logins...), job.period)
	}
	w.locked(func() { w.history.add(job) })
	say := func(event, text string) {
		w.perform(ctx, acted{event: event, user: user}, adapters.Event{
			Kind: adapters.EventMessage, Text: text, Message: event, Place: adapters.Place{Channel: "team", Thread: job.ticket},
		})
	}
	if say(job.ticket, fmt.Sprintf(`%s {"ticket":%q%s}`, job.tool, job.ticket, args)); job.picksRecords() {
		w.sleep(d.upTo(time.Second))
		say(job.ticket+"-pick", "all")
	}
}

func (o ordered) picksRecords() bool { return o.tool == "lock_or_continue" }

// host makes a call, and repeats it at any replica while it gets no answer.
func (w *world) host(d dice, do func(*core.Engine) (core.Result, error)) (result core.Result, worked bool) {
	for range 3 {
		w.sleep(d.delay())
		if r := w.anyReplica(d, func(*replica) bool { return true }); r != nil {
			if result, err := do(r.engine); err == nil {
				return result, result.Error == nil
			}
		}
	}
	return result, false
}

// look reads a card, or gives nil. A card that undoes another is left alone.
func (w *world) look(ctx context.Context, d dice, id string) *core.Confirmation {
	result, _ := w.host(d, func(e *core.Engine) (core.Result, error) {
		return e.Confirmation(ctx, core.ConfirmationRequest{Confirmation: id})
	})
	c := result.Confirmation
	if c == nil || c.Undoes != "" {
		return nil
	}
	// A restore makes a pending card unknown, and it can then be settled by someone who never saw it pending.
	if c.State == core.StatePending || c.State == core.StateUnknown {
		w.locked(func() { w.history.add(proposalOf(c)) })
	}
	return c
}

// stepsOf makes a single write look like a plan of one step.
func stepsOf(c *core.Confirmation) []core.Step {
	if len(c.Steps) > 0 {
		return c.Steps
	}
	return []core.Step{{Request: c.Request, Undo: c.Undo, Unsettled: c.State == core.StateUnknown}}
}

func proposalOf(c *core.Confirmation) proposed {
	words := func(r core.Request) string {
		return r.Method + " " + strings.TrimPrefix(r.URL, "http://127.0.0.1:1") + " " + r.Body
	}
	p := proposed{card: c.ID, ticket: strings.Trim(string(c.Arguments["ticket"]), `"`), notices: strings.Join(c.Notices, " ")}
	for _, step := range stepsOf(c) {
		line := line{write: words(step.Request)}
		if step.Undo != nil {
			line.undo = words(step.Undo.Request)
		}
		p.lines = append(p.lines, line)
	}
	return p
}

// unsettled is what a card wants someone's word on.
func unsettled(c *core.Confirmation) (open []decided) {
	for i, step := range stepsOf(c) {
		if step.Unsettled {
			open = append(open, decided{action: core.ActionSettle, step: i})
		}
		if step.Undo != nil && step.Undo.Unsettled {
			open = append(open, decided{action: core.ActionSettle, step: i, undo: true})
		}
	}
	return open
}

// decide reports whether the card offered anything. An approval is often followed at once by another, or by Withdraw.
func (w *world) decide(ctx context.Context, d dice, c *core.Confirmation) bool {
	var actions []core.Action
	for _, action := range c.Actions {
		actions = append(actions, slices.Repeat([]core.Action{action}, urges[action])...)
	}
	if len(actions) == 0 || len(actions) < 10 && d.chance(0.7) {
		return false
	}
	requester := c.RequestedBy.User
	press := decided{action: oneOf(d, actions...)}
	if press.action == core.ActionSettle {
		press = oneOf(d, unsettled(c)...)
	}
	press.user, press.happened = requester, press.action == core.ActionSettle && d.chance(0.6)
	if d.chance(0.1) {
		press.user = oneOf(d, everyone...)
	} else if ruled := len(c.Waiting) > 0 || slices.ContainsFunc(c.ApprovedBy, func(user string) bool { return user != requester }); ruled && press.action == core.ActionSettle {
		press.user = oneOf(d, finance...)
	}
	if press.action == core.ActionApprove {
		w.soon(ctx, d, c, 0.7, decided{action: core.ActionApprove, user: oneOf(d, finance...)})
		w.soon(ctx, d, c, 0.12, decided{action: core.ActionWithdraw, user: requester})
	}
	w.submit(ctx, d, c, press)
	return true
}

func (w *world) soon(ctx context.Context, d dice, c *core.Confirmation, odds float64, press decided) {
	task := taskOf(ctx) + string(press.action)
	if own := w.diceFor(task); d.chance(odds) {
		w.tasks.Go(func() {
			w.sleep(own.upTo(150 * time.Millisecond))
			w.submit(context.WithValue(ctx, taskKey{}, task), own, c, press)
		})
	}
}

func (w *world) submit(ctx context.Context, d dice, c *core.Confirmation, press decided) {
	press.card = c.ID
	w.locked(func() {
		// Whoever says that access has ended has seen to it. Of any other request, people may be wrong.
		if undo := stepsOf(c)[press.step].Undo; press.undo && press.happened && undo.After != "" {
			delete(w.directory.since, strings.TrimPrefix(undo.Request.URL, "http://127.0.0.1:1"))
		}
		w.history.add(press)
	})
	caller := core.Caller{Platform: platformName, User: press.user, Channel: "team", RequestID: fmt.Sprint(d.Uint64())}
	_, worked := w.host(d, func(e *core.Engine) (core.Result, error) {
		switch press.action {
		case core.ActionApprove:
			return e.Confirm(ctx, core.ConfirmRequest{Caller: caller, Confirmation: c.ID, Destructive: c.Destructive})
		case core.ActionWithdraw:
			return e.Cancel(ctx, core.CancelRequest{Caller: caller, Confirmation: c.ID})
		case core.ActionRetry:
			return e.Retry(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: c.ID})
		case core.ActionUndo:
			return e.Undo(ctx, core.ConfirmationRequest{Caller: caller, Confirmation: c.ID})
		}
		outcome := map[bool]core.State{true: core.StateSucceeded, false: core.StateFailed}[press.happened]
		return e.Settle(ctx, core.SettleRequest{Caller: caller, Confirmation: c.ID, Outcome: outcome, Step: &press.step, Undo: &press.undo})
	})
	if worked {
		w.locked(func() { w.history.add(heeded{press}) })
	}
}

// windUp lets alarms repeat, and then has people settle all that is open, so that every job must come to an end.
func (w *world) windUp(ctx context.Context) {
	skip := func() {
		w.locked(func() { w.jump(w.database.offset + alarmsRepeatIn) })
		w.sleep(15 * time.Second)
	}
	w.sleep(time.Minute)
	// The first skip makes every timer due, and the second repeats the alarms that this raises.
	skip()
	for open := true; open; {
		skip()
		var cards []string
		w.locked(func() {
			w.history.add(rested{})
			cards = slices.Clone(w.channels.cards)
		})
		open = false
		for _, id := range cards {
			open = w.settleAll(ctx, w.diceFor(id), id) || open
		}
		if open {
			w.sleep(5 * time.Second)
			skip()
		}
	}
}

// settleAll reports whether anything was settled.
func (w *world) settleAll(ctx context.Context, d dice, id string) (settled bool) {
	for c := w.look(ctx, d, id); c != nil && len(unsettled(c)) > 0; settled = true {
		before, press := unsettled(c), unsettled(c)[0]
		press.happened = d.chance(0.6)
		for _, press.user = range []string{c.RequestedBy.User, "fay", "finn"} {
			if after := w.look(ctx, d, id); after != nil && slices.Equal(unsettled(after), before) {
				w.submit(ctx, d, c, press)
			}
		}
		if c = w.look(ctx, d, id); c != nil && slices.Equal(unsettled(c), before) {
			break // Nobody could, which the checker reports.
		}
	}
	return settled
}
