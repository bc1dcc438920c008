package core_test

import (
	"bytes"
	"log/slog"
	"testing"

	"github.com/countersign-bot/countersign/core"
)

func (p person) carrying(api, token string) person {
	return p.with(func(c *core.Caller) { c.Tokens = map[string]string{api: token} })
}

func TestACallsOwnTokenServesOnlyThatCall(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	f, p := signInFixture(t, func(f *fixture) {
		f.options.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	dana := f.user("dana")
	withToken := dana.carrying("wiki", p.grant("dana"))
	read := withToken.invoke("whoami", `{}`).says("you sent")
	wantNone(t, "the answer or the log", read.Text+string(read.Data)+log.String(), "-secret-")
	dana.invoke("whoami", `{}`).fails(core.CodeNotConnected)

	card := withToken.invoke("archive", `{}`).card()
	dana.approve(card).fails(core.CodeNotConnected)
	withToken.approve(card).is(core.StatusCompleted)
	withToken.approve(withToken.invoke("archive_twice", `{}`).card()).is(core.StatusCompleted)

	// A voter's token is never the requester's.
	card = withToken.invoke("publish", `{}`).card()
	lee := f.user("lee").carrying("wiki", p.grant("lee"))
	lee.approve(card).fails(core.CodeNotConnected).says("dana must first connect")
	f.wantState(card, core.StatePending)
	newBrowser(t).signIn(dana.link(), "stored")
	lee.approve(card).is(core.StatusCompleted)
	p.want(t, 0, "/archive by dana", "/archive by dana", "/archive by dana", "/publish by stored")

	dana.carrying("wiki", "revoked-token").invoke("whoami", `{}`).fails(core.CodeNotConnected)
	dana.carrying("wiki", "two\nlines").invoke("whoami", `{}`).fails(core.CodeInvalidInput)
	dana.carrying("shop", "token").invoke("whoami", `{}`).fails(core.CodeInvalidInput)
	dana.carrying("nowhere", "token").invoke("whoami", `{}`).fails(core.CodeInvalidInput)
	f.agent("coder").carrying("wiki", p.grant("dana")).invoke("whoami", `{}`).fails(core.CodeForbidden)
	p.want(t, 0, "/archive by dana", "/archive by dana", "/archive by dana", "/publish by stored")
}

func TestWhatOneTokenSawDoesNotAnswerForAnother(t *testing.T) {
	t.Parallel()
	f, p := signInFixture(t)
	dana := f.user("dana")
	newBrowser(t).signIn(dana.link(), "stored")
	for _, login := range []string{"first", "stored", "second", "stored"} {
		asker := dana
		if login != "stored" {
			asker = dana.carrying("wiki", p.grant(login))
		}
		if card := asker.invoke("add_page", `{}`).card(); card.Summary != "Add a page as "+login {
			t.Errorf("with the token of %s: %s", login, card.Summary)
		}
	}
}
