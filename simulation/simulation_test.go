package simulation

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed to run")
	seedCount = flag.Int("seeds", defaultSeeds, "how many seeds to run; with 1, its history is printed")
	until     = flag.String("until", "", "stop at the first problem of this kind")
)

const (
	defaultSeeds = 10
	actsPerRun   = 100
	// calmFor outlasts a card's life, a status read's, the clock's jumps and the longest backoff.
	calmFor = 5 * time.Minute
)

// run plays a story, and returns the world as it ended.
func run(t *testing.T, s story) (w *world) {
	synctest.Test(t, func(t *testing.T) {
		w = &world{story: s, moments: map[time.Time]bool{}, shop: shop{}, directory: directory{since: map[string]time.Time{}}, database: &database{done: map[int]time.Time{}}}
		ctx, stop := context.WithCancel(t.Context())
		w.locked(func() { w.open(ctx) })
		for machine := range 3 {
			w.tasks.Go(func() { w.keepRunning(ctx, machine) })
		}
		w.sleep(4 * time.Second)
		act := w.act
		switch {
		case s.only != "":
			act = w.orderAndApprove
		case s.jobs:
			act = w.work
		case s.events:
			act = w.watchAlerts
		}
		for i := range s.acts {
			d := w.diceFor("act")
			w.sleep(d.upTo(oneOf(d, 20*time.Millisecond, 200*time.Millisecond, 2*time.Second)))
			w.disturb(ctx, d)
			w.tasks.Go(func() { act(ctx, d, fmt.Sprint("e", i)) })
		}
		w.locked(func() { w.calm = true })
		var end fact = finished{}
		if s.jobs {
			w.windUp(ctx)
			end = woundUp{}
		} else {
			w.sleep(calmFor)
		}
		var whole history
		w.locked(func() {
			w.history.add(end)
			whole = w.history[:len(w.history):len(w.history)]
		})
		stop()
		w.tasks.Wait()
		w.history = whole
	})
	return w
}

// disturb may crash the database, move its clock, or restore it: from a standby that lagged, or from an old backup.
func (w *world) disturb(ctx context.Context, d dice) {
	w.locked(func() {
		switch {
		case d.fault(0.01):
			w.jump(d.upTo(90*time.Second) - 45*time.Second)
		case d.fault(0.01) && w.database.restores < 5:
			w.restore(ctx, time.Now().Add(-d.upTo(oneOf(d, 300*time.Millisecond, 3*time.Second, 30*time.Second))))
		case w.jobs && d.fault(0.015):
			lasts := d.upTo(oneOf(d, 500*time.Millisecond, 8*time.Second))
			w.database.downUntil = time.Now().Add(lasts)
			w.history.add(wentDown{lasts})
		}
	})
}

// kinds are the kinds of story, with what a default run of each must get to.
var kinds = map[string][]string{
	"writes": {"writes with a quorum", "writes in stages", "overrides", "scheduled writes", "reminders", "escalations", "accepted", "failed", "expired", "superseded", "crashes", "restores", "clock jumps"},
	"events": {"repeated alerts", "alerts ended", "writes that a hook asks", "writes that a hook offers", "published events", "crashes", "restores"},
	"jobs": {
		"blanks", "picked records", "accepted steps", "steps after a failure", "steps rolled back", "steps settled", "steps tried again", "running plans withdrawn",
		"timed undos", "takeovers", "grants ended early", "alarms", "crashes", "database crashes", "restores", "clock jumps",
	},
}

func storyOf(kind string, seed uint64) story {
	return story{seed: seed, jobs: kind == "jobs", events: kind == "events", acts: actsPerRun, trouble: []float64{1, 0.3, 2}[seed%3]}
}

func TestSimulation(t *testing.T) {
	t.Parallel()
	for kind := range kinds {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			simulate(t, kind)
		})
	}
}

func simulate(t *testing.T, kind string) {
	seen := map[string]int{}
	for i := range uint64(*seedCount) {
		seed := *firstSeed + i
		w := run(t, storyOf(kind, seed))
		if *seedCount == 1 {
			t.Log("\n", w.history)
		}
		verdict := judge(w.history)
		for _, problem := range verdict.problems {
			t.Errorf("-seed %d -seeds 1: %s", seed, problem)
			if *until != "" && strings.HasPrefix(problem, *until) {
				return
			}
		}
		for what, count := range verdict.seen {
			seen[what] += count
		}
	}
	t.Log(seen)
	for _, what := range kinds[kind] {
		if seen[what] == 0 && *seedCount >= defaultSeeds {
			t.Errorf("no run had any %s, so they prove too little", what)
		}
	}
}

func TestCrashBeforeAndAfterEachCommitAndSend(t *testing.T) {
	t.Parallel()
	for needs, tale := range map[string]story{
		"writes":            {seed: 74, acts: 6},
		"steps rolled back": {seed: 1, acts: 1, jobs: true, only: "onboard_or_undo"},
		"timed undos":       {seed: 1, acts: 1, jobs: true, only: "shift_or_undo"},
	} {
		t.Run(needs, func(t *testing.T) {
			t.Parallel()
			tale, points := shortStory(t, tale, needs)
			for tale.crashAt = 1; tale.crashAt <= points; tale.crashAt++ {
				if verdict := judge(run(t, tale).history); len(verdict.problems) > 0 || verdict.seen["crashes"] != 1 {
					t.Errorf("%+v had %d crashes: %q", tale, verdict.seen["crashes"], verdict.problems)
				}
			}
			t.Logf("seed %d has %d points", tale.seed, points)
		})
	}
}

// shortStory tries seeds until one gets to what is needed in few points, since each point takes a run of its own.
func shortStory(t *testing.T, tale story, needs string) (_ story, points int) {
	for range 300 {
		whole := run(t, tale)
		if seen := judge(whole.history).seen; seen["writes"] >= 2 && seen[needs] > 0 && whole.points <= 110 {
			return tale, whole.points
		}
		tale.seed++
	}
	t.Fatalf("no short story has any %s", needs)
	return tale, 0
}

func TestSeedReplays(t *testing.T) {
	t.Parallel()
	for seed := range uint64(max(1, *seedCount/10)) {
		for kind := range kinds {
			s := storyOf(kind, seed)
			if first, second := run(t, s).history.String(), run(t, s).history.String(); first != second {
				t.Errorf("seed %d gave two histories of %s", seed, kind)
			}
		}
	}
}
