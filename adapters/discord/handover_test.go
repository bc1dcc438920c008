package discord

import (
	"bytes"
	"encoding/base64"
	"strings"
	"testing"
	"time"

	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

// holding is a rig whose one replica has saved its position, and saves it again only when it stops.
func holding(t *testing.T, options standin.Options) (*rig, *replica) {
	t.Helper()
	t.Parallel()
	r := newRig(t, options)
	a := r.adapter()
	a.patience.save = time.Hour
	bot := r.start(a)
	r.until(func() bool { return len(r.Commands()) > 0 && bot.Ready() == nil && r.store.saves.Load() > 0 })
	return r, bot
}

func (r *rig) wantLogins(identifies, resumes int) {
	r.t.Helper()
	if got := r.Gateway(); got.Identifies != identifies || got.Resumes != resumes || got.ResumesElsewhere != 0 {
		r.t.Errorf("want %d identifies, and %d resumes at resume_gateway_url: %+v", identifies, resumes, got)
	}
}

// awaitLogin waits until a connection that came after the first one receives events.
func (r *rig) awaitLogin() {
	r.t.Helper()
	r.until(func() bool { g := r.Gateway(); return g.Identifies+g.Resumes > 1 && g.Connected == 1 })
}

func (r *rig) stopped(bot *replica) {
	r.t.Helper()
	bot.stop()
	r.until(func() bool { return r.Gateway().Connected == 0 })
}

func TestTheNextHolderHearsWhatWasSaidInBetween(t *testing.T) {
	r, first := holding(t, standin.Options{})
	r.converse()
	r.converse()
	r.stopped(first)
	if saves := r.store.saves.Load(); saves != 2 {
		t.Errorf("saved %d times, want once at the start and once at the stop", saves)
	}
	// A resume repeats neither READY nor GUILD_CREATE, which name the bot and its role.
	asked := r.ann.Mention(standin.General, "ring the bell")
	r.Join("12", "bob").MentionRole(standin.General, "show the weather")
	r.start(r.adapter())
	r.expect(asked, standin.WithButton("Approve"))
	r.until(func() bool { return len(r.botMessages(standin.General)) == 4 })
	r.wantLogins(1, 1)
}

func TestWhatAHolderDidAfterItsLastSaveIsNotDoneAgain(t *testing.T) {
	r, first := holding(t, standin.Options{})
	r.store.forgetful.Store(true)
	card := r.card(r.ann, "ring the bell")
	r.press(r.ann, card, "Approve")
	r.decided(card)
	r.converse()
	r.stopped(first)
	posted := len(r.botMessages(standin.General))

	asked := r.ann.Mention(standin.General, "pay the bonus")
	r.start(r.adapter())
	r.expect(asked, standin.Saying("/bonus"))
	r.wantCalls("POST /bell", "GET /weather")
	if got := r.botMessages(standin.General); len(got) != posted+1 {
		t.Errorf("want one message more than %d: %v", posted, got)
	}
	r.wantLogins(1, 1)
}

func TestAHeartbeatClaimsNoMoreThanIsSaved(t *testing.T) {
	r, first := holding(t, standin.Options{Heartbeat: 200 * time.Millisecond})
	r.store.forgetful.Store(true)
	r.converse()
	beats := r.Gateway().Heartbeats
	r.until(func() bool { return r.Gateway().Heartbeats > beats+1 })
	r.stopped(first)
	r.start(r.adapter())
	r.awaitLogin()
	if got := r.Gateway(); got.Identifies != 1 {
		t.Errorf("Discord had dropped what the next holder asked for: %+v", got)
	}
}

func TestThePositionStaysBehindAMessageThatIsNotStored(t *testing.T) {
	t.Parallel()
	s := &session{saved: position{Session: "s", Sequence: 2}, heard: 9, unstored: map[int64]bool{5: true, 8: true}}
	for _, step := range []struct{ stored, want int64 }{{0, 4}, {8, 4}, {5, 9}} {
		delete(s.unstored, step.stored)
		if got := s.reached().Sequence; got != step.want {
			t.Errorf("with %v unstored, reached %d, want %d", s.unstored, got, step.want)
		}
	}
}

func TestAMessageThatItsHolderCouldNotStoreGoesToTheNext(t *testing.T) {
	r, first := holding(t, standin.Options{})
	r.store.down.Store(true)
	asked := r.ann.Mention(standin.General, "show the weather")
	r.until(func() bool { return r.store.refused.Load() > 0 })
	r.stopped(first)
	r.store.down.Store(false)
	r.start(r.adapter())
	r.awaitLogin()
	r.card(r.ann, "ring the bell")
	if got := r.calls(); len(got) != 1 {
		t.Fatalf("the API got %q, want the one read", got)
	}
	r.expect(asked, standin.Saying("sunny"))
}

func TestTheNextHolderIdentifiesWhenItCannotResume(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		spoil   func(*rig)
		resumes int
	}{
		"expired":    {func(r *rig) { r.Advance(time.Hour) }, 1},
		"4007":       {func(r *rig) { r.Greet(standin.Greeting{Close: 4007, Once: true}) }, 1},
		"restored":   {func(r *rig) { r.check(r.store.MarkRestored(r.ctx)) }, 0},
		"redirected": {func(r *rig) { r.alterPosition("/resume", "/socket") }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			r, first := holding(t, standin.Options{})
			r.stopped(first)
			c.spoil(r)
			r.start(r.adapter())
			r.awaitLogin()
			r.converse()
			r.wantLogins(2, c.resumes)
			if warned := strings.Contains(r.log.String(), "session has ended"); warned != (c.resumes > 0) {
				t.Errorf("warned of the session's end: %v", warned)
			}
		})
	}
}

// alterPosition is someone who can write to a database that has no keys.
func (r *rig) alterPosition(from, to string) {
	r.t.Helper()
	key := *r.store.positionKey.Load()
	note := must(base64.StdEncoding.DecodeString(must(r.store.Posted(r.ctx, key))))
	if !bytes.Contains(note, []byte(from)) {
		r.t.Fatalf("no %q in %q", from, note)
	}
	r.check(r.store.SetPosted(r.ctx, key, base64.StdEncoding.EncodeToString(bytes.Replace(note, []byte(from), []byte(to), 1))))
}

func TestAHolderGivesUpItsOwnSessionAfterARestore(t *testing.T) {
	r, _ := holding(t, standin.Options{})
	r.check(r.store.MarkRestored(r.ctx))
	(*r.store.loseHold.Load())()
	r.awaitLogin()
	r.converse()
	r.wantLogins(2, 0)
}

func TestResumesThatGetNoAnswerAreGivenUp(t *testing.T) {
	r, first := holding(t, standin.Options{})
	r.stopped(first)
	r.Greet(standin.Greeting{Close: 4000})
	r.start(r.adapter())
	r.until(func() bool { g := r.Gateway(); return g.Identifies > 1 || g.Resumes > maxFailedResumes })
	if got := r.Gateway().Resumes; got != maxFailedResumes {
		t.Errorf("tried to resume %d times, want %d", got, maxFailedResumes)
	}
}

func TestAPositionIsReadOnlyByTheBotThatSignedIt(t *testing.T) {
	t.Parallel()
	client := func(token, origin string) *rest { return must(New(Options{Token: token, APIURL: origin})).rest }
	const origin = "http://127.0.0.1:1"
	own := client("token", origin)
	text := position{Session: "session-a", URL: "ws://127.0.0.1:1/a", Sequence: 7, User: "user-a", Application: "app-a"}.signed(own)
	if got, ok := readPosition(text, own); !ok || got.Session != "session-a" || got.Sequence != 7 {
		t.Fatalf("read %+v, %v", got, ok)
	}
	for name, other := range map[string]*rest{"token": client("other", origin), "API": client("token", "http://127.0.0.1:2")} {
		if _, ok := readPosition(text, other); ok {
			t.Errorf("read with another %s", name)
		}
	}
	for _, part := range []string{"session-a", "1/a", "user-a", "app-a", "signature", "{"} {
		if _, ok := readPosition(strings.Replace(text, part, part+"x", 1), own); ok {
			t.Errorf("read with %q altered", part)
		}
	}
}
