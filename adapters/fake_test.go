package adapters

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/store/memory"
)

const testYAML = `
version: 1
roles: {finance: ["fake:user:fay"]}
limits: {messages_per_user: 0, tool_calls: 0, open_confirmations: 0}
apis:
  shop: {base_url: "URL", timeout: 2m}
  tracker: {base_url: "URL", auth: {type: user}}
tools:
  echo:
    description: Repeat a word.
    input: {type: object, properties: {word: {type: string}}, required: [word]}
    request: {api: shop, method: GET, path: "/echo/${{ args.word }}"}
  slow_report:
    description: Build the slow report.
    hints: [slow report]
    request: {api: shop, method: GET, path: /slow}
  quick_look:
    description: Take a quick look.
    hints: [quick look]
    request: {api: shop, method: GET, path: /quick}
  restart:
    description: Restart the server.
    hints: [restart the server]
    request: {api: shop, method: POST, path: /restart}
  rebuild:
    description: Reindex the archive.
    hints: [reindex the archive]
    request: {api: shop, method: POST, path: /slow}
  pay:
    description: Pay the supplier.
    hints: [pay the supplier]
    request: {api: shop, method: POST, path: /pay}
    approval:
      rules: [{approvers: [finance], channel: "fake:channel:approvals"}]
  comment:
    description: Leave a comment.
    hints: [leave a comment]
    input: {type: object, properties: {text: {type: string, title: Text}}, required: [text]}
    request: {api: shop, method: POST, path: /comments, body: {text: "${{ args.text }}"}}
  paint:
    description: Paint the walls.
    hints: [paint the walls]
    input: {type: object, properties: {coats: {type: integer, title: Coats}, color: {type: string}}, required: [coats, color]}
    needs:
      color:
        tool: quick_look
        choose: {items: "${{ ['red', 'blue'] }}", id: "${{ item }}", label: "${{ item }}"}
        fills: {color: "${{ item }}"}
    request: {api: shop, method: POST, path: /paint, body: "${{ args }}"}
  wobble:
    routable: false
    input: {type: object, properties: {name: {type: string}}, required: [name]}
    request: {api: shop, method: POST, path: "/odd/${{ args.name }}"}
  wobble_twice:
    description: Jiggle both levers.
    hints: [jiggle both levers]
    steps: [{id: each, tool: wobble, each: "${{ ['a', 'b'] }}", args: {name: "${{ item }}"}}]
  lend:
    description: Lend the ladder.
    hints: [lend the ladder]
    request: {api: shop, method: POST, path: /lend}
    undo: {tool: wobble, args: {name: back}, after: 1h}
  dye:
    description: Dye the flags.
    hints: [dye the flags]
    needs:
      colors:
        tool: quick_look
        choose: {items: "${{ ['red', 'blue', 'green'] }}", id: "${{ item }}", label: "${{ item }}", many: 2}
    steps: [{id: each, tool: comment, each: "${{ needs.colors }}", args: {text: "${{ item }}"}}]
  tickets:
    description: Show tickets.
    hints: [show tickets]
    request: {api: tracker, method: GET, path: /tickets}
`

// fake is a platform in memory whose calls can be made to fail.
type fake struct {
	inlets chan *Inlet
	// before and after may fail a post, without and with it taking effect. resolve may fail an event.
	before, after func(Post) error
	resolve       func(Event) error

	mu    sync.Mutex
	posts []posted
	home  []Message
}

type posted struct {
	Post
	id      string
	deleted bool
}

func (f *fake) Traits() Traits            { return Traits{Name: "fake"} }
func (f *fake) Markup(block Block) string { return testMarkup(block) }

func (f *fake) Listen(ctx context.Context, inlet *Inlet) error {
	inlet.SetHealth(nil)
	f.inlets <- inlet
	<-ctx.Done()
	return nil
}

func (f *fake) Resolve(_ context.Context, event Event) (Event, error) {
	if f.resolve == nil {
		return event, nil
	}
	return event, f.resolve(event)
}

// Post looks for an earlier message only when told to, as a platform without a nonce must.
func (f *fake) Post(_ context.Context, post Post) (string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.before != nil {
		if err := f.before(post); err != nil {
			return "", err
		}
	}
	if at := slices.IndexFunc(f.posts, func(p posted) bool { return p.Key == post.Key }); at >= 0 && !post.Tried.IsZero() {
		return f.posts[at].id, nil
	}
	id := strconv.Itoa(len(f.posts))
	f.posts = append(f.posts, posted{Post: post, id: id})
	if f.after != nil {
		return id, f.after(post)
	}
	return id, nil
}

func (f *fake) change(id string, change func(*posted)) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	at, _ := strconv.Atoi(id)
	if f.posts[at].deleted {
		return ErrMessageGone
	}
	change(&f.posts[at])
	return nil
}

func (f *fake) Update(_ context.Context, ref Ref, message Message) error {
	return f.change(ref.ID, func(p *posted) { p.Message = message })
}

func (f *fake) Delete(_ context.Context, ref Ref) error {
	return f.change(ref.ID, func(p *posted) { p.deleted = true })
}

func (f *fake) ShowHome(_ context.Context, _, _ string, messages []Message) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.home = messages
	return nil
}

func (f *fake) shownHome() []Message {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.home
}

func (f *fake) saying(text string) []posted {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(f.posts), func(p posted) bool { return p.deleted || !strings.Contains(textOf(p.Message), text) })
}

// rig is a running hub over a fake. Its API answers /slow only once released.
type rig struct {
	*fake
	t       *testing.T
	hub     *Hub
	inlet   *Inlet
	slow    chan struct{}
	release func()
	stop    func()
}

func startRig(t *testing.T, f *fake, adjust ...func(*settings)) *rig {
	t.Parallel()
	r := &rig{fake: f, t: t, slow: make(chan struct{}, 16)}
	released := make(chan struct{})
	r.release = sync.OnceFunc(func() { close(released) })
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.URL.Path == "/slow" {
			r.slow <- struct{}{}
			<-released
		}
		w.Header().Set("Content-Type", "application/json")
		if strings.HasPrefix(request.URL.Path, "/odd/") {
			w.WriteHeader(http.StatusBadGateway)
		}
		fmt.Fprintf(w, `{"answer": "from %s"}`, request.URL.Path)
	}))
	t.Cleanup(api.Close)

	catalog, err := config.Parse("test.yaml", []byte(strings.ReplaceAll(testYAML, "URL", api.URL)), config.Options{})
	r.must(err)
	logger := slog.New(slog.NewTextHandler(t.Output(), nil))
	engine, err := core.New(t.Context(), core.Options{Catalog: catalog, Store: memory.New(memory.Options{}), CredentialKeys: keyring.Generate(), Logger: logger})
	r.must(err)
	with := settings{backend.Of(engine), logger, timing{eventAttempts: 2, deliveryAttempts: 3, slow: time.Hour}}
	for _, adjust := range adjust {
		adjust(&with)
	}
	r.hub, err = newHub(engine, with, []Platform{f})
	r.must(err)

	f.inlets = make(chan *Inlet, 1)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- r.hub.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		r.release()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(r.stop)
	r.inlet = <-f.inlets
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) receive(event Event) (answer Ack) {
	r.t.Helper()
	r.must(r.inlet.Receive(r.t.Context(), event, func(ack Ack) error {
		answer = ack
		return nil
	}))
	return answer
}

func event(kind EventKind, user, channel, text string) Event {
	return Event{ID: rand.Text(), Kind: kind, From: Sender{User: user}, Place: Place{Channel: channel}, Text: text}
}

func (r *rig) say(channel, text string) {
	r.t.Helper()
	r.receive(event(EventMessage, "ada", channel, text))
}

func (r *rig) press(user string, on posted, label string) Ack {
	r.t.Helper()
	press := event(EventPress, user, on.Place.Channel, "")
	press.Message, press.Control = on.id, on.Message.Buttons[slices.Index(labelsOf(on.Message), label)].ID
	return r.receive(press)
}

func (r *rig) submit(user string, form *Form, values map[string]string) {
	r.t.Helper()
	submit := event(EventSubmit, user, "", "")
	submit.Control, submit.Values = form.ID, values
	r.receive(submit)
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s among %+v", what, r.saying(""))
		}
	}
}

func (r *rig) see(text string) posted {
	r.t.Helper()
	r.until(text, func() bool { return len(r.saying(text)) > 0 })
	return r.saying(text)[0]
}

func (r *rig) count(want int, text string) {
	r.t.Helper()
	if got := r.saying(text); len(got) != want {
		r.t.Errorf("%d messages say %q, want %d: %+v", len(got), text, want, got)
	}
}
