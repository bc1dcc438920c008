//go:build linux

package e2e

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/app/privatepg"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	discord "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

var (
	faultOperations = flag.Int("faults.operations", 150, "how many requests the fault test makes")
	faultRate       = flag.Int("faults.rate", 6, "how many it starts each second")
	faultSeed       = flag.Uint64("faults.seed", 1, "what decides its requests and faults")
)

const (
	faultsConfig     = "testdata/faults.yaml"
	operationsPerJob = 5
)

// storm is three bots on one Postgres, under faults.
type storm struct {
	t        *testing.T
	postgres *privatepg.Server
	db       *pgxpool.Pool
	bots     []*bot
	slack    slackChat
	discord  discordChat
	api      *stub

	kills, restarts, apiFaults atomic.Int64
}

// both is the decision of someone whose clicks on Approve and Reject race.
const both = "Approve and Reject"

// operation is one request and what its person did about it.
type operation struct {
	ticket, surface, decision string
	clicks                    int
	thread                    thread
	// asked and decided mean that the bot acknowledged the message, and a click.
	asked, decided atomic.Bool
	// approved means that Approve was pressed at all.
	approved atomic.Bool
}

func TestFaultsLoseNothingAndRepeatNothing(t *testing.T) {
	s := newStorm(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Duration(*faultOperations / *faultRate)*time.Second+3*patience)
	defer cancel()
	dice := rand.New(rand.NewPCG(*faultSeed, 0))
	acting, stopActing := context.WithCancel(ctx)
	var people, owners sync.WaitGroup
	var operations []*operation
	var jobs []*job
	tick := time.NewTicker(time.Second / time.Duration(*faultRate))
	defer tick.Stop()
	for i := range *faultOperations {
		<-tick.C
		op := &operation{
			ticket: fmt.Sprint(1_000_000 + i), surface: []string{"slack", "discord", "http"}[i%3],
			decision: []string{"Approve", "Approve", "Approve", both, "Reject", ""}[dice.IntN(6)], clicks: 1 + dice.IntN(3),
		}
		operations = append(operations, op)
		people.Go(func() { s.perform(acting, op) })
		// Jobs start early enough to meet the faults, and to be over about when the rest is.
		if i%operationsPerJob == 0 && i <= 2**faultOperations/3 {
			j := &job{name: fmt.Sprint("job", i), tool: []string{"open_or_stop", "open_or_continue", "open_or_undo", "lend"}[len(jobs)%4], steps: 5}
			if jobs = append(jobs, j); j.tool == "lend" {
				j.steps, j.period = 1, 5*time.Second
			}
			replica := len(jobs)
			owners.Go(func() { s.performJob(ctx, replica, j) })
		}
		// The two fixed moments make sure that even the short run has both faults.
		switch moment := dice.IntN(60 * *faultRate); {
		case moment < 8 || i == *faultOperations/3:
			victim := s.bots[dice.IntN(len(s.bots))]
			victim.kill()
			victim.start()
			s.kills.Add(1)
		case moment == 8 || i == 2**faultOperations/3:
			check(t, s.postgres.Restart(ctx))
			s.restarts.Add(1)
		}
		s.revive()
	}
	s.calm(ctx)
	owners.Wait()
	stopActing()
	people.Wait()
	s.drain(ctx)
	s.verify(ctx, operations)
	s.verifyJobs(jobs)
	s.verifyAudit()
	t.Logf("%d plans and grants", len(jobs))
}

func newStorm(t *testing.T) *storm {
	s := &storm{t: t, postgres: pgtest.Own(t)}
	s.slack = slackChat{slack.Start(slack.Options{Seed: *faultSeed, NoEchoes: true})}
	s.discord = discordChat{discord.New(discord.Options{})}
	t.Cleanup(s.slack.Close)
	t.Cleanup(s.discord.Close)
	s.slack.SetChaos(slack.Chaos{Duplicate: 0.3, Reorder: 0.1, RateLimit: 0.01, BadGateway: 0.02, LostAnswer: 0.02})
	s.discord.Duplicate(1)
	var writes atomic.Int64
	s.api = startStub(t, &stub{afterWrite: func(w http.ResponseWriter, r *http.Request) bool {
		switch writes.Add(1) % 20 {
		case 3:
			<-r.Context().Done()
		case 9:
			s.apiFaults.Add(1)
			panic(http.ErrAbortHandler)
		case 15:
			w.WriteHeader(http.StatusBadGateway)
		default:
			// A write that takes a while is one that a kill can interrupt.
			time.Sleep(200 * time.Millisecond)
			return false
		}
		s.apiFaults.Add(1)
		return true
	}})
	env := slices.Concat([]string{"DATABASE_URL=" + s.postgres.URL}, s.api.env(), s.slack.env(), s.discord.env())
	for range 3 {
		s.bots = append(s.bots, startBot(t, faultsConfig, env))
	}
	s.db = must(pgxpool.New(t.Context(), s.postgres.URL))(t)
	t.Cleanup(s.db.Close)
	awaitDiscordPosition(t, s.postgres.URL)
	return s
}

// revive is the supervisor: a bot that starts while Postgres is down exits.
func (s *storm) revive() {
	for _, b := range s.bots {
		if b.exited() {
			b.kill()
			b.start()
		}
	}
}

func (s *storm) perform(ctx context.Context, op *operation) {
	if op.surface == "http" {
		s.performOverHTTP(ctx, op)
		return
	}
	op.thread = map[string]chat{"slack": s.slack, "discord": s.discord}[op.surface].mention(op.ticket, op.ticket, "ref "+op.ticket)
	op.asked.Store(op.thread.acknowledged(ctx))
	card, err := op.thread.wait(ctx, pending)
	if err == nil {
		op.click(func(_ int, label string) bool { return card.press(context.WithoutCancel(ctx), label) == nil })
	}
}

// click presses the button several times at once.
func (op *operation) click(press func(i int, label string) (acknowledged bool)) {
	op.approved.Store(strings.Contains(op.decision, "Approve"))
	labels := strings.Split(op.decision, " and ")
	var clicks sync.WaitGroup
	for i := range op.clicks {
		clicks.Go(func() {
			if op.decision != "" && press(i, labels[i%len(labels)]) {
				op.decided.Store(true)
			}
		})
	}
	clicks.Wait()
}

// insist is a host that repeats a call, with its id, at the next replica until it is answered.
func (s *storm) insist(ctx context.Context, replica int, route string, body call) (result core.Result, answered bool) {
	err := eventually(ctx, 200*time.Millisecond, func() bool {
		var err error
		result, err = s.bots[replica%len(s.bots)].post(context.WithoutCancel(ctx), route, body)
		replica++
		return err == nil && (result.Error == nil || result.Error.Code != core.CodeUnavailable || result.Confirmation != nil)
	})
	return result, err == nil
}

func (s *storm) performJob(ctx context.Context, replica int, j *job) {
	if approval, proposed := s.propose(ctx, replica, j); proposed {
		s.insist(ctx, replica, "confirm", approval)
		s.seeThrough(ctx, j)
	}
}

func (s *storm) performOverHTTP(ctx context.Context, op *operation) {
	insist := func(replica int, route string, body call) (core.Result, bool) {
		body.User = cmp.Or(body.User, op.ticket)
		return s.insist(ctx, replica, route, body)
	}
	asked, answered := insist(0, "chat", call{Session: "s", RequestID: "ask", Text: "ref " + op.ticket})
	if op.asked.Store(answered); asked.Confirmation != nil {
		if refused, answered := insist(1, "confirm", call{User: "bystander", Confirmation: asked.Confirmation.ID}); answered && refused.Error == nil {
			s.t.Errorf("ticket %s: a bystander's click gave %s", op.ticket, refused.Status)
		}
		op.click(func(i int, label string) bool {
			route := map[string]string{"Approve": "confirm", "Reject": "reject"}[label]
			_, answered := insist(i, route, call{RequestID: fmt.Sprint("click", i), Confirmation: asked.Confirmation.ID})
			return answered
		})
	}
}

// calm ends the faults, and lets the bots finish what people are still waiting for.
func (s *storm) calm(ctx context.Context) {
	s.slack.Mend()
	s.discord.Heal()
	check(s.t, eventually(ctx, 100*time.Millisecond, func() bool {
		s.revive()
		return !slices.ContainsFunc(s.bots, func(b *bot) bool { return !answersOK("http://" + b.address + "/readyz") })
	}))
	s.drain(ctx)
}

// drain waits until no event, delivery or send is left.
func (s *storm) drain(ctx context.Context) {
	check(s.t, s.slack.Settle(ctx))
	// A standby is ready before it has the gateway. Once this is answered, what came before it has been replayed.
	probe := s.discord.mention("1", "1", "help")
	must(probe.wait(ctx, func(view) bool { return true }))(s.t)
	check(s.t, eventually(ctx, 500*time.Millisecond, func() bool {
		var busy bool
		err := s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM jobs)
			OR EXISTS (SELECT FROM confirmation_statuses WHERE phase = 'executing')`).Scan(&busy)
		return err == nil && !busy
	}))
}
