package slack

import (
	"context"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/internal/testkit/pgtest"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/slack"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	general = "C0GENERAL"
	// patience replaces Slack's three seconds, so that a loaded machine fails no test.
	patience = 30 * time.Second
)

// workspace is an adapter pointed at a stand-in that must end with nothing to complain of.
type workspace struct {
	*standin.Server
	t       testing.TB
	ctx     context.Context
	adapter *Adapter
	ann     *standin.Person
}

type transport string

const (
	overSocket transport = "socket"
	overHTTP   transport = "http"
)

func newWorkspace(t testing.TB, over transport, options standin.Options) *workspace {
	t.Helper()
	if options.Deadline == 0 {
		options.Deadline = patience
	}
	w := &workspace{Server: standin.Start(options), t: t}
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	t.Cleanup(func() {
		cancel()
		w.Close()
		if problems := w.Problems(); len(problems) > 0 {
			t.Errorf("Slack would object: %.500q", problems)
		}
	})
	w.ctx, w.ann = ctx, w.Person("U01").Named("Ann")
	w.ann.Join(general)
	w.adapter = w.newAdapter(over)
	if over == overHTTP {
		app := httptest.NewServer(w.adapter)
		t.Cleanup(app.Close)
		w.DeliverTo(app.URL)
	}
	return w
}

func (w *workspace) newAdapter(over transport) *Adapter {
	options := Options{BotToken: standin.BotToken, AppToken: standin.AppToken, APIURL: w.APIURL()}
	if over == overHTTP {
		options.AppToken, options.SigningSecret = "", standin.SigningSecret
	}
	return must(New(options))(w.t)
}

func must[V any](value V, err error) func(testing.TB) V {
	return func(t testing.TB) V {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (w *workspace) eventually(what string, holds func() bool) {
	w.t.Helper()
	for !holds() {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-w.ctx.Done():
			w.t.Fatal("waited in vain until " + what)
		}
	}
}

// recorder takes the hub's place, for tests of the transports.
type recorder struct {
	// answer, if set, decides each acknowledgement.
	answer func(adapters.Event) (adapters.Ack, error)
	// ended gets what Listen returns.
	ended chan error

	mu     sync.Mutex
	events []adapters.Event
	health error
	log    strings.Builder
}

func (r *recorder) Receive(_ context.Context, event adapters.Event, ack func(adapters.Ack) error) (err error) {
	var answer adapters.Ack
	if r.answer != nil {
		if answer, err = r.answer(event); err != nil {
			return err
		}
	}
	r.mu.Lock()
	r.events = append(r.events, event)
	r.mu.Unlock()
	return ack(answer)
}

func (r *recorder) SetHealth(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.health = err
}

func (r *recorder) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(r, nil)) }

func (r *recorder) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

func (r *recorder) logged() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.String()
}

func (r *recorder) healthy() bool { return r.reports("") }

// reports tells whether the health report holds the words; with none, whether all is well.
func (r *recorder) reports(words string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.health == nil {
		return words == ""
	}
	return words != "" && strings.Contains(r.health.Error(), words)
}

func (r *recorder) taken() []adapters.Event {
	r.mu.Lock()
	defer r.mu.Unlock()
	return append([]adapters.Event{}, r.events...)
}

func (r *recorder) last() adapters.Event {
	events := r.taken()
	return events[len(events)-1]
}

func (w *workspace) start(answer func(adapters.Event) (adapters.Ack, error)) *recorder {
	r := &recorder{answer: answer, ended: make(chan error, 1), health: errConnecting}
	var running sync.WaitGroup
	running.Go(func() { r.ended <- w.adapter.listen(w.ctx, r) })
	w.t.Cleanup(running.Wait)
	return r
}

// listen is start, and waits until the adapter is ready.
func (w *workspace) listen(answer func(adapters.Event) (adapters.Ack, error)) *recorder {
	w.t.Helper()
	r := w.start(answer)
	w.eventually("the adapter is ready", r.healthy)
	return r
}

func (w *workspace) acknowledged(said standin.Said) standin.Ack {
	w.t.Helper()
	return must(said.Delivery.Wait(w.ctx))(w.t)
}

// post shows a message in the general channel.
func (w *workspace) post(message adapters.Message) standin.Message {
	w.t.Helper()
	must(w.adapter.Post(w.ctx, public(general, message)))(w.t)
	return w.newest(general)
}

func (w *workspace) newest(channel string) standin.Message {
	w.t.Helper()
	posts := w.Posts(channel, standin.AnyThread)
	if len(posts) == 0 {
		w.t.Fatal("nothing was posted in " + channel)
	}
	return posts[len(posts)-1]
}

func public(channel string, message adapters.Message) adapters.Post {
	return adapters.Post{Place: adapters.Place{Channel: channel}, Audience: adapters.AudienceEveryone, Message: message, Key: "key1"}
}

func saying(text string, buttons ...string) adapters.Message {
	message := adapters.Message{Summary: text, Blocks: []adapters.Block{{Kind: adapters.BlockParagraph, Spans: []adapters.Span{{Text: text}}}}}
	for _, label := range buttons {
		message.Buttons = append(message.Buttons, adapters.Button{ID: adapters.ControlPrefix + label, Label: label})
	}
	return message
}

func onBothTransports(t *testing.T, test func(t *testing.T, w *workspace)) {
	t.Parallel()
	for _, over := range []transport{overSocket, overHTTP} {
		t.Run(string(over), func(t *testing.T) {
			t.Parallel()
			test(t, newWorkspace(t, over, standin.Options{}))
		})
	}
}
