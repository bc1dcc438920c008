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

// plantedBugs each replace some text in one file. The simulation must then report that kind of problem.
var plantedBugs = map[string]struct{ kind, file, right, wrong string }{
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
		untrue, "core/internal/request/network.go", "connected.Load() || n.foreign && !isDialError(err)", "false",
	},
}

// Without -plant, this only checks that each bug can still be planted.
func TestPlantedBugsAreCaught(t *testing.T) {
	for name, bug := range plantedBugs {
		t.Run(name, func(t *testing.T) {
			path, err := filepath.Abs("../" + bug.file)
			if err != nil {
				t.Fatal(err)
			}
			source, err := os.ReadFile(path)
			if count := strings.Count(string(source), bug.right); err != nil || count != 1 {
				t.Fatalf("%s has %q %d times: %v", bug.file, bug.right, count, err)
			}
			if !*plant {
				return
			}
			overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {path: write(t, strings.Replace(string(source), bug.right, bug.wrong, 1))}})
			// It should fail, so only its output matters.
			output, _ := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-overlay", write(t, string(overlay)),
				"-run", "^TestSimulation$", ".", "-seeds", "1000", "-until", bug.kind).CombinedOutput()
			caught := regexp.MustCompile(`-seed \d+ -seeds 1: ` + bug.kind + `.*`).Find(output)
			if caught == nil {
				t.Fatalf("nothing was %s:\n%s", bug.kind, output)
			}
			t.Logf("%s", caught)
		})
	}
}

func write(t *testing.T, text string) (path string) {
	path = filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
