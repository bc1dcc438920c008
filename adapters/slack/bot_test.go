package slack

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/adaptertest"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/core/model"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
	"github.com/countersign-bot/countersign/store/memory"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	adaptertest.Run(t, func(t *testing.T) adaptertest.Driver {
		w := newWorkspace(t, overSocket, standin.Options{Scopes: manifestScopes(t)})
		return w.Driver(w.adapter)
	})
}

const notesConfig = `
version: 1
limits: {messages_per_user: 0, tool_calls: 0, model_calls: 0}
apis:
  notes: {base_url: "${{ env.NOTES_URL }}", timeout: 1m}
tools:
  add_note:
    description: Add a note.
    input:
      type: object
      properties:
        text: {type: string, title: Text}
      required: [text]
    request:
      api: notes
      method: POST
      path: /notes
      body:
        text: ${{ args.text }}
    approval:
      summary: Note ${{ args.text }}
`

// bot is a whole bot in a workspace, and its model: that always proposes a note.
type bot struct {
	*workspace
	// think and serve, if set, run inside each call to the model and to the API.
	think, serve func(context.Context)
	// text is the note, and starts as "milk".
	text           atomic.Pointer[string]
	turns, written atomic.Int32
}

func (b *bot) Capabilities() model.Capabilities { return model.Capabilities{Tools: true} }

func (b *bot) Generate(ctx context.Context, _ model.Request) (model.Response, error) {
	if b.turns.Add(1); b.think != nil {
		b.think(ctx)
	}
	args, err := json.Marshal(map[string]*string{"text": b.text.Load()})
	return model.Response{Calls: []model.Call{{Name: "add_note", Args: args}}}, err
}

func (b *bot) run(store *core.Store) *bot {
	return b.runWith(notesConfig, core.Models{Routing: b}, store)
}

func (b *bot) runWith(configuration string, models core.Models, store *core.Store) *bot {
	t := b.t
	b.text.Store(new("milk"))
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if b.written.Add(1); b.serve != nil {
			b.serve(b.ctx)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"saved":"<!channel> @here https://example.com/a"}`)
	}))
	t.Cleanup(api.Close)
	catalog := must(config.Parse("notes.yaml", []byte(configuration), config.Options{LookupEnv: func(string) (string, bool) { return api.URL, true }}))(t)
	quiet := slog.New(slog.DiscardHandler)
	engine := must(core.New(b.ctx, core.Options{Catalog: catalog, Store: store, Models: models, Logger: quiet}))(t)
	hub := must(adapters.New(engine, adapters.Options{Logger: quiet}, b.adapter))(t)
	var running sync.WaitGroup
	running.Go(func() { _ = hub.Run(b.ctx) })
	t.Cleanup(running.Wait)
	b.eventually("the bot is ready", func() bool { return hub.Ready() == nil })
	return b
}

func newBot(w *workspace) *bot { return (&bot{workspace: w}).run(memory.New(memory.Options{})) }

func (b *bot) card(asked standin.Said) standin.Message {
	b.t.Helper()
	return must(b.Wait(b.ctx, asked.Channel, asked.TS, standin.WithButton("Approve")))(b.t)
}

func (b *bot) approve(card standin.Message) {
	b.t.Helper()
	check(b.t, b.ann.Press(b.ctx, card, "Approve"))
	must(b.WaitEdit(b.ctx, card, standin.Saying("Done")))(b.t)
}

// turnsAfter counts the model's calls once all that was said in a thread has been handled.
func (b *bot) turnsAfter(asked standin.Said) int32 {
	b.t.Helper()
	check(b.t, b.Settle(b.ctx))
	b.ann.MentionIn(general, asked.TS, "help")
	must(b.Wait(b.ctx, general, standin.AnyThread, standin.Saying("/countersign")))(b.t)
	return b.turns.Load()
}

func TestFromMentionToWrite(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		b := newBot(w)
		card := b.card(b.ann.Mention(general, "add a note"))
		if home := must(b.ann.OpenHome(b.ctx))(t); !strings.Contains(home.Content(), "Note milk") || b.written.Load() != 0 {
			t.Errorf("before approval, Home shows %q and %d notes are written", home.Content(), b.written.Load())
		}
		if b.approve(card); b.written.Load() != 1 {
			t.Errorf("%d notes were written", b.written.Load())
		}
	})
}

func TestMessageDeliveredManyTimesIsOneTurn(t *testing.T) {
	onBothTransports(t, func(t *testing.T, w *workspace) {
		b := newBot(w)
		release := b.Hold()
		asked := b.ann.Mention(general, "add a note")
		for range 5 {
			b.Repeat(asked.Message)
		}
		release()
		if turns := b.turnsAfter(asked); turns != 1 {
			t.Errorf("%d turns", turns)
		}
	})
}

func TestMessageChangedOnAnOldMentionIsNoTurn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, overSocket, standin.Options{})
	w.SetChannel(standin.Channel{ID: general, WithoutBot: true})
	old := w.ann.Mention(general, "add a note")
	w.SetChannel(standin.Channel{ID: general})
	b := newBot(w)
	b.Touch(old.Message)
	b.Person("U02").Say(general, old.TS, "add a note")
	if turns := b.turnsAfter(old); turns != 0 {
		t.Errorf("%d turns", turns)
	}
}

func TestSlowModelOrAPIDelaysNoAcknowledgementOrForm(t *testing.T) {
	t.Parallel()
	entered, proceed := make(chan struct{}), make(chan struct{})
	b := &bot{workspace: newWorkspace(t, overSocket, standin.Options{})}
	b.think = func(context.Context) {
		select {
		case entered <- struct{}{}:
			<-proceed
		case <-b.ctx.Done():
		}
	}
	b.serve = b.think
	b.run(memory.New(memory.Options{}))
	defer close(proceed)
	whileStuck := func(acknowledged error) {
		check(t, acknowledged)
		<-entered
		b.ann.CloseModal()
		check(t, b.ann.Command(b.ctx, general, "/countersign run add_note"))
		must(b.ann.Modal(b.ctx))(t)
		proceed <- struct{}{}
	}
	asked := b.ann.Mention(general, "add a note")
	_, err := asked.Delivery.Wait(b.ctx)
	whileStuck(err)
	whileStuck(b.ann.Press(b.ctx, b.card(asked), "Approve"))
}

func TestLongRequestPostsUpdatesAndCanBeRead(t *testing.T) {
	t.Parallel()
	b := newBot(newWorkspace(t, overSocket, standin.Options{}))
	for _, size := range []int{5000, 12_000} {
		b.text.Store(new(strings.Repeat("ж", size) + "END"))
		card := b.card(b.ann.Mention(general, "add a note"))
		if standin.WithButton("Full request")(card) {
			check(t, b.ann.Press(b.ctx, card, "Full request"))
		}
		must(b.Wait(b.ctx, general, card.Thread, standin.Saying(`END"`)))(t)
		b.approve(card)
	}
}

func TestNoCardIsRefusedOrPingsForAnyValue(t *testing.T) {
	t.Parallel()
	b := newBot(newWorkspace(t, overSocket, standin.Options{}))
	b.text.Store(new("@everyone @here <!channel> <https://example.com/a|b> ```"))
	if card := b.card(b.ann.Mention(general, "add a note")); !strings.Contains(card.Content(), *b.text.Load()) {
		t.Errorf("it does not read as typed: %q", card.Content())
	}
	for seed := range uint64(15) {
		b.text.Store(new(seeded(seed).line(4000)))
		b.approve(b.card(b.ann.Mention(general, "add a note")))
	}
}

func TestFailedPostIsNoRejectionAndNoSecondCard(t *testing.T) {
	t.Parallel()
	b := newBot(newWorkspace(t, overSocket, standin.Options{}))
	b.Fail("chat.postMessage", standin.Fault{Status: http.StatusBadGateway, AfterStoring: true})
	b.Fail("chat.update", standin.Fault{Status: http.StatusBadGateway})
	card := b.card(b.ann.Mention(general, "add a note"))
	b.approve(card)
	if posts := b.Posts(general, card.Thread); len(slices.DeleteFunc(posts, func(m standin.Message) bool { return !standin.Saying("POST ")(m) })) != 1 {
		t.Errorf("the thread holds %+v", b.Posts(general, card.Thread))
	}
}

func TestRateLimitHoldsUpNoOtherChannel(t *testing.T) {
	t.Parallel()
	b := newBot(newWorkspace(t, overSocket, standin.Options{}))
	b.Fail("chat.postMessage", standin.Fault{Status: http.StatusTooManyRequests, RetryAfter: time.Hour, Channel: "C0BUSY", Times: -1})
	b.ann.Mention("C0BUSY", "add a note")
	check(t, b.WaitCalls(b.ctx, "chat.postMessage", 1))
	b.approve(b.card(b.ann.Mention(general, "add a note")))
}
