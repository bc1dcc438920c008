//go:build linux

package e2e

import (
	"net/http"
	"slices"
	"sync/atomic"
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
