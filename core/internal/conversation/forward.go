package conversation

import (
	"context"
	"maps"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// handleForward deals with a message that carries someone else's. Only the person's own words
// can be a command, name a field, or choose a tool without a model.
func (c *Conversation) handleForward(ctx context.Context, k *session.Task, own string) (reply.Reply, error) {
	if own != "" {
		if answer, handled, err := c.runCommand(ctx, k, own); handled {
			return answer, err
		}
	}
	whole := strings.TrimSpace(own + "\n" + c.forwarded)
	if err := c.refuseToken(whole); err != nil {
		return reply.Reply{}, err
	}
	if k != nil && len(k.Missing) > 0 && c.toolOf(k) != nil && (own == "" || !c.modelRoutes() && !c.isRequest(ctx, own)) {
		if answer, handled, err := c.answerByForward(ctx, k, whole); handled {
			return answer, err
		}
	}
	if own == "" && !c.modelRoutes() {
		return reply.Say(reply.Replied, messages.ChatForwardAlone), nil
	}
	latest, err := c.cardInQuestion(ctx, k)
	if err != nil {
		return reply.Reply{}, err
	}
	return c.route(ctx, c.HideSensitive(own), k, latest)
}

func (c *Conversation) isRequest(ctx context.Context, text string) bool {
	decision, err := c.Router.Route(ctx, route.Input{Message: text, Allowed: c.Access.Offers(ctx, c.asker)})
	return err == nil && decision.Kind != route.NoTool
}

// answerByForward gives the field that was asked for the whole text, or else the one value in it that fits.
func (c *Conversation) answerByForward(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	tool, name := c.toolOf(k), k.Missing[0]
	typed := map[string]string{name: text}
	if err := refuseSensitive(tool, typed); err != nil {
		return reply.Reply{}, true, reply.Beside(err, question(k, tool))
	}
	if _, problem := tool.Asked.ReadTyped(name, c.dereference(tool, name, text), c.LocalNow()); problem != nil {
		if found, _ := route.Values(tool, text, c.LocalNow()); found[name] != nil {
			typed[name] = tool.Asked.AsTyped(name, found[name])
		} else if c.modelRoutes() {
			return reply.Reply{}, false, nil
		}
	}
	c.heard(c.withForward(""))
	answer, err = c.supplyTyped(ctx, k, tool, typed)
	return answer, true, err
}

// withForward is a message as a model reads it. Each forwarded line is quoted, so that none can pass for the person's own.
func (c *Conversation) withForward(own string) string {
	if c.forwarded == "" || c.unheard {
		return own
	}
	return strings.TrimSpace(own + "\n\n" + historyForwarded + "\n> " + strings.ReplaceAll(c.HideSensitive(c.forwarded), "\n", "\n> "))
}

// forwardedValues adds what is found in the forwarded text, where no model has read it. The person's own values come first.
func (c *Conversation) forwardedValues(decision route.Decision) jsonvalue.Object {
	if c.forwarded == "" || c.modelRoutes() || decision.Kind != route.Call {
		return decision.Args
	}
	found, _ := route.Values(decision.Tool, c.HideSensitive(c.forwarded), c.LocalNow())
	args := jsonvalue.Object{}
	maps.Copy(args, found)
	maps.Copy(args, decision.Args)
	return args
}
