//go:build linux

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/keyring"
	discord "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
	slack "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func clearBacklog(ctx context.Context, t *testing.T, g gitea, platform chat, repository string) {
	for number := 1; number <= 30; number++ {
		g.call(http.MethodPost, "/repos/demo/"+repository+"/issues", issue{Title: fmt.Sprint("Stale ", number)}, nil)
	}
	talk := platform.mention("3", "3", "clear the backlog")
	check(t, must(talk.wait(ctx, offering("demo/"+repository)))(t).pick(ctx, "demo/"+repository))
	must(talk.wait(ctx, saying("Pick the issues")))(t)
	talk.say("all")
	card := must(talk.wait(ctx, pending))(t)
	g.call(http.MethodPost, "/repos/demo/"+repository+"/issues", issue{Title: "Opened after the card"}, nil)
	check(t, card.press(ctx, "Approve"))
	must(talk.wait(ctx, saying("30 of 30")))(t)
	if open := g.issues(repository, "open"); len(open) != 1 || open[0].Number != 31 {
		t.Errorf("still open: %v", open)
	}
}

// giteaAdmin is the one person in the role admins, on either platform.
const giteaAdmin = "9"

// managePeople runs configs/gitea-admin.yaml, with only its role changed.
func managePeople(t *testing.T, g gitea) {
	g = g.asAdmin(t)
	g.call(http.MethodPost, "/orgs", map[string]string{"username": "acme"}, nil)
	g.call(http.MethodPost, "/admin/users/acme/repos", map[string]any{"name": "site", "private": true}, nil)
	for team, reaches := range map[string]bool{"web": true, "guests": false} {
		g.call(http.MethodPost, "/orgs/acme/teams", map[string]any{
			"name": team, "permission": "write", "includes_all_repositories": reaches, "units": []string{"repo.code", "repo.issues"},
		}, nil)
	}
	config := filepath.Join(t.TempDir(), "bot.yaml")
	shipped := string(must(os.ReadFile("../configs/gitea-admin.yaml"))(t))
	check(t, os.WriteFile(config, []byte(strings.Replace(shipped, "http:user:amal, http:user:arno", "slack:user:U"+giteaAdmin+", discord:user:7"+giteaAdmin, 1)), 0o600))

	workspace, guild := newSlack(t), newDiscord(t)
	workspace.Person("U" + giteaAdmin)
	guild.Join("7"+giteaAdmin, "admin")
	startBot(t, config, slices.Concat(database(t), workspace.env(), guild.env(),
		[]string{"GITEA_URL=" + g.url, "GITEA_ADMIN_TOKEN=" + g.token, "BOT_CREDENTIAL_KEYS=" + keyring.Generate()}))
	for name, platform := range map[string]chat{"slack": workspace, "discord": guild} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, g, login := patient(t), g.asAdmin(t), "kim-"+name
			check(t, platform.waitConnected(ctx))

			// Gitea assigns no issue to someone whose team cannot see the repository.
			must(onboardInGitea(ctx, t, platform.mention("1", "1", "onboard someone"), login, "guests").wait(ctx, saying("2 undone. 1 failed.")))(t)
			if left := g.account(login); left.Login != "" {
				t.Fatalf("a failed onboarding left %+v", left)
			}

			must(onboardInGitea(ctx, t, platform.mention("1", "2", "onboard someone"), login, "web").wait(ctx, saying("3 of 3")))(t)
			var assigned []struct{ Body string }
			g.call(http.MethodGet, "/repos/acme/site/issues?assigned_by="+login, nil, &assigned)
			if len(assigned) != 1 || !strings.Contains(assigned[0].Body, g.url+"/"+login) {
				t.Errorf("%s is assigned %v", login, assigned)
			}

			grantInGitea(ctx, t, g, platform, login)
			if problems := platform.problems(); len(problems) > 0 {
				t.Errorf("the platform objects: %q", problems)
			}
		})
	}
}

func onboardInGitea(ctx context.Context, t *testing.T, talk thread, login, team string) thread {
	t.Helper()
	const password = "A-first-passw0rd"
	submitForm(ctx, t, talk, map[string]string{"User name": login, "Email address": login + "@example.test", "First password": password})
	check(t, must(talk.wait(ctx, offering(team)))(t).pick(ctx, team))
	card := must(asGiteaAdmin(talk).wait(ctx, pending))(t)
	if strings.Contains(card.text, password) {
		t.Errorf("the card shows the password:\n%s", card.text)
	}
	check(t, card.press(ctx, "Approve"))
	return talk
}

// grantInGitea ends an hour's grant by its button, and lets a second's end by itself.
func grantInGitea(ctx context.Context, t *testing.T, g gitea, platform chat, login string) {
	t.Helper()
	grant := func(channel, period string) thread {
		talk := platform.mention("1", channel, "grant temporary admin access")
		submitForm(ctx, t, talk, map[string]string{"User name": login, "Period": period})
		check(t, must(asGiteaAdmin(talk).wait(ctx, pending))(t).press(ctx, "Approve"))
		return talk
	}
	talk := grant("3", "1h")
	granted := must(talk.wait(ctx, func(v view) bool { return slices.Contains(v.buttons, "End now") && saying("Done")(v) }))(t)
	if !g.account(login).IsAdmin {
		t.Fatalf("%s is no administrator, though the card says:\n%s", login, granted.text)
	}
	check(t, granted.press(ctx, "End now"))
	check(t, eventually(ctx, 50*time.Millisecond, func() bool { return !g.account(login).IsAdmin }))
	must(talk.wait(ctx, saying("Ended: Make")))(t)

	must(grant("4", "1s").wait(ctx, saying("Ended: Make")))(t)
	if left := g.account(login); left.Login != login || left.IsAdmin {
		t.Errorf("after the grant's end, Gitea has %+v", left)
	}
}

func asGiteaAdmin(talk thread) thread {
	if s, onSlack := talk.(slackThread); onSlack {
		s.person = s.server.Person("U" + giteaAdmin)
		return s
	}
	d := talk.(discordThread)
	d.person = d.server.Join("7"+giteaAdmin, "admin")
	return d
}

// submitForm answers the bot's question in a modal, by the fields' labels.
func submitForm(ctx context.Context, t *testing.T, talk thread, values map[string]string) {
	t.Helper()
	const button = "Open form"
	switch talk := talk.(type) {
	case slackThread:
		asked := must(talk.server.Wait(ctx, talk.first.Channel, talk.first.TS, func(m slack.Message) bool { return slices.Contains(m.Buttons(), button) }))(t)
		check(t, talk.person.Press(ctx, asked, button))
		if refused := must(talk.person.Submit(ctx, must(talk.person.Modal(ctx))(t), values))(t); len(refused) > 0 {
			t.Fatal(refused)
		}
	case discordThread:
		asked := must(talk.server.Wait(ctx, talk.first, func(m discord.Message) bool { return slices.Contains(m.Buttons(), button) }))(t)
		must(talk.person.Submit(ctx, must(talk.person.Press(ctx, asked, button))(t).Modal, values))(t)
	}
}
