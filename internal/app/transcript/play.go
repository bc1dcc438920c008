package transcript

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/core/config"
	"github.com/countersign-bot/countersign/internal/app"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/picks"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/memory"
)

// hostPlatform is that of people who have only a name.
const hostPlatform = "http"

// ConfigOptions are those to load the configuration with: the file's environment, and no secrets.
func (f *File) ConfigOptions() config.Options {
	return config.Options{Lenient: true, LookupEnv: func(name string) (string, bool) {
		text, set := f.Env[name]
		return text, set
	}}
}

// Play runs each conversation on a fresh engine, writes a report, and counts those that failed.
func (f *File) Play(ctx context.Context, compiled *config.Catalog, report io.Writer) (failed int, err error) {
	for _, c := range f.Conversations {
		p, err := f.newPlayer(ctx, compiled, c)
		if err != nil {
			return failed, err
		}
		verdict := "ok    " + c.Name
		for _, s := range c.Steps {
			if faults := p.play(ctx, s); len(faults) > 0 {
				failed++
				verdict = fmt.Sprintf("FAIL  %s\n%s:%d: %s", c.Name, f.name, s.line, strings.ReplaceAll(strings.Join(faults, "\n"), "\n", "\n    "))
				break
			}
		}
		if _, err := fmt.Fprintln(report, verdict); err != nil {
			return failed, err
		}
	}
	return failed, ctx.Err()
}

// player is one conversation under way.
type player struct {
	engine *core.Engine
	script *script
	store  *listener
	now    time.Time
	caller core.Caller
	// menus and cards are those seen so far, oldest first.
	menus []*core.Selection
	cards []string
	// events are the hooks' messages so far, oldest first.
	events []core.Event
}

// stopped is a clock that only a step's wait moves, so that a timer is due after exactly its length.
type stopped struct {
	clock.Clock
	now *time.Time
}

func (s stopped) Now() time.Time { return *s.now }

func (f *File) newPlayer(ctx context.Context, compiled *config.Catalog, c conversation) (*player, error) {
	p := &player{
		script: &script{catalog: app.Declared(compiled), replies: slices.Concat(f.API, c.API), sending: map[state.ConfirmationID]bool{}},
		now:    f.Now.Time, caller: core.Caller{Platform: hostPlatform, User: "you", Channel: "test", Locale: c.Locale},
	}
	store := &listener{Store: state.Unseal((*state.Sealed)(memory.New(memory.Options{Now: func() time.Time { return p.now }}))), script: p.script}
	p.store = store
	options := core.Options{
		Catalog: compiled, Store: (*core.Store)(state.Seal(store)), CredentialKeys: keyring.Generate(),
		Transport: p.script, Logger: slog.New(slog.DiscardHandler),
	}
	backend.HiddenIn(&options).Clock = stopped{clock.System, &p.now}
	if slices.ContainsFunc(c.Steps, func(s step) bool { return len(s.Model) > 0 }) {
		options.Models.Routing = p.script
	} else if slices.ContainsFunc(c.Steps, func(s step) bool { return s.Explanation != "" }) {
		options.Models.Presentation = p.script
	}
	var err error
	if p.engine, err = core.New(ctx, options); err != nil {
		return nil, err
	}
	store.keys = backend.Of(p.engine).Keys
	for _, members := range slices.Concat(slices.Collect(maps.Values(p.script.catalog.Roles)), slices.Collect(maps.Values(p.script.catalog.People))) {
		for _, member := range members {
			p.engine.Attach(member.Platform(), directory{member.Platform(), f.Groups})
		}
	}
	var channels []catalog.Ref
	for _, hook := range p.script.catalog.Hooks {
		channels = append(channels, hook.Channel)
	}
	for _, agent := range p.script.catalog.Agents {
		channels = append(channels, agent.Channel)
	}
	for _, channel := range channels {
		if platform := channel.Platform(); platform != "" && platform != hostPlatform {
			p.engine.Attach(platform, directory{platform, f.Groups})
		}
	}
	return p, nil
}

// play takes one step, and says how it differed from what was expected.
func (p *player) play(ctx context.Context, s step) []string {
	if platform, kind, id := catalog.Ref(s.As).Split(); kind == "user" {
		p.caller.Platform, p.caller.User = platform, id
	} else if s.As != "" {
		p.caller.Platform, p.caller.User = hostPlatform, s.As
	}
	p.caller.Channel, p.caller.Locale = cmp.Or(s.In, p.caller.Channel), cmp.Or(s.Locale, p.caller.Locale)
	p.script.replies = append(p.script.replies, s.API...)
	p.script.stepState = stepState{model: s.Model, explanation: s.Explanation}

	result, err := p.act(ctx, s)
	if err == nil && (s.Event != "" || s.Wait.Duration > 0) {
		err = p.gatherEvents(ctx, &result)
	}
	if err != nil {
		return []string{err.Error()}
	}
	if result.Selection != nil {
		p.menus = append(p.menus, result.Selection)
	}
	if card := result.Confirmation; card != nil && !slices.Contains(p.cards, card.ID) {
		p.cards = append(p.cards, card.ID)
	}
	faults := p.compare(ctx, s.Expect, result)
	if len(faults) > 0 && result.Text != "" {
		faults = append(faults, "the bot said:\n  "+strings.ReplaceAll(result.Text, "\n", "\n  "))
	}
	return faults
}

func (p *player) act(ctx context.Context, s step) (core.Result, error) {
	switch engine, caller := p.engine, p.caller; {
	case s.Say != nil:
		return engine.Chat(ctx, core.ChatRequest{Caller: caller, Text: *s.Say})
	case s.Run != "":
		picked, _, _ := picks.Read(s.Picks.object()) // The file's check has passed them.
		return engine.Invoke(ctx, core.InvokeRequest{Caller: caller, Tool: s.Run, Args: s.Args.object(), Picks: picked})
	case s.Answer != nil:
		return engine.Answer(ctx, core.AnswerRequest{Caller: caller, Args: s.Answer.object()})
	case s.Event != "":
		return p.sendEvent(ctx, s)
	case s.Offer != "":
		return p.pressOffer(ctx, s.Offer)
	case s.Connect != "":
		return engine.Connect(ctx, core.CredentialRequest{Caller: caller, API: s.Connect, Token: "scripted-token"})
	case s.Wait.Duration > 0:
		p.now = p.now.Add(s.Wait.Duration)
		return core.Result{}, p.sweep(ctx)
	case len(s.Pick) > 0 || s.PickAll || s.Search != nil:
		return p.useMenu(ctx, s)
	}
	card, err := p.card(s.Card)
	if err != nil {
		return core.Result{}, err
	}
	if s.Edit != nil {
		return p.engine.Edit(ctx, core.EditRequest{Caller: p.caller, Confirmation: card, Args: s.Edit.object()})
	}
	return buttons[strings.ToLower(s.Press)](ctx, p, card, s)
}

// sweep takes the due cards one at a time, so that their writes have the same order in every run.
func (p *player) sweep(ctx context.Context) error {
	p.store.swept = map[state.ConfirmationID]bool{}
	for {
		before := len(p.store.swept)
		if err := p.engine.Sweep(ctx); err != nil || len(p.store.swept) == before {
			return err
		}
	}
}

func (p *player) useMenu(ctx context.Context, s step) (core.Result, error) {
	if len(p.menus) == 0 {
		return core.Result{}, errors.New("no menu has been offered")
	}
	menu := p.menus[len(p.menus)-1]
	if s.Search != nil {
		return p.engine.Search(ctx, core.SearchRequest{Caller: p.caller, Selection: menu.ID, Query: *s.Search})
	}
	request := core.SelectManyRequest{Caller: p.caller, Selection: menu.ID}
	if s.PickAll {
		if request.Options = []string{menu.All}; menu.All == "" {
			return core.Result{}, errors.New("the menu does not offer all: it takes one option, is too long, or was cut short")
		}
	}
	for _, label := range s.Pick {
		option, err := optionNamed(menu, label)
		if err != nil {
			return core.Result{}, err
		}
		request.Options = append(request.Options, option)
	}
	return p.engine.SelectMany(ctx, request)
}

func optionNamed(menu *core.Selection, label string) (id string, err error) {
	found := slices.DeleteFunc(slices.Clone(menu.Options), func(o core.Option) bool {
		return !strings.Contains(strings.ToLower(o.Label), strings.ToLower(label))
	})
	if exact := slices.IndexFunc(found, func(o core.Option) bool { return o.Label == label }); exact >= 0 {
		found = found[exact : exact+1]
	}
	if len(found) != 1 {
		return "", fmt.Errorf("%q names %d of the options %q, and must name one", label, len(found), labels(menu))
	}
	return found[0].ID, nil
}

func (p *player) card(number int) (string, error) {
	number = cmp.Or(number, len(p.cards))
	if number < 1 || number > len(p.cards) {
		return "", fmt.Errorf("there is no such card: %d have been shown", len(p.cards))
	}
	return p.cards[number-1], nil
}

type button func(ctx context.Context, p *player, card string, s step) (core.Result, error)

var buttons = map[string]button{
	"approve": approve(false),
	"confirm": approve(true),
	"reject": func(ctx context.Context, p *player, card string, s step) (core.Result, error) {
		return p.engine.Reject(ctx, core.RejectRequest{Caller: p.caller, Confirmation: card, Reason: s.Reason})
	},
	"override": func(ctx context.Context, p *player, card string, s step) (core.Result, error) {
		return p.engine.Override(ctx, core.OverrideRequest{Caller: p.caller, Confirmation: card, Reason: s.Reason, Destructive: true})
	},
	"withdraw": func(ctx context.Context, p *player, card string, _ step) (core.Result, error) {
		return p.engine.Cancel(ctx, core.CancelRequest{Caller: p.caller, Confirmation: card})
	},
	"retry": func(ctx context.Context, p *player, card string, _ step) (core.Result, error) {
		return p.engine.Retry(ctx, core.ConfirmationRequest{Caller: p.caller, Confirmation: card})
	},
	"undo": func(ctx context.Context, p *player, card string, _ step) (core.Result, error) {
		return p.engine.Undo(ctx, core.ConfirmationRequest{Caller: p.caller, Confirmation: card})
	},
	"done":     settle(core.StateSucceeded),
	"not_done": settle(core.StateFailed),
}

func approve(destructive bool) button {
	return func(ctx context.Context, p *player, card string, _ step) (core.Result, error) {
		return p.engine.Confirm(ctx, core.ConfirmRequest{Caller: p.caller, Confirmation: card, Destructive: destructive})
	}
}

func settle(outcome core.State) button {
	return func(ctx context.Context, p *player, card string, s step) (core.Result, error) {
		request := core.SettleRequest{Caller: p.caller, Confirmation: card, Outcome: outcome, Undo: s.Undo}
		if s.Step != nil {
			request.Step = new(*s.Step - 1)
		}
		return p.engine.Settle(ctx, request)
	}
}
