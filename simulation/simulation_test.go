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
	seedCount = flag.Int("seeds", 20, "how many seeds to run; with 1, its history is printed")
	until     = flag.String("until", "", "stop at the first problem of this kind")
)

const (
	actsPerRun = 100
	// calmFor outlasts a card's life, a status read's, the clock's jumps and the longest backoff.
	calmFor = 5 * time.Minute
)

// run plays a plan, and returns the world as it ended.
func run(t *testing.T, p plan) (w *world) {
	synctest.Test(t, func(t *testing.T) {
		w = &world{plan: p, moments: map[time.Time]bool{}, shop: shop{}, database: &database{done: map[int]time.Time{}}}
		ctx, stop := context.WithCancel(t.Context())
		w.locked(func() { w.open(ctx) })
		for machine := range 3 {
			w.tasks.Go(func() { w.keepRunning(ctx, machine) })
		}
		w.sleep(4 * time.Second)
		for i := range p.acts {
			d := w.diceFor("act")
			w.sleep(d.upTo(oneOf(d, 20*time.Millisecond, 200*time.Millisecond, 2*time.Second)))
			w.disturb(ctx, d)
			w.tasks.Go(func() { w.act(ctx, d, fmt.Sprint("e", i)) })
		}
		w.locked(func() { w.calm = true })
		w.sleep(calmFor)
		var whole history
		w.locked(func() {
			w.history.add(finished{})
			whole = w.history[:len(w.history):len(w.history)]
		})
		stop()
		w.tasks.Wait()
		w.history = whole
	})
	return w
}

// disturb may move the database's clock, or restore it: from a standby that lagged, or from an old backup.
func (w *world) disturb(ctx context.Context, d dice) {
	w.locked(func() {
		switch {
		case d.fault(0.01):
			offset := d.upTo(90*time.Second) - 45*time.Second
			w.history.add(jumped{offset - w.database.offset})
			w.database.offset = offset
		case d.fault(0.01) && w.database.restores < 5:
			w.restore(ctx, time.Now().Add(-d.upTo(oneOf(d, 300*time.Millisecond, 3*time.Second, 30*time.Second))))
		}
	})
}

func planOf(seed uint64) plan {
	return plan{seed: seed, acts: actsPerRun, trouble: []float64{1, 0.3, 2}[seed%3]}
}

func TestSimulation(t *testing.T) {
	t.Parallel()
	seen := map[string]int{}
	for i := range uint64(*seedCount) {
		seed := *firstSeed + i
		w := run(t, planOf(seed))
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
	for _, what := range []string{"writes with a quorum", "writes in stages", "overrides", "scheduled writes", "reminders", "escalations", "accepted", "failed", "expired", "superseded", "crashes", "restores", "clock jumps"} {
		if seen[what] == 0 && *seedCount >= 20 {
			t.Errorf("no run had any %s, so they prove too little", what)
		}
	}
}

func TestCrashBeforeAndAfterEachCommitAndSend(t *testing.T) {
	t.Parallel()
	story := plan{seed: 1, acts: 6}
	whole := run(t, story)
	// Each point takes a run of its own, so the story is a short one.
	for ; judge(whole.history).seen["writes"] < 2 || whole.points > 110; story.seed++ {
		whole = run(t, plan{seed: story.seed + 1, acts: story.acts})
	}
	for story.crashAt = 1; story.crashAt <= whole.points; story.crashAt++ {
		if verdict := judge(run(t, story).history); len(verdict.problems) > 0 || verdict.seen["crashes"] != 1 {
			t.Errorf("%+v had %d crashes: %q", story, verdict.seen["crashes"], verdict.problems)
		}
	}
	t.Logf("%d points", whole.points)
}

func TestSeedReplays(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seedCount/10 + 1) {
		if first, second := run(t, planOf(seed)).history.String(), run(t, planOf(seed)).history.String(); first != second {
			t.Errorf("seed %d gave two histories", seed)
		}
	}
}
