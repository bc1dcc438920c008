//go:build linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	discord "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

// untrusted would ping, link or change the look of text on one platform or the other.
const untrusted = "@everyone <!channel> <@U1> [fix](https://x.example) *now*"

// hookChannel is a channel as one member sees it, outside any thread, and its name in a configuration.
func hookChannel(platform chat) (thread, string) {
	if s, onSlack := platform.(slackChat); onSlack {
		person := s.Person("U1")
		person.Join("C5")
		return slackThread{s.Server, person, slack.Said{Message: slack.Message{Channel: "C5"}}}, "slack:channel:C5"
	}
	d := platform.(discordChat)
	d.AddChannel("85", "events")
	return discordThread{d.Server, d.Join("71", "person1"), discord.Message{Channel: "85"}}, "discord:channel:85"
}

// withChannel copies configurations to a folder of their own, and returns the first.
func withChannel(t *testing.T, placeholder, channel string, paths ...string) string {
	dir := t.TempDir()
	for _, path := range paths {
		text := strings.ReplaceAll(string(must(os.ReadFile(path))(t)), placeholder, channel)
		check(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), []byte(text), 0o600))
	}
	return filepath.Join(dir, filepath.Base(paths[0]))
}

func count(views []view, match func(view) bool) int {
	return len(slices.DeleteFunc(views, func(v view) bool { return !match(v) }))
}

const alertRoutes = `route: {receiver: bot, group_by: [alertname], group_wait: 0s, group_interval: 100ms, repeat_interval: 200ms}
receivers:
  - name: bot
    webhook_configs: [{url: "http://%s/hooks/alerts", http_config: {authorization: {credentials: %s}}}]
`

// TestAlertmanagerHook runs configs/alertmanager.yaml, with only its channel changed.
func TestAlertmanagerHook(t *testing.T) {
	t.Parallel()
	type alert struct {
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
		StartsAt    time.Time         `json:"startsAt,omitzero"`
		EndsAt      time.Time         `json:"endsAt,omitzero"`
	}
	for name, start := range platforms {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, platform, address, token := patient(t), start(t), freeAddress(t), rand.Text()
			channel, ref := hookChannel(platform)
			config := withChannel(t, "slack:channel:C_ALERTS", ref, "../configs/alertmanager.yaml")
			b := startBot(t, config, slices.Concat(database(t), platform.env(), []string{"ALERTMANAGER_URL=http://" + address, "ALERTMANAGER_HOOK_TOKEN=" + token}))
			url := startAlertmanager(t, address, fmt.Sprintf(alertRoutes, b.address, token))
			check(t, platform.waitConnected(ctx))
			began := time.Now().Add(-time.Minute)
			send := func(instance, summary string, startsAt, endsAt time.Time) {
				labels := map[string]string{"alertname": "DiskFull", "instance": instance}
				check(t, exchange(ctx, http.MethodPost, url+"/api/v2/alerts", "", []alert{{labels, map[string]string{"summary": summary}, startsAt, endsAt}}, nil))
			}
			posted := func(text string) func(view) bool {
				return func(v view) bool { return slices.Contains(v.buttons, "Silence") && saying(text)(v) }
			}
			cardOf := func(instance string) func(view) bool {
				return func(v view) bool { return pending(v) && saying(instance)(v) }
			}

			send("db1", untrusted, began, time.Time{})
			first := must(channel.wait(ctx, posted("DiskFull is firing on db1.\n"+untrusted)))(t)
			// The group is sent again, with db1 in it.
			send("db2", "", began, time.Time{})
			second := must(channel.wait(ctx, posted("on db2")))(t)
			check(t, second.press(ctx, "Silence"))
			must(channel.wait(ctx, cardOf("db2")))(t)
			send("db2", "", began, time.Now())
			must(channel.wait(ctx, saying("its event is over")))(t)

			check(t, first.press(ctx, "Silence"))
			card := must(channel.wait(ctx, cardOf("db1")))(t)
			var silences []struct {
				ID       string
				Matchers []struct{ Name, Value string }
			}
			if check(t, exchange(ctx, http.MethodGet, url+"/api/v2/silences", "", nil, &silences)); len(silences) > 0 {
				t.Fatalf("before the approval, Alertmanager has %v", silences)
			}
			check(t, card.press(ctx, "Approve"))
			must(channel.wait(ctx, saying("Done")))(t)
			check(t, exchange(ctx, http.MethodGet, url+"/api/v2/silences", "", nil, &silences))
			if len(silences) != 1 || fmt.Sprint(silences[0].Matchers) != "[{alertname DiskFull} {instance db1}]" {
				t.Fatalf("Alertmanager has %v", silences)
			}
			if messages := count(channel.posts(), posted("on db1")); messages != 1 {
				t.Errorf("one alert has %d messages", messages)
			}

			// It ends under its silence, of which Alertmanager says nothing, and fires again with the same fingerprint.
			send("db1", untrusted, began, time.Now())
			send("db1", "once more", time.Now(), time.Time{})
			check(t, exchange(ctx, http.MethodDelete, url+"/api/v2/silence/"+silences[0].ID, "", nil, nil))
			must(channel.wait(ctx, posted("once more")))(t)
			if problems := platform.problems(); len(problems) > 0 {
				t.Errorf("the platform objects: %q", problems)
			}
		})
	}
}

func askByWebhook(t *testing.T, g gitea) {
	ctx, platform, secret := patient(t), newSlack(t), rand.Text()
	channel, ref := hookChannel(platform)
	b := startBot(t, withChannel(t, "CHANNEL", ref, "testdata/giteahook.yaml"), slices.Concat(database(t), g.env(), platform.env(), []string{"HOOK_SECRET=" + secret}))
	check(t, platform.waitConnected(ctx))
	for repository, signsWith := range map[string]string{"hooked": secret, "misconfigured": rand.Text()} {
		g.call(http.MethodPost, "/user/repos", map[string]string{"name": repository}, nil)
		g.call(http.MethodPost, "/repos/demo/"+repository+"/hooks", map[string]any{
			"type": "gitea", "active": true, "events": []string{"issues"},
			"config": map[string]string{"url": "http://" + b.address + "/hooks/issues", "content_type": "json", "secret": signsWith},
		}, nil)
	}
	g.call(http.MethodPost, "/repos/demo/misconfigured/issues", issue{Title: "Signed with another secret"}, nil)
	g.call(http.MethodPost, "/repos/demo/hooked/issues", issue{Title: untrusted}, nil)
	card := must(channel.wait(ctx, func(v view) bool { return pending(v) && saying(untrusted)(v) && saying("Asked by the hook issues")(v) }))(t)
	if closed := g.issues("hooked", "closed"); len(closed) > 0 {
		t.Fatalf("before the approval, Gitea has closed %v", closed)
	}
	check(t, card.press(ctx, "Approve"))
	must(channel.wait(ctx, saying("Done")))(t)
	if closed := g.issues("hooked", "closed"); len(closed) != 1 {
		t.Errorf("Gitea has closed %v", closed)
	}

	g.call(http.MethodPost, "/repos/demo/hooked/issues", issue{Title: "Closed by its author"}, nil)
	must(channel.wait(ctx, saying("Close issue 2")))(t)
	g.call(http.MethodPatch, "/repos/demo/hooked/issues/2", map[string]string{"state": "closed"}, nil)
	must(channel.wait(ctx, saying("its event is over")))(t)
	if count(channel.posts(), saying("another secret")) > 0 {
		t.Error("a wrong signature made a card")
	}
	if problems := platform.problems(); len(problems) > 0 {
		t.Errorf("the platform objects: %q", problems)
	}
}
