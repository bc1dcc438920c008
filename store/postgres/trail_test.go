package postgres

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/countersign-bot/countersign/internal/audit"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/state"
)

var trailKey, nextTrailKey = keyring.Generate(), keyring.Generate()

const (
	allGone    = "only 0 of its 3 events"
	noKey      = "was not written by the bot: its hash has no key"
	botNoticed = "the bot found that"
	aWeekOn    = 8 * 24 * time.Hour
)

func TestTrailIsNotSignedForAForger(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	bot, forger := r.start(trailKey), r.replica("")
	bot.finish("a-rehashed", "b-replayed", "c-extended", "z-whole")
	bot.add("d-rehashed-at-once", state.Pending)
	bot.add("e-hidden", state.Pending)
	r.tamper(erasing("a-rehashed"), erasing("b-replayed"), erasing("d-rehashed-at-once"), `DELETE FROM audit_waiting WHERE confirmation_id = 'e-hidden'`)
	forger.add("a-rehashed", state.Pending, state.Executing, state.Failed)
	bot.add("b-replayed", state.Pending, state.Executing, state.Succeeded)
	forger.add("c-extended", state.Failed)
	forger.add("d-rehashed-at-once", state.Pending)
	forger.add("f-forged", state.Pending)
	r.replica(nextTrailKey).add("g-own-key", state.Pending)
	// The bot takes the end of a chain from a row that the forger can write, so its next event proves nothing of those before.
	bot.add("f-forged", state.Executing)

	for range 2 {
		r.verifies(trailKey,
			"a-rehashed: its events were altered and hashed again", "b-replayed: its events were altered and hashed again",
			"c-extended: event 4 "+noKey, "d-rehashed-at-once: event 1 "+noKey, "e-hidden: event 1 is in no checkpoint",
			"f-forged: event 1 "+noKey, "g-own-key: event 1 was altered")
		bot.checkpoint()
	}
}

func TestTrailFindsChangedCheckpoints(t *testing.T) {
	t.Parallel()
	const mismatch, replaced = "does not match the signature", "older than the first signed checkpoint"
	for name, test := range map[string]struct {
		sql string
		// A restart must not make it pass.
		wants, afterRestart []string
	}{
		"the first":     {`DELETE FROM audit_checkpoints WHERE number = 1`, []string{"checkpoint 1 was removed"}, nil},
		"one with a":    {erasing("a") + `; DELETE FROM audit_checkpoints WHERE number = 2`, []string{"checkpoint 2 was removed"}, nil},
		"its marks":     {erasing("a") + `; UPDATE audit_checkpoints SET marks = '[]' WHERE number = 2`, []string{"checkpoint 2 was altered"}, nil},
		"the newest":    {erasing("b") + `; DELETE FROM audit_checkpoints WHERE number = 3`, []string{mismatch}, []string{botNoticed, replaced}},
		"the signature": {`DELETE FROM audit_signature`, []string{mismatch}, []string{botNoticed, replaced}},
		"its keys": {
			`UPDATE audit_signature SET signature = convert_to((convert_from(signature, 'UTF8')::jsonb - 'by')::text, 'UTF8')`,
			[]string{mismatch}, []string{botNoticed, replaced},
		},
		"a forged horizon": {
			erasing("a") + `; UPDATE audit_checkpoints SET header = '{"horizon":"2999-01-01T00:00:00Z",'::bytea || substr(header, 2) WHERE number = 3`,
			[]string{mismatch, "checkpoint 3 was altered"}, []string{"checkpoint 3 was altered", botNoticed, replaced},
		},
		"all": {erasing("a") + "; " + wipingAll, []string{"no checkpoint is signed"}, []string{replaced}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTrailRig(t)
			r.start(trailKey).finish("a", "b")
			r.tamper(test.sql)
			r.verifies(trailKey, test.wants...)
			r.start(trailKey)
			if test.afterRestart == nil {
				test.afterRestart = test.wants
			}
			r.verifies(trailKey, test.afterRestart...)
		})
	}
}

func TestTrailWithASignatureFromAnotherCheckpointIsDamaged(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	bot := r.start(trailKey)
	r.tamper(savingSignature)
	bot.finish("a")
	// All that takes no key is right.
	r.tamper(`UPDATE audit_signature SET signature = convert_to(jsonb_set(convert_from(signature, 'UTF8')::jsonb, '{by}',
		(SELECT convert_from(signature, 'UTF8')::jsonb -> 'by' FROM saved))::text, 'UTF8')`)
	r.verifies(trailKey, "does not match the signature")
}

func TestTrailThatIsPutBack(t *testing.T) {
	t.Parallel()
	putBack := func(t *testing.T) (r *trailRig, bot *trailBot, before, after audit.Anchor) {
		t.Parallel()
		r = newTrailRig(t)
		bot = r.start(trailKey)
		bot.finish("a")
		before = r.verifies(trailKey).Latest
		r.tamper(savingSignature)
		bot.finish("b")
		after = r.finds(trailKey, before).Latest
		r.tamper(erasing("b"), puttingItBack)
		return r, bot, before, after
	}
	t.Run("is found by an anchor", func(t *testing.T) {
		r, _, before, after := putBack(t)
		r.finds(trailKey, after, "does not lead through the given checkpoint 3")
		r.start(trailKey).finish("c", "d")
		r.finds(trailKey, after, "does not lead through the given checkpoint 3")
		r.finds(trailKey, before)
	})
	t.Run("is found by a running bot", func(t *testing.T) {
		r, bot, _, _ := putBack(t)
		r.start(trailKey).finish("c", "d")
		bot.checkpoint()
		r.verifies(trailKey, botNoticed)
	})
	t.Run("by a restore says so", func(t *testing.T) {
		r, bot, _, _ := putBack(t)
		r.tamper(`UPDATE bot SET location = 'elsewhere'`)
		if err := bot.keeper.Checkpoint(t.Context(), 0); !errors.Is(err, state.ErrConflict) {
			t.Fatalf("before the restore was noticed: %v", err)
		}
		bot.finish("c", "d")
		if report := r.verifies(trailKey); len(report.Restores) != 1 {
			t.Errorf("restores: %v", report.Restores)
		}
	})
	t.Run("to before its keys is no restore", func(t *testing.T) {
		r, bot, _, _ := putBack(t)
		r.tamper(erasing("a"), wipingAll, `UPDATE bot SET epoch = 'faked'`)
		bot.checkpoint()
		r.verifies(trailKey, botNoticed)
	})
	t.Run("and signed anew does not pass for the anchor's", func(t *testing.T) {
		r, _, before, _ := putBack(t)
		forger := r.start("")
		forger.keep, r.ahead = time.Hour, 2*time.Hour
		forger.checkpoint()
		r.tamper(erasing("a"))
		r.start(trailKey)
		r.verifies(trailKey)
		r.finds(trailKey, before, "not signed by anyone who had its key")
	})
}

func TestTrailThroughARotation(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	old := r.start(trailKey)
	old.finish("a", "b", "c")
	first := r.verifies(trailKey)
	both := r.start(trailKey + "," + nextTrailKey)
	old.finish("d")
	rotated := r.start(nextTrailKey + "," + trailKey)
	rotated.add("mixed", state.Pending)
	both.add("mixed", state.Executing, state.Failed)
	both.checkpoint()
	r.verifies(nextTrailKey + "," + trailKey)

	last := r.start(nextTrailKey)
	last.add("mixed", state.Succeeded)
	last.checkpoint()
	if report := r.finds(nextTrailKey, first.Latest); report.Vouched != 14 || !report.SignedSince.Equal(first.SignedSince) {
		t.Errorf("%+v", report)
	}
	for _, keys := range []string{"", trailKey} {
		if _, err := audit.Verify(t.Context(), r, r.ring(keys), audit.Anchor{}); !errors.Is(err, audit.ErrNoKey) {
			t.Errorf("without the key: %v", err)
		}
	}
	if old.keeper.Checkpoint(t.Context(), 0) == nil {
		t.Error("a replica that was left with the old key took the trail back")
	}
	r.tamper(`UPDATE audit_events SET actor = 'eve' WHERE confirmation_id = 'a' AND seq = 2`, erasing("b"))
	r.verifies(nextTrailKey, "a: its events were altered", "b: "+allGone)
}

func TestTrailOfAnIdleBotIsSignedUnderItsNewKey(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	r.start(trailKey).finish("a")
	r.start(nextTrailKey + "," + trailKey)
	r.verifies(nextTrailKey)
}

func TestTrailGoesOnAfterItsKeyIsLost(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	r.start(trailKey).finish("a")
	r.start("").finish("b")
	r.verifies("")
	r.start(nextTrailKey).finish("c")
	r.verifies(nextTrailKey)
	r.verifies(nextTrailKey + "," + trailKey)
}

func TestTrailTakesUnkeyedEventsOnlyDuringADeploy(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	r.tamper(`UPDATE audit_signature SET inherited = true`)
	release := r.replica("")
	release.add("a", state.Pending)
	bot := r.start(trailKey)
	bot.add("a", state.Executing)
	release.add("a", state.Unknown)
	release.add("b", state.Pending)
	r.verifies(trailKey)

	r.ahead = aWeekOn
	bot.checkpoint()
	bot.add("a", state.Succeeded)
	bot.checkpoint()
	if report := r.verifies(trailKey); report.Unkeyed != 3 || !report.MixedUntil.IsZero() {
		t.Errorf("%+v", report)
	}
	release.add("b", state.Executing)
	r.start(trailKey)
	r.verifies(trailKey, "b: event 2 "+noKey)
}

func TestTrailAllowsForAnEarlierReleasesRetention(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	r.tamper(`UPDATE audit_signature SET inherited = true`)
	prune := func() { check(t, r.Prune(t.Context(), state.Retention{AuditBefore: time.Now().Add(time.Minute)})) }
	r.replica("").add("a", state.Succeeded)
	prune()
	r.verifies(trailKey)

	r.ahead = 2 * time.Hour
	bot := r.replica(trailKey)
	bot.keep = time.Hour
	bot.checkpoint()
	bot.finish("b", "c")
	r.verifies(trailKey)
	r.tamper(erasing("c"))
	r.verifies(trailKey, "c: "+allGone)
	r.ahead *= 2
	prune()
	r.verifies(trailKey)
	r.ahead = aWeekOn
	bot.checkpoint()
	r.verifies(trailKey)
}

func TestTrailTellsRetentionFromRemoval(t *testing.T) {
	t.Parallel()
	for name, keys := range map[string]string{"keyed": trailKey, "unkeyed": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newTrailRig(t)
			bot := r.start(keys)
			bot.keep = time.Hour
			bot.add("open", state.Unknown)
			bot.finish("old")
			first := r.verifies(keys).Latest
			bot.add("old-and-waiting", state.Rejected)
			r.ahead = 2 * time.Hour
			check(t, bot.retain())
			bot.finish("backdated", "erased", "young")
			if report := r.finds(keys, first); report.Chains != 4 {
				t.Fatalf("%+v", report)
			}
			if n := number(t, r.store, `SELECT count(*) FROM audit_checkpoints WHERE position('"old"' IN marks) > 0`); n > 0 {
				t.Error("a checkpoint still names what retention removed")
			}
			r.finds(keys, audit.Anchor{Number: 1, Hash: first.Hash}, "retention has removed it")

			r.tamper(erasing("erased"), erasing("open"), `UPDATE audit_events SET at = '2001-01-01' WHERE confirmation_id = 'backdated'`)
			check(t, bot.retain())
			r.verifies(keys, "backdated: "+allGone, "erased: "+allGone, "open: only 0 of its 1 events")

			for range 3 {
				r.ahead += 2 * time.Hour
				check(t, bot.retain())
				bot.checkpoint()
			}
			last := r.verifies(keys)
			r.ahead += 2 * time.Hour
			check(t, bot.retain())
			bot.checkpoint()
			if now := r.verifies(keys); now.Chains != 0 || now.Latest.Number != last.Latest.Number {
				t.Errorf("an idle bot went from %+v to %+v", last, now)
			}
		})
	}
}

func TestTrailIsNotMendedByDroppingAnAlteredCheckpoint(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	bot := r.start(trailKey)
	bot.add("open", state.Unknown)
	bot.checkpoint()
	r.tamper(`UPDATE audit_checkpoints SET marks = replace(encode(marks, 'escape'), '"seq":1', '"seq":1,"doubted":0')::bytea`)
	bot.keep, r.ahead = time.Hour, 2*time.Hour
	wantError(t, bot.retain(), "checkpoint 2 was altered")
	r.verifies(trailKey, "checkpoint 2 was altered")
}

// While one commit is held back, later ones are stored and checkpointed. While a checkpoint is held back, commits go on.
func TestTrailMakesNobodyWait(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	bot := r.start(trailKey)
	change, err := bot.change("slow", state.Pending)
	check(t, err)
	batch := &pgx.Batch{}
	writeAudit(batch, change.Audit)
	check(t, pgx.BeginFunc(t.Context(), r.pool, func(slow pgx.Tx) error {
		check(t, slow.SendBatch(t.Context(), batch).Close())
		bot.finish("quick")
		return nil
	}))
	check(t, r.store.ExtendTrail(t.Context(), func(state.TrailWriter) error {
		bot.add("quick", state.Succeeded)
		return nil
	}))
	bot.checkpoint()
	r.tamper(erasing("slow"))
	r.verifies(trailKey, "slow: only 0 of its 1 events")
}

func TestRetentionLeavesAChainThatIsGainingAnEvent(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	bot := r.start(trailKey)
	bot.finish("a")
	change, err := bot.change("a", state.Succeeded)
	check(t, err)
	batch := &pgx.Batch{}
	check(t, writeConfirmation(batch, change.Confirmations[0], false))
	writeAudit(batch, change.Audit)
	var pruning errgroup.Group
	pruned := make(chan struct{})
	check(t, pgx.BeginFunc(t.Context(), r.pool, func(late pgx.Tx) error {
		check(t, late.SendBatch(t.Context(), batch).Close())
		pruning.Go(func() error {
			defer close(pruned)
			return r.Prune(t.Context(), state.Retention{AuditBefore: change.Audit[0].At})
		})
		for number(t, r.store, `SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`) == 0 {
			select {
			case <-pruned:
				return nil
			case <-time.After(5 * time.Millisecond):
			}
		}
		return nil
	}))
	check(t, pruning.Wait())
	if report := r.verifies(trailKey); report.Events != 4 {
		t.Errorf("%+v", report)
	}
}

func TestTrailRaisesNoAlarmWhileReplicasWriteCheckpointAndPrune(t *testing.T) {
	t.Parallel()
	r := newTrailRig(t)
	var writers errgroup.Group
	var keepers sync.WaitGroup
	done := make(chan struct{})
	for replica := range 3 {
		bot := r.start(trailKey)
		bot.keep = 20 * time.Millisecond
		writers.Go(func() error {
			for i := range 90 {
				change, err := bot.change(state.ConfirmationID(fmt.Sprint(replica, "-", i/3)), []state.Phase{state.Pending, state.Executing, state.Succeeded}[i%3])
				if err == nil {
					err = r.Commit(t.Context(), change)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
		keepers.Go(func() {
			for {
				if err := errors.Join(bot.keeper.Checkpoint(t.Context(), bot.keep), bot.retain()); err != nil {
					t.Error(err)
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	keepers.Go(func() {
		defer close(done)
		if err := writers.Wait(); err != nil {
			t.Error(err)
		}
	})
	defer keepers.Wait()
	for running := true; running; r.verifies(trailKey) {
		select {
		case <-done:
			running = false
		default:
		}
	}
}
