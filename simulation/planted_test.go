package simulation

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var plant = flag.Bool("plant", false, "build the engine with each planted bug, and see the simulation catch it")

// bug replaces some text in one file. The simulation must then report that kind of problem.
type bug struct{ kind, file, right, wrong string }

// plantedBugs are by the kind of story that catches them.
var plantedBugs = map[string]map[string]bug{"writes": bugsOfWrites, "jobs": bugsOfJobs, "events": bugsOfEvents}

var bugsOfWrites = map[string]bug{
	"a restored card is sent as it is": {
		twice, "core/internal/approval/restore.go", "if t.status.Epoch == e.Epoch ||", "if true ||",
	},
	"a try races the settling of the one before": {
		twice, "core/internal/approval/tries.go", "tellOtherTries(before Record) {", "tellOtherTries(before Record) { return",
	},
	"a request from a backup's queue does not warn": {
		twice, "core/internal/turn/turn.go", "*cmp.Or(t.QueuedIn, &t.Loaded.Epoch)", "cmp.Or(t.Loaded.Epoch)",
	},
	"a write leaves although its claim failed": {
		unapproved, "core/send.go", "in.commit(inTime, t, claim); err != nil", "in.commit(inTime, t, claim); errors.Is(err, state.ErrConflict)",
	},
	"one vote is a quorum": {
		unapproved, "core/internal/approval/quorum.go", "len(people) < rule.Quorum", "len(people) < 1",
	},
	"a scheduled write gets no timers": {
		stuck, "core/internal/approval/schedule.go", "t.setTimer(SendTime, 0, t.SendAt())", "t.clearTimer(Expiry, 0)\n\treturn",
	},
	"anyone may override": {
		unapproved, "core/internal/access/vote.go", "if doubt = cmp.Or(doubt, err); in {", "if doubt = cmp.Or(doubt, err); in || true {",
	},
	"an escalation's timer is lost": {
		stuck, "core/internal/approval/notify.go", "t.setTimer(Escalation, i, t.now.Add(rule.Escalate.After))", "",
	},
	"an event is acknowledged although it was not stored": {
		lost, "adapters/intake.go", `return fmt.Errorf("storing event %s: %w", event.ID, err)`, "return ack(Ack{})",
	},
	"an abandoned send is never called unknown": {
		stuck, "core/internal/approval/timer.go", "t.markUnknown(timer.Step, messages.StoppedWhileSending, e.Reads)", "t.clearTimer(SendDeadline, timer.Step)",
	},
	"a lost answer is called not sent": {
		untrue, "core/internal/request/network.go", "connected.Load() || !isDialError(err)", "false",
	},
}

var bugsOfEvents = map[string]bug{
	"a repeat of an event is new": {
		twice, "core/internal/card/events.go", "case e.Recent(now) && !e.Passed, len(pending) > 0:", "case false:",
	},
	"an offer has several cards": {
		twice, "core/internal/card/events.go", "case approval.Stands(other.At(s.Now())):", "case false:",
	},
	"an event's end withdraws nothing": {
		unapproved, "core/internal/card/events.go", "for _, c := range pending {", "for _, c := range pending[:0] {",
	},
	"the sweep makes no event's card": {
		lost, "core/events.go", "for _, key := range due {", "for _, key := range due[:0] {",
	},
	"a failed post is dropped": {
		lost, "core/internal/publish/publish.go", "taken[:done], taken[done:]", "taken, nil",
	},
}

var bugsOfJobs = map[string]bug{
	"a plan goes on past an unknown step": {
		disordered, "core/internal/approval/plan.go", "case s.Phase == state.Unknown && r.Plan.OnFailure != catalog.Continue:", "case false:",
	},
	"a step does not wait out a 429": {
		disordered, "core/internal/approval/send.go", "if e.RetryAfter > 0 && t.Plan != nil {", "if false {",
	},
	"a withdrawn plan goes on": {
		unapproved, "core/internal/approval/plan.go", "stops := progress.Stopped || broken", "stops := broken",
	},
	"a rollback undoes a step that is not known to be done": {
		unapproved, "core/internal/approval/plan.go", "Undoes.Step, state.Succeeded) &&", "Undoes.Step, state.Succeeded, state.Failed) &&",
	},
	"a plan goes on after a restore": {
		twice, "core/internal/approval/restore.go", "if t.Plan == nil {", "if t.Plan == nil || phase != state.Pending {",
	},
	"a further try repeats the steps that stand": {
		twice, "core/internal/approval/tries.go", "rest.Stand += before.Stand; rest.Stand == 0", "rest.Stand = 0; true",
	},
	"an unknown undo is sent again": {
		twice, "core/internal/approval/send.go", "case e.Outcome == request.Unknown, ", "case e.Outcome == request.Unknown && t.Step(e.Step).Timed():\n" +
			"t.tryUndoAgain(e.Step, e.Problem, detail)\ncase e.Outcome == request.Unknown, ",
	},
	"a takeover cuts the earlier grant short": {
		early, "core/internal/approval/undo.go", "latest(t.now.Add(undoes.After), earlier.At)", "t.now.Add(undoes.After)",
	},
	"a grant that fails loses the timer that it took over": {
		silent, "core/internal/approval/undo.go", "case !undo.Inherited.IsZero():", "case !undo.Inherited.IsZero() && !failed:",
	},
	"a timed undo is minutes late": {
		late, "core/internal/approval/undo.go", "latest(undo.At, undo.RetryAt)", "latest(undo.At.Add(5*time.Minute), undo.RetryAt)",
	},
	"an alarm is not repeated": {
		silent, "core/internal/approval/settle.go", "t.setTimer(Alarm, 0, t.now.Add(alarmEvery))", "",
	},
}

// Without -plant, this only checks that each bug can still be planted.
func TestPlantedBugsAreCaught(t *testing.T) {
	for story, bugs := range plantedBugs {
		for name, b := range bugs {
			t.Run(story+"/"+name, func(t *testing.T) { b.test(t, story) })
		}
	}
}

func (b bug) test(t *testing.T, story string) {
	path, err := filepath.Abs("../" + b.file)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile(path)
	if count := strings.Count(string(source), b.right); err != nil || count != 1 {
		t.Fatalf("%s has %q %d times: %v", b.file, b.right, count, err)
	}
	if !*plant {
		return
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {path: write(t, strings.Replace(string(source), b.right, b.wrong, 1))}})
	// It should fail, so only its output matters.
	output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", write(t, string(overlay)),
		"-run", "^TestSimulation$/"+story, ".", "-seeds", "1000", "-until", b.kind).CombinedOutput()
	caught := regexp.MustCompile(`-seed \d+ -seeds 1: ` + b.kind + `.*`).Find(output)
	if caught == nil {
		t.Fatalf("nothing was %s:\n%s", b.kind, output)
	}
	t.Logf("%s", caught)
}

func write(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
