package discord

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/countersign-bot/countersign/adapters/adaptertest"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, func(t *testing.T) adaptertest.Driver {
		r := newRig(t, standin.Options{})
		return r.Driver(t, r.adapter())
	})
}

func TestAnswersMentionsRepliesAndDirectMessages(t *testing.T) {
	r, _ := running(t)
	asked := r.ann.Mention(standin.General, "show the weather")
	answer := r.expect(asked, standin.Saying("sunny"))
	if answer.ReplyTo != asked.ID {
		t.Errorf("the answer replies to %q, want %q", answer.ReplyTo, asked.ID)
	}
	r.expect(r.ann.Reply(answer, "show the weather"), standin.Saying("sunny"))
	r.expect(r.ann.DM("show the weather"), standin.Saying("sunny"))
}

func TestAnswersAMentionOfItsRole(t *testing.T) {
	r, _ := running(t)
	r.expect(r.ann.MentionRole(standin.General, "show the weather"), standin.Saying("sunny"))
}

func TestSaysSoWhenDiscordWithholdsTheText(t *testing.T) {
	t.Parallel()
	r := newRig(t, standin.Options{BlankRoleMentions: true})
	r.start(r.adapter())
	r.check(r.WaitConnected(r.ctx))
	hint := r.expect(r.ann.MentionRole(standin.General, "show the weather"), standin.Saying("could not read"))
	r.expect(r.ann.ReplyQuietly(hint, "show the weather"), standin.Saying("could not read"))
}

func TestIgnoresWhatIsNotSaidToIt(t *testing.T) {
	r, _ := running(t)
	asked := r.ann.Mention(standin.General, "show the weather")
	r.expect(asked, standin.Saying("sunny"))

	r.Touch(asked.ID)
	r.ann.Say(standin.General, "ring the bell")
	r.ann.Say(standin.General, "<@&"+financeRole+"> @everyone ring the bell")
	r.ann.Reply(asked, "ring the bell")
	for i, extra := range []string{`"author":{"id":"11","bot":true}`, `"author":{"id":"11"},"webhook_id":"5"`, `"author":{"id":"11"},"type":6`} {
		r.Dispatch("MESSAGE_CREATE", rawMention(i, "ring the bell", extra))
	}
	r.converse()
	if said := r.botMessages(standin.General); len(said) != 2 {
		t.Errorf("the bot said %v", said)
	}
}

func rawMention(id int, text, extra string) []byte {
	return fmt.Appendf(nil, `{"id":"%d","guild_id":%q,"channel_id":%q,"content":"<@%[4]s> %s","mentions":[{"id":%[4]q}],%[6]s}`,
		id+1, standin.GuildID, standin.General, standin.BotID, text, extra)
}

func TestUnknownComponentTypesAreStillHandled(t *testing.T) {
	r, _ := running(t)
	r.Dispatch("GUILD_CREATE", []byte(`{"id":"1","roles":7}`))
	r.Dispatch("INTERACTION_CREATE", []byte(`{"id":"1","type":99,"message":{"components":[{"type":17}]}}`))
	r.Dispatch("MESSAGE_CREATE", rawMention(0, "show the weather",
		`"author":{"id":"11"},"components":[{"type":99}],"referenced_message":{"components":[{"type":17,"components":[{"type":10}]}]}`))
	r.expect(standin.Message{Channel: standin.General}, standin.Saying("sunny"))
}

func TestRepeatedAndReorderedEventsMakeOneTurnEach(t *testing.T) {
	r, _ := running(t)
	r.Duplicate(2)
	r.Reorder(2)
	direct := r.ann.DM("show the weather")
	card := r.card(r.ann, "ring the bell")
	r.expect(direct, standin.Saying("sunny"))
	r.press(r.ann, card, "Approve")
	r.decided(card)
	r.wantCalls("GET /weather", "POST /bell")
}

func TestMessagesWaitInOrderForAStoreThatIsDown(t *testing.T) {
	r, _ := running(t)
	r.store.down.Store(true)
	r.ann.Mention(standin.General, "count the warehouse stock")
	r.ann.Mention(standin.General, "show the weather")
	r.until(func() bool { return r.store.refused.Load() >= 2 })
	r.store.down.Store(false)
	r.wantCalls("GET /stock", "GET /weather")
}

func TestAnInteractionIsStoredBeforeItIsAnswered(t *testing.T) {
	r, _ := running(t)
	card := r.card(r.ann, "ring the bell")
	r.store.down.Store(true)
	waiting, giveUp := context.WithCancel(r.ctx)
	var pressed sync.WaitGroup
	pressed.Go(func() {
		if _, err := r.ann.Press(waiting, card, "Approve"); !errors.Is(err, standin.ErrNoResponse) {
			t.Errorf("pressing gave %v", err)
		}
	})
	r.until(func() bool { return strings.Contains(r.log.String(), "could not answer an interaction") })
	giveUp()
	pressed.Wait()
	if n := r.Calls(standin.RouteCallback); n != 0 {
		t.Errorf("%d acknowledgements of what was not stored", n)
	}
}

func TestAnAcknowledgementSurvivesA502(t *testing.T) {
	r, _ := running(t)
	card := r.card(r.ann, "ring the bell")
	r.Inject(standin.Fault{Route: standin.RouteCallback, Status: http.StatusBadGateway})
	r.press(r.ann, card, "Approve")
	r.wantCalls("POST /bell")
}

func TestAThreadCountsAsItsParentChannel(t *testing.T) {
	r, _ := running(t)
	r.expect(r.ann.Mention(r.AddThread(standin.General), "count the warehouse stock"), standin.Saying("sunny"))

	r.expect(r.ann.Mention(r.AddThread(standin.Approvals), "count the warehouse stock"), standin.Saying(""))
	r.Inject(standin.Fault{Route: standin.RouteChannel, Status: http.StatusNotFound})
	r.expect(r.ann.Mention(r.AddThread(standin.General), "count the warehouse stock"), standin.Saying(""))
	r.wantCalls("GET /stock")
}

func TestRolesComeFromTheClick(t *testing.T) {
	r, _ := running(t)
	card := r.card(r.ann, "pay the bonus")
	bob := r.Join("12", "bob")
	refusal := r.expect(r.press(bob, card, "Approve").Since, standin.Saying("not an approver"))
	if refusal.OnlyFor != bob.ID || len(r.calls()) != 0 {
		t.Fatalf("want a private refusal and no call, got %v for %q and %q", refusal, refusal.OnlyFor, r.calls())
	}
	r.press(r.Join("12", "bob", financeRole), card, "Approve")
	r.decided(card)
	r.wantCalls("POST /bonus")
}

func TestRolesCountInADirectMessage(t *testing.T) {
	r, _ := running(t)
	r.expect(r.ann.DM("read the ledger"), standin.Saying(""))
	r.expect(r.Join("13", "fay", financeRole).DM("read the ledger"), standin.Saying("sunny"))
	r.wantCalls("GET /ledger")
}

func TestTheSlashCommand(t *testing.T) {
	r, _ := running(t)
	var names []string
	for _, sub := range r.Commands()[0].Options {
		names = append(names, sub.Name)
	}
	for _, want := range []string{"help", "run", "pending", "cancel", "connect", "disconnect"} {
		if !slices.Contains(names, want) {
			t.Errorf("no %s in %q", want, names)
		}
	}

	help := r.command("/countersign help")
	if got := r.expect(help.Since, standin.Saying("eather")); got.ID != help.Message.ID || got.OnlyFor != r.ann.ID {
		t.Errorf("help did not fill its private placeholder: %v", got)
	}
	if got := must(r.ann.Autocomplete(r.ctx, standin.General, "/countersign run ring")); len(got) == 0 || got[0].Value != "ring_bell" {
		t.Errorf("suggestions = %v", got)
	}

	run := r.command("/countersign run ring_bell")
	if card := r.expect(run.Since, standin.WithButton("Approve")); card.OnlyFor != "" {
		t.Errorf("the card is only for %s", card.OnlyFor)
	}
	must(r.WaitEdit(r.ctx, run.Message, func(m standin.Message) bool { return m.Deleted }))
}

func TestAllOfALongRequestWithAFenceCanBeRead(t *testing.T) {
	r, _ := running(t)
	text, more := strings.Repeat("*a* ", 900)+"```[x](https://example.com) @everyone", strings.Repeat("b_", 1800)
	form := r.command("/countersign run write_note")
	sent := must(r.ann.Submit(r.ctx, form.Modal, map[string]string{"Text": text, "More": more}))
	card := r.expect(sent.Since, standin.WithButton("Approve"))
	r.readInFull(card)
	var read strings.Builder
	for _, m := range r.botMessages(standin.General) {
		if m.OnlyFor == r.ann.ID {
			read.WriteString(m.Text)
		}
	}
	r.press(r.ann, card, "Approve")
	r.decided(card)
	if body := strings.TrimPrefix(r.calls()[0], "POST /notes "); len(body) < 5000 || !strings.Contains(read.String(), body) {
		t.Errorf("sent %s\nbut showed %s", body, read.String())
	}
}

func (r *rig) readInFull(card standin.Message) {
	for on, button := card, "Full request"; slices.Contains(on.Buttons(), button); button = "Read on" {
		on = r.expect(r.press(r.ann, on, button).Since, func(m standin.Message) bool {
			return standin.Saying("Asked by")(m) || standin.WithButton("Read on")(m)
		})
	}
}

func TestWorksWithoutTheOptionalRoutes(t *testing.T) {
	r, a := idle(t)
	for _, route := range []string{
		standin.RouteGatewayBot, standin.RouteAddCommand, standin.RouteTyping, standin.RouteHistory,
		standin.RouteRoles, standin.RouteChannel, standin.RouteMember, standin.RouteGuilds,
	} {
		r.Inject(standin.Fault{Route: route, Status: http.StatusNotFound, HTML: true, Times: -1})
	}
	bot := r.start(a)
	r.check(r.WaitConnected(r.ctx))
	fay := r.Join("13", "fay", financeRole)
	r.expect(fay.DM("read the ledger"), standin.Saying(""))
	card := r.card(r.ann, "pay the bonus")
	r.press(fay, card, "Approve")
	r.decided(card)
	r.wantCalls("POST /bonus")
	r.check(bot.Ready())
}
