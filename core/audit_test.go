package core_test

import (
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
)

func (f *fixture) intactTrail() audit.Report {
	f.t.Helper()
	parts := backend.Of(f.Engine)
	report, err := audit.Verify(f.t.Context(), parts.Store, parts.Keys, audit.Anchor{})
	if err != nil || len(report.Faults)+len(report.Breaks) > 0 {
		f.t.Fatalf("%v: %+v", err, report)
	}
	return report
}

func TestSweepCheckpointsKeyedEventsAndRestsWhenIdle(t *testing.T) {
	t.Parallel()
	f := newFixture(t, editing("people:", "retention: {audit: 48h}\npeople:"))
	dana := f.user("dana")
	dana.approve(dana.refund("5"))
	before := f.intactTrail()
	f.sweepAfter(time.Second)
	f.sweepAfter(time.Hour)
	after := f.intactTrail()
	if before.Waiting != 1 || after.Waiting != 0 || after.Events != 4 || after.Unkeyed != 0 || after.Latest.Number != before.Latest.Number+1 {
		t.Errorf("before %+v, after %+v", before, after)
	}
	f.replica().sweepAfter(48 * time.Hour)
	if report := f.intactTrail(); report.Events != 0 {
		t.Errorf("after retention: %+v", report)
	}
}

func TestThrowAwayKeyLeavesATrailThatVerifies(t *testing.T) {
	t.Parallel()
	chat := newFixture(t, func(f *fixture) { backend.HiddenIn(&f.options).ThrowAwayKey = true })
	dana := chat.user("dana")
	dana.approve(dana.refund("5"))
	if report, err := audit.Verify(t.Context(), backend.Of(chat.Engine).Store, &keyring.Keyring{}, audit.Anchor{}); err != nil || len(report.Breaks) > 0 {
		t.Errorf("with no key, %v: %+v", err, report)
	}
	later := chat.replica(func(f *fixture) {
		f.options.CredentialKeys, backend.HiddenIn(&f.options).ThrowAwayKey = keyring.Generate(), false
	})
	later.sweepAfter(30 * 24 * time.Hour)
	if report := later.intactTrail(); report.Unkeyed != 4 {
		t.Errorf("%+v", report)
	}
}

func TestTrailOfARestoredDumpVerifies(t *testing.T) {
	t.Parallel()
	d, restored, key := newDatabase(t), newDatabase(t), keyring.Generate()
	bot := d.mustStart("", key, "refund")
	bot.write("refund")
	bot.sweepAfter(0)
	bot.invoke("refund", `{}`).card()
	psql(t, restored.url, run(t, nil, "pg_dump", d.url))
	bot = restored.mustStart("", key, "refund")
	bot.write("refund")
	bot.sweepAfter(0)
	if report := bot.intactTrail(); report.Chains != 3 || len(report.Restores) != 1 {
		t.Errorf("%+v", report)
	}
}

func TestTrailOfTwoUnnamedBotsVerifies(t *testing.T) {
	t.Parallel()
	d, key := newDatabase(t), keyring.Generate()
	shop := d.mustStart("", key, "refund")
	shop.write("refund")
	shop.stop()
	ops := d.mustStart("retention: {audit: 1ms}", key, "deploy")
	ops.write("deploy")
	time.Sleep(5 * time.Millisecond) // Retention is on the database's clock.
	ops.sweepAfter(0)
	if report := ops.intactTrail(); report.Chains != 1 {
		t.Errorf("%+v", report)
	}
}
