package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The ways in which a history can be wrong.
const (
	unapproved = "unapproved"
	twice      = "twice"
	lost       = "lost"
	stuck      = "stuck"
	untrue     = "untrue"
	disordered = "disordered"
	early      = "early"
	late       = "late"
	silent     = "silent"
)

// checker reads a history from its start. It uses nothing of the engine's: it has
// the rules of testdata/bot.yaml in its own words, and reads cards as a person does.
type checker struct {
	now      time.Time
	problems []string
	cards    map[string]*card
	// commits are those that no restore has undone.
	commits []commit
	events  map[string]*event
	// applied are the tickets that the API has paid.
	applied map[string]bool
	// screen is each message's latest content.
	screen   map[string]shown
	lastJump time.Time
	leaps    []leap
	// seen counts what the run got to, so that one which proves little is noticed.
	seen map[string]int
	// alerts are by ticket, in a story of events.
	alerts map[string]*alert

	// The rest is for a story of jobs. orders and alarms are by ticket, onWire by the directory's count, and admins by path.
	orders map[string]ordered
	jobs   map[string]*job
	claims []*claim
	onWire map[int]*claim
	admins map[string]bool
	alarms map[string]time.Time
}

type event struct {
	acknowledged time.Time
	// settled means that it was answered, or needs no answer.
	settled bool
	// erased means that a restore may have taken it.
	erased bool
}

type commit struct {
	stored
	steps []string
	at    time.Time
}

type card struct {
	id, requester string
	made          time.Time
	escalated     bool
	// asked are the messages that have asked for votes on it.
	asked []string
	// texts are all that it has shown, and pressed who pressed each of its buttons.
	texts   string
	pressed map[string][]string
	// claimedBy are the tasks that stored it as executing.
	claimedBy []string
	claimed   time.Time
	write     *written
	// restored means that a restore may have taken the notes of where it was posted.
	restored bool
	// askedAnew means that the platform repeated its request after a restore had erased every trace of the first.
	askedAnew bool
	// publishedAs is the webhook-id under which the subscription heard of its success.
	publishedAs string
}

func judge(h history) *checker {
	c := &checker{
		cards: map[string]*card{}, events: map[string]*event{}, applied: map[string]bool{}, screen: map[string]shown{}, seen: map[string]int{},
		alerts: map[string]*alert{}, orders: map[string]ordered{}, jobs: map[string]*job{}, onWire: map[int]*claim{}, admins: map[string]bool{}, alarms: map[string]time.Time{},
	}
	for _, e := range h {
		c.now = e.at
		e.fact.judge(c)
	}
	return c
}

func (c *checker) report(kind, format string, values ...any) {
	c.problems = append(c.problems, kind+" at "+c.now.Format("04:05.000")+": "+fmt.Sprintf(format, values...))
}

func (c *checker) lastCommit(id string) commit {
	for _, commit := range slices.Backward(c.commits) {
		if commit.card == id {
			return commit
		}
	}
	return commit{}
}

func (c *checker) state(id string) string { return c.lastCommit(id).state }

func (k *card) paysFor() string {
	_, rest, _ := strings.Cut(k.texts, `"ticket":"`)
	ticket, _, _ := strings.Cut(rest, `"`)
	return ticket
}

// anyTry reports whether some card for a ticket passes a test.
func (c *checker) anyTry(ticket string, test func(*card) bool) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.cards)), func(k *card) bool { return k.paysFor() == ticket && test(k) })
}

func (c *checker) someonePressed(ticket, button string) bool {
	return c.anyTry(ticket, func(k *card) bool { return len(k.pressed[button]) > 0 })
}

func (f acted) judge(c *checker) {
	c.seen["acts"]++
	if k := c.cards[f.card]; k != nil {
		k.pressed[f.button] = append(k.pressed[f.button], f.user)
	}
	// The answer to Edit or Override is the form that comes with its acknowledgement, and the form is stored with it.
	opening, submitted := strings.CutSuffix(f.event, "-sent")
	c.events[f.event] = &event{settled: (f.button == "Edit" || f.button == "Override") && !submitted, erased: submitted && c.events[opening].erased}
}

func (f acknowledged) judge(c *checker) {
	if e := c.events[f.event]; e.acknowledged.IsZero() {
		e.acknowledged = c.now
	}
}

func (f answered) judge(c *checker) {
	// A pick is typed in its request's thread, and is answered there.
	for _, id := range []string{f.event, f.event + "-pick"} {
		if e := c.events[id]; e != nil {
			e.settled = true
		}
	}
}

func (f shown) judge(c *checker) {
	if k := c.cards[f.card]; k != nil {
		k.texts += f.text
	}
	c.screen[f.message] = f
	// An alarm is posted in its job's thread, which is named after the ticket.
	if isAlarm(f.text) {
		c.alarms[f.thread] = c.now
	}
}

func isAlarm(text string) bool { return strings.Contains(text, "I repeat this until then") }

func (c *checker) know(f stored) *card {
	if c.cards[f.card] == nil {
		// A ticket is named after the event that asked for it.
		anew := c.applied[f.event] && c.events[f.event].erased
		c.cards[f.card] = &card{id: f.card, requester: f.requester, made: c.now, pressed: map[string][]string{}, askedAnew: anew}
	}
	return c.cards[f.card]
}

func (f stored) judge(c *checker) {
	k, before := c.know(f), c.state(f.card)
	k.escalated = k.escalated || f.escalated
	if f.state != before {
		c.seen[f.state]++
	}
	if before == "succeeded" && f.state != before {
		c.report(untrue, "%s was done, and then %s", f.card, f.state)
	}
	if f.state == "executing" && before != "executing" {
		if before == "scheduled" {
			c.judgeSendTime(k)
		} else if before != "pending" || f.overdue {
			c.report(unapproved, "%s was claimed when it was %s, overdue: %t", f.card, before, f.overdue)
		}
		c.judgeAlertClaim(k)
		if !c.alerts[k.paysFor()].mayRepeat() && c.anyTry(k.paysFor(), func(other *card) bool { return c.state(other.id) == "succeeded" }) {
			c.report(twice, "%s was claimed after another try was stored as done", f.card)
		}
	}
	if f.state == "executing" {
		k.claimedBy, k.claimed = append(k.claimedBy, f.task), c.now
		// The card itself answers the press that claimed it.
		answered{f.event}.judge(c)
	}
	c.commits = append(c.commits, commit{f, nil, c.now})
}

// judgeSendTime counts from a ticket's first card, since another try keeps its time.
func (c *checker) judgeSendTime(k *card) {
	c.seen["scheduled writes"]++
	const wait = 10 * time.Second // Half of the tool's, for a card that was slow to be stored.
	if !c.anyTry(k.paysFor(), func(try *card) bool { return c.now.Sub(try.made) >= wait || c.lastJump.After(try.made.Add(-wait)) }) {
		c.report(unapproved, "%s was claimed before its time", k.id)
	}
}

func (f written) judge(c *checker) {
	c.seen["writes"]++
	var k *card
	// A replica's sweeps are one task, which may claim several cards.
	for _, candidate := range c.cards {
		if slices.Contains(candidate.claimedBy, f.task) && candidate.paysFor() == f.ticket && (k == nil || candidate.claimed.After(k.claimed)) {
			k = candidate
		}
	}
	if k == nil {
		c.report(unapproved, "%s was sent with no claim", f.body)
		return
	}
	if !strings.Contains(k.texts, f.body) || !strings.Contains(k.texts, f.key) {
		c.report(unapproved, "%s did not show %s with the key %q", k.id, f.body, f.key)
	}
	switch {
	case c.alerts[f.ticket] != nil:
		c.judgeAlertWrite(k, f.ticket)
	case f.path == "/grants":
		c.judgeGrant(k, f)
	default:
		c.judgeQuorum(k, f)
	}
	if k.write != nil {
		c.report(twice, "%s was sent again", k.id)
	}
	if c.applied[f.ticket] && !c.alerts[f.ticket].mayRepeat() {
		c.seen["warned repeats"]++
		// A write that the network held up may arrive after the later try that warned of it.
		warned := c.anyTry(f.ticket, func(try *card) bool {
			return try.askedAnew || (try == k || try.write != nil && try.claimed.After(k.claimed)) && strings.Contains(try.texts, "sends it again")
		})
		if !warned && !c.someonePressed(f.ticket, "It did not") {
			c.report(twice, "%s paid %s again, with no warning", k.id, f.ticket)
		}
	}
	k.write = &f
	c.applied[f.ticket] = c.applied[f.ticket] || f.applied
}

func (c *checker) judgeQuorum(k *card, f written) {
	approvers := k.pressed["Approve"]
	enough := slices.Contains(approvers, k.requester)
	if f.amount > 500 {
		c.seen["writes with a quorum"]++
		enough = len(slices.DeleteFunc(slices.Clone(finance), func(user string) bool { return user == k.requester || !slices.Contains(approvers, user) })) >= 2
	}
	if !enough {
		c.report(unapproved, "%s of %s was sent for %d, approved by %v", k.id, k.requester, f.amount, approvers)
	}
}

// A restore loses what came after its backup.
func (f restored) judge(c *checker) {
	c.seen["restores"]++
	backup := c.now.Add(-f.back)
	c.commits = slices.DeleteFunc(c.commits, func(commit commit) bool { return commit.at.After(backup) })
	for _, e := range c.events {
		e.erased = e.erased || e.acknowledged.IsZero() || e.acknowledged.After(backup)
	}
	for _, k := range c.cards {
		k.restored = true
	}
	c.restoreJobs(backup)
	c.restoreAlerts(backup)
}

func (crashed) judge(c *checker) { c.seen["crashes"]++ }

func (wentDown) judge(c *checker) { c.seen["database crashes"]++ }

func (f jumped) judge(c *checker) {
	if f.by < alarmsRepeatIn {
		c.seen["clock jumps"]++
	} else {
		c.judgeGrantsOnTime()
	}
	offset, _ := c.clockRange(c.now, c.now)
	c.lastJump, c.leaps = c.now, append(c.leaps, leap{c.now, offset + f.by})
}

// labels are how a card says each state that lasts.
var labels = map[string]string{
	"succeeded": "Done", "failed": "Failed", "unknown": "Outcome unknown", "rejected": "Rejected",
	"cancelled": "Withdrawn", "expired": "Expired", "superseded": "Superseded",
}

func (c *checker) judgeAnswers() {
	for _, id := range slices.Sorted(maps.Keys(c.events)) {
		if e := c.events[id]; !e.acknowledged.IsZero() && !e.settled && !e.erased {
			c.report(lost, "%s was acknowledged, and never answered", id)
		}
	}
}

func (finished) judge(c *checker) {
	c.judgeAnswers()
	c.judgeAlertsShown()
	for _, id := range slices.Sorted(maps.Keys(c.cards)) {
		k, state := c.cards[id], c.state(id)
		switch c.judgeTimers(k, state); {
		case state == "":
		case labels[state] == "":
			c.report(stuck, "%s is still %s", id, state)
		case state == "succeeded" && !c.applied[k.paysFor()] && !c.someonePressed(k.paysFor(), "It happened"):
			c.report(untrue, "%s is done, but the API never paid", id)
		case k.write != nil && k.write.applied && state != "succeeded" && state != "unknown" && len(k.pressed["It did not"]) == 0:
			c.report(untrue, "%s is %s, but the API paid", id, state)
		}
	}
	c.judgeScreen()
}

func (c *checker) judgeScreen() {
	for _, id := range slices.Sorted(maps.Keys(c.screen)) {
		if m := c.screen[id]; m.card != "" && !c.cards[m.card].restored && !strings.Contains(m.text, "\n"+labels[c.state(m.card)]) {
			c.report(lost, "%s is %s, but message %s says %q", m.card, c.state(m.card), id, m.text)
		}
	}
}
