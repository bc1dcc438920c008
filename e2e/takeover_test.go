//go:build linux

package e2e

import (
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
)

func TestConversationGoesOnAfterAKill(t *testing.T) {
	t.Parallel()
	for _, successor := range []string{"another replica", "the same one, restarted"} {
		t.Run(successor, func(t *testing.T) {
			t.Parallel()
			ctx, url, workspace := patient(t), pgtest.URL(t), newSlack(t)
			var calls atomic.Int64
			api := startStub(t, &stub{beforeModel: func(r *http.Request) {
				if calls.Add(1) == 1 {
					<-r.Context().Done()
				}
			}})
			env := slices.Concat([]string{"DATABASE_URL=" + url}, api.env(), workspace.env())
			victim := startBot(t, ticketsConfig, env)
			talk := workspace.mention("1", "1", "ref 1")
			// The message that shows progress must go too, though its process did not live to delete it.
			must(talk.wait(ctx, saying("Working on it")))(t)
			pgtest.Await(t, url, `SELECT count(*) = 2 AND bool_or(convert_from(substr(decode(note, 'base64'), 2), 'UTF8') LIKE '%"done":true%') FROM posting_notes`)
			if successor == "another replica" {
				startBot(t, ticketsConfig, env)
			}
			victim.kill()
			killed := time.Now()
			if successor != "another replica" {
				victim.start()
			}
			talk.say("cancel")
			must(talk.wait(ctx, saying("Withdrawn")))(t)
			t.Logf("both messages were answered %s after the kill", time.Since(killed).Round(100*time.Millisecond))

			pgtest.Await(t, url, `SELECT NOT EXISTS (SELECT FROM jobs)`)
			posts := talk.posts()
			if cards := slices.DeleteFunc(slices.Clone(posts), func(v view) bool { return !saying("/tickets")(v) }); len(cards) != 1 || slices.ContainsFunc(posts, saying("Working on it")) {
				t.Errorf("the thread holds %+v", posts)
			}
			if made := pgtest.Value[int](t, url, `SELECT count(*) FROM confirmations`); made != 1 || calls.Load() != 2 {
				t.Errorf("%d confirmations, after %d calls to the model", made, calls.Load())
			}
		})
	}
}

// awaitDiscordPosition waits until there is a session for the next holder of the gateway to resume.
func awaitDiscordPosition(t *testing.T, url string) {
	t.Helper()
	pgtest.Await(t, url, `SELECT EXISTS (SELECT FROM posting_notes)`) // It is the only note, until someone speaks.
}

func TestDiscordMessageSentAfterAKillIsPickedUp(t *testing.T) {
	t.Parallel()
	for _, successor := range []string{"another replica", "the same one, restarted"} {
		t.Run(successor, func(t *testing.T) {
			t.Parallel()
			ctx, url, guild, api := patient(t), pgtest.URL(t), newDiscord(t), startStub(t, &stub{})
			env := slices.Concat([]string{"DATABASE_URL=" + url}, api.env(), guild.env())
			victim := startBot(t, ticketsConfig, env)
			awaitDiscordPosition(t, url)
			if successor == "another replica" {
				startBot(t, ticketsConfig, env)
			}
			before := guild.mention("1", "1", "ref 1")
			must(before.wait(ctx, pending))(t)

			// Frozen first, so that the message is sure to come before any successor does.
			check(t, victim.process.Process.Signal(syscall.SIGSTOP))
			meanwhile := guild.mention("2", "2", "ref 2")
			victim.kill()
			killed := time.Now()
			if successor != "another replica" {
				victim.start()
			}
			card := must(meanwhile.wait(ctx, pending))(t)
			t.Logf("the message was answered %s after the kill", time.Since(killed).Round(100*time.Millisecond))
			check(t, card.press(ctx, "Approve"))
			must(meanwhile.wait(ctx, saying("Done")))(t)

			pgtest.Await(t, url, `SELECT NOT EXISTS (SELECT FROM jobs)`)
			if made := pgtest.Value[int](t, url, `SELECT count(*) FROM confirmations`); made != 2 || len(before.posts()) != 1 || api.count("2") != 1 {
				t.Errorf("%d confirmations and %d writes, and the first message got %+v", made, api.count("2"), before.posts())
			}
			if got := guild.Gateway(); got.Identifies != 1 || len(guild.problems()) > 0 {
				t.Errorf("want one session and no problems: %+v, %q", got, guild.problems())
			}
		})
	}
}

func TestChatWriteTakesAtMostEightCommits(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(testing.TB, string) (bench, writer){"slack": slackBench, "discord": discordBench} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m, write := start(t, pgtest.Own(t).URL)
			m.measure(t, 1, times(2), write)
			// The heartbeat is one commit a second, whatever is written.
			if f := m.measure(t, 1, times(30), write); f.Commits-1/f.PerSecond > 8 {
				t.Errorf("%+v", f)
			}
		})
	}
}
