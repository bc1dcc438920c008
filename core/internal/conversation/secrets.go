package conversation

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/messages"
)

// A personal token is rarely shorter than this, and a word rarely longer.
const shortestToken = 16

var tokenRun = regexp.MustCompile(`[\w.~+/=|@-]+`)

// awaitedToken names the API whose token a task waits for, if one does.
func (c *Conversation) awaitedToken() string {
	for _, k := range c.Session.Tasks {
		if k.Connect != "" {
			return k.Connect
		}
	}
	return ""
}

// awaitsSecret reports whether the person has been asked for a token or a sensitive value. No pattern can tell
// one from other words, so until they have given it or cancelled, their messages are handled as with no model.
func (c *Conversation) awaitsSecret() bool {
	return c.awaitedToken() != "" || slices.ContainsFunc(c.Session.Tasks, func(k *session.Task) bool {
		tool := c.toolOf(k)
		return tool != nil && slices.ContainsFunc(k.Missing, func(name string) bool { return slices.Contains(tool.Sensitive, name) })
	})
}

// refuseToken refuses a message that seems to hold the awaited token, so that it is not kept as a request's words or value.
func (c *Conversation) refuseToken(text string) error {
	api := c.awaitedToken()
	if api == "" {
		return nil
	}
	alone := len(text) >= shortestToken && !strings.ContainsFunc(text, unicode.IsSpace)
	if alone || slices.ContainsFunc(tokenRun.FindAllString(text, -1), func(run string) bool {
		return len(run) >= shortestToken && strings.ContainsAny(run, "0123456789_") && !strings.Contains(run, "@")
	}) {
		return &refusal.Error{Code: refusal.InvalidInput, Message: messages.TokenInMessage, Connect: api}
	}
	return nil
}

// modelRoutes reports whether a model reads this turn's message.
func (c *Conversation) modelRoutes() bool { return c.RoutingModel != nil && !c.unheard }

// keptWords are a message as a task may keep it, for a model to read later.
func (c *Conversation) keptWords(text string) string {
	if c.unheard && c.PresentationModel != nil {
		return ""
	}
	return text
}
