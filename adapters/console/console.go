// Package console puts an engine in a terminal. A conversation is the same
// whether it is typed or piped. Lines that start with a slash are its buttons;
// everything else is a message, which approves nothing.
//
// The console vouches for whoever its user claims to be, so it is for people
// who could reach the engine's store anyway.
package console

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Options adjust a conversation. The zero value is ready to use.
type Options struct {
	// User speaks first: a NAME, who is http:user:NAME in roles, or a whole identity
	// such as slack:user:U01. The default is "you".
	User string
	// Locale is everyone's, as in [core.Caller].
	Locale string
	// Directory is where files are saved. The default is the working directory.
	Directory string
	// Hint, if set, may return a line of guidance to show after a result.
	Hint func(caller core.Caller, result core.Result) string
	// Logger defaults to slog's.
	Logger *slog.Logger
}

type console struct {
	engine  *core.Engine
	options Options
	in      *keyboard
	out     *screen
	caller  core.Caller
	// card is the one that the controls act on. It has always been shown in full.
	card *core.Confirmation
	// warned is the control of the last line, if that was a first approval of a destructive card.
	warned string
	// asking means that the last result was a question, which any word may answer.
	asking bool
	// listed is what /pending has shown, and cursor is where it goes on, if it does.
	listed []core.Confirmation
	cursor string
	// offers are the buttons that /event has shown, and joined is the channel on each platform that a press has led to.
	offers []offer
	joined map[string]string
}

// Run holds a conversation, and returns nil at the end of the input, at /quit or when
// ctx ends. A read from in may then still be waiting. Run [core.Engine.Run] beside it.
func Run(ctx context.Context, engine *core.Engine, in io.Reader, out io.Writer, options Options) error {
	c := &console{engine: engine, options: options, out: newScreen(out), joined: map[string]string{}}
	c.in, c.caller = newKeyboard(in, c.out), core.Caller{Thread: backend.Of(engine).Random.Text(), Locale: options.Locale}
	c.out.language = c.speaks(options.Locale)
	if !c.become(cmp.Or(options.User, "you")) {
		return errors.New("the user must be a name, or an identity such as slack:user:U01")
	}
	for c.out.err == nil {
		line, err := c.in.read(ctx, c.caller.User+"> ", false)
		if err == nil {
			err = c.handle(ctx, strings.TrimSpace(line))
		}
		switch {
		case errors.Is(err, io.EOF) || ctx.Err() != nil:
			return c.out.err
		case errors.Is(err, errLongLine):
			c.out.line(alarm, c.out.language.Say(messages.ConsoleLongLine(maxLineBytes>>10)))
		case errors.Is(err, errInput):
			return err
		case err != nil:
			cmp.Or(options.Logger, slog.Default()).ErrorContext(ctx, "a call failed", "error", err)
			c.out.line(alarm, c.out.language.Say(messages.ConsoleUnavailable))
		}
	}
	return c.out.err
}

// speaks takes a locale, or the language of a result or a card.
func (c *console) speaks(tag string) *messages.Language {
	return backend.Of(c.engine).Catalog().Assistant.Speaks(tag)
}

func (c *console) handle(ctx context.Context, line string) error {
	if line == "" {
		return nil
	}
	if word := strings.ToLower(line); (word == "approve" || word == "reject") && c.card != nil && !c.asking {
		line = "/" + word
	}
	word, rest, _ := strings.Cut(line, " ")
	word = strings.ToLower(word)
	if word != c.warned {
		c.warned = ""
	}
	// A path or a pattern may be the answer to a question.
	if act := c.control(word); act != nil {
		return act(ctx, strings.TrimSpace(rest))
	} else if strings.HasPrefix(word, "/") && !c.asking {
		c.refuseControl(word)
		return nil
	}
	return c.show(ctx)(c.engine.Chat(ctx, core.ChatRequest{Caller: c.caller, Text: line}))
}

func (c *console) become(person string) bool {
	platform, user := "http", person
	if strings.Contains(person, ":") {
		platform, user, _ = strings.Cut(person, ":user:")
	}
	if platform == "" || user == "" {
		return false
	}
	c.caller.Platform, c.caller.User, c.caller.Channel = platform, user, cmp.Or(c.joined[platform], "console")
	return true
}

// show returns what displays an engine call's result, and then asks for a sensitive value if one is next.
func (c *console) show(ctx context.Context) func(core.Result, error) error {
	return func(result core.Result, err error) error {
		if err != nil {
			return err
		}
		c.render(result)
		if len(result.Missing) > 0 && result.Missing[0].Sensitive {
			return c.askInPrivate(ctx, result.Missing[0])
		}
		c.hint(result)
		return nil
	}
}

func (c *console) hint(result core.Result) {
	if c.options.Hint != nil {
		if hint := c.options.Hint(c.caller, result); hint != "" {
			c.out.indented(guidance, "» ", hint)
		}
	}
	c.out.line(plain, "")
}

func (c *console) askHidden(ctx context.Context, question messages.Message) (string, error) {
	return c.in.read(ctx, c.out.language.Say(question)+" ", true)
}

func (c *console) askInPrivate(ctx context.Context, field core.Field) error {
	value, err := c.askHidden(ctx, messages.ConsoleAskHidden(field.Title))
	if err != nil {
		return err
	}
	if strings.TrimSpace(value) == "" {
		return c.show(ctx)(c.engine.Cancel(ctx, core.CancelRequest{Caller: c.caller}))
	}
	return c.show(ctx)(c.engine.Answer(ctx, core.AnswerRequest{Caller: c.caller, Typed: map[string]string{field.Name: value}}))
}
