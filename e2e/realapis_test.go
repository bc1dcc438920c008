//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func database(t testing.TB) []string { return []string{"DATABASE_URL=" + pgtest.URL(t)} }

func TestGitea(t *testing.T) {
	t.Parallel()
	g := startGitea(t, "slack", "discord", "imported", "crowded", "stale-slack", "stale-discord")
	for number := 1; number <= 150; number++ {
		g.call(http.MethodPost, "/repos/demo/crowded/issues", issue{Title: fmt.Sprintf("Fault %03d", number)}, nil)
	}
	for name, start := range platforms {
		t.Run(name, func(t *testing.T) {
			ctx, platform := patient(t), start(t)
			b := startBot(t, "../configs/gitea.yaml", slices.Concat(database(t), g.env(), platform.env()))
			check(t, platform.waitConnected(ctx))
			t.Run("an issue is opened once, across a restart", func(t *testing.T) { openIssue(ctx, t, g, b, platform, name) })
			t.Run("the 120th issue is picked from a paged menu", func(t *testing.T) { closeThe120th(ctx, t, g, platform) })
			t.Run("thirty issues are closed under one approval", func(t *testing.T) { clearBacklog(ctx, t, g, platform, "stale-"+name) })
			if problems := platform.problems(); len(problems) > 0 {
				t.Errorf("the platform objects: %q", problems)
			}
		})
	}
	t.Run("its signed webhook makes a card", func(t *testing.T) { askByWebhook(t, g) })
	t.Run("people", func(t *testing.T) { managePeople(t, g) })
	t.Run("its own document imports and works unedited", func(t *testing.T) { useImported(t, g) })
}

func openIssue(ctx context.Context, t *testing.T, g gitea, b *bot, platform chat, repository string) {
	const title = `Printer says "out of toner" & <stops>, @everyone — طابعة`
	talk := platform.mention("1", "1", "open a new issue")
	must(talk.wait(ctx, saying("Title")))(t)
	talk.say(title)
	check(t, must(talk.wait(ctx, offering("demo/"+repository)))(t).pick(ctx, "demo/"+repository))
	card := must(talk.wait(ctx, pending))(t)

	b.stop()
	b.start()
	b.waitReady()
	check(t, platform.waitConnected(ctx))
	if early := g.issues(repository, "all"); len(early) > 0 {
		t.Fatalf("before the click, Gitea has %v", early)
	}
	check(t, card.press(ctx, "Approve"))
	check(t, card.press(ctx, "Approve"))
	must(talk.wait(ctx, func(v view) bool { return saying("Done")(v) && !pending(v) }))(t)
	must(talk.wait(ctx, saying("already approved")))(t)

	var shown issue
	check(t, json.Unmarshal([]byte(regexp.MustCompile(`\{"title".*\}`).FindString(card.text)), &shown))
	if held := g.issues(repository, "all"); len(held) != 1 || held[0].Title != shown.Title || shown.Title != title ||
		!strings.Contains(card.text, "POST "+g.url+"/api/v1/repos/demo/"+repository+"/issues") {
		t.Errorf("Gitea has %v for the card:\n%s", held, card.text)
	}
}

func closeThe120th(ctx context.Context, t *testing.T, g gitea, platform chat) {
	// Gitea lists the newest first.
	const number, label = 31, "#31 Fault 031"
	talk := platform.mention("2", "2", "close an issue")
	check(t, must(talk.wait(ctx, offering("demo/crowded")))(t).pick(ctx, "demo/crowded"))
	page, pages := must(talk.wait(ctx, offering("Fault")))(t), 1
	for ; !offering(label)(page); pages++ {
		first := page.options[0]
		next := slices.IndexFunc(page.buttons, func(button string) bool { return strings.Contains(button, "Next") })
		if next < 0 {
			t.Fatalf("page %d is the last, and lacks it: %q", pages, page.options)
		}
		check(t, page.press(ctx, page.buttons[next]))
		page = must(talk.wait(ctx, func(v view) bool { return offering("Fault")(v) && v.options[0] != first }))(t)
	}
	check(t, page.pick(ctx, label))
	check(t, must(talk.wait(ctx, pending))(t).press(ctx, "Approve"))
	must(talk.wait(ctx, saying("Done")))(t)
	if closed := g.issues("crowded", "closed"); pages < 2 || len(closed) != 1 || closed[0].Number != number {
		t.Errorf("after %d pages, closed: %v", pages, closed)
	}
	g.call(http.MethodPatch, fmt.Sprint("/repos/demo/crowded/issues/", number), map[string]string{"state": "open"}, nil)
}

func useImported(t *testing.T, g gitea) {
	var document json.RawMessage
	check(t, exchange(patient(t), http.MethodGet, g.url+"/swagger.v1.json", g.token, nil, &document))
	spec, config := filepath.Join(t.TempDir(), "gitea.json"), filepath.Join(t.TempDir(), "bot.yaml")
	check(t, os.WriteFile(spec, document, 0o600))
	imported := must(botCommand(t, nil, "import", "openapi", spec, "--base-url", g.url+"/api/v1").Output())(t)
	check(t, os.WriteFile(config, imported, 0o600))
	variable := regexp.MustCompile(`token_env: (\w+)`).FindSubmatch(imported)[1]

	b := startBot(t, config, append(database(t), string(variable)+"="+g.token))
	read := b.expect(core.StatusCompleted, "invoke", call{User: "kim", Session: "s", Tool: "user_current_list_repos"})
	if !strings.Contains(string(read.Data), "demo/imported") {
		t.Errorf("read: %s", read.Text)
	}
	card := b.expect(core.StatusNeedsConfirmation, "invoke", call{
		User: "kim", Session: "s", Tool: "issue_create_issue", Args: json.RawMessage(`{"owner":"demo","repo":"imported","title":"By import"}`),
	}).Confirmation
	b.expect(core.StatusCompleted, "confirm", call{User: "kim", Confirmation: card.ID})
	if held := g.issues("imported", "all"); len(held) != 1 || held[0].Title != "By import" {
		t.Errorf("Gitea has %v", held)
	}
}

func TestAlertmanager(t *testing.T) {
	t.Parallel()
	ctx, url := patient(t), startAlertmanager(t, freeAddress(t), "route: {receiver: none}\nreceivers: [{name: none}]\n")
	type alert struct {
		Labels map[string]string `json:"labels"`
		Status struct {
			State string `json:"state"`
		} `json:"status,omitzero"`
	}
	check(t, exchange(ctx, http.MethodPost, url+"/api/v2/alerts", "", []alert{
		{Labels: map[string]string{"alertname": "DiskFull", "instance": "db1"}},
		{Labels: map[string]string{"alertname": "DiskFull", "instance": "db2"}},
	}, nil))
	silenced := func() (instances []string) {
		var alerts []alert
		check(t, exchange(ctx, http.MethodGet, url+"/api/v2/alerts", "", nil, &alerts))
		for _, a := range alerts {
			if a.Status.State == "suppressed" {
				instances = append(instances, a.Labels["instance"])
			}
		}
		return instances
	}
	b := startBot(t, "../configs/alertmanager.yaml", append(database(t), "ALERTMANAGER_URL="+url))
	say := func(want core.Status, text string) core.Result {
		return b.expect(want, "chat", call{User: "kim", Session: "s", Text: text})
	}
	say(core.StatusNeedsInput, "silence an alert")
	say(core.StatusNeedsSelection, "2h")
	b.expect(core.StatusCompleted, "confirm", call{User: "kim", Confirmation: say(core.StatusNeedsConfirmation, "db2").Confirmation.ID})
	if got := silenced(); !slices.Equal(got, []string{"db2"}) {
		t.Fatalf("silenced: %v", got)
	}
	b.expect(core.StatusCompleted, "confirm", call{User: "kim", Confirmation: say(core.StatusNeedsConfirmation, "lift the silence").Confirmation.ID})
	if got := silenced(); len(got) > 0 {
		t.Errorf("still silenced: %v", got)
	}

	// A time that has passed by when a busy machine reads it is asked again.
	var from time.Time
	var planned *core.Confirmation
	for lead := 2 * time.Second; planned == nil && lead < patience; lead *= 2 {
		from = time.Now().Add(lead).Truncate(time.Second)
		planned = must(b.post(ctx, "invoke", call{
			User: "kim", Session: "s", Tool: "plan_maintenance", Args: fmt.Appendf(nil, `{"instance":"db1","duration":"90m","from":%q}`, from.Format(time.RFC3339)),
		}))(t).Confirmation
	}
	if planned == nil {
		t.Fatal("no time gave a card")
	}
	must(b.post(ctx, "confirm", call{User: "kim", Confirmation: planned.ID}))(t)
	b.stop()
	b.start()
	check(t, eventually(ctx, 50*time.Millisecond, func() bool { return slices.Equal(silenced(), []string{"db1"}) }))
	type silence struct {
		Comment          string
		StartsAt, EndsAt time.Time
	}
	var silences []silence
	check(t, exchange(ctx, http.MethodGet, url+"/api/v2/silences", "", nil, &silences))
	silences = slices.DeleteFunc(silences, func(s silence) bool { return s.Comment != "Planned maintenance" })
	if len(silences) != 1 || silences[0].EndsAt.Before(from.Add(90*time.Minute)) || silences[0].EndsAt.Sub(silences[0].StartsAt) > 90*time.Minute {
		t.Errorf("for 90 minutes from %s, Alertmanager has %v", from, silences)
	}
}
