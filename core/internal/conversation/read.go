package conversation

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/listing"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// read sends a read and presents its answer.
func (c *Conversation) read(ctx context.Context, k *session.Task, tool *catalog.Tool, values flow.Values) (reply.Reply, error) {
	prepared, err := request.Prepare(tool, &values.Real)
	if err != nil {
		return reply.Reply{}, &flow.UnfitError{Cause: err}
	}
	answer, err := c.API.Read(ctx, apicall.Read, c.asker.Party, tool, values, prepared)
	if err != nil {
		return reply.Reply{}, err
	}
	projection := present.Answer(tool, values, answer, nil, c.Language())
	shown := c.present(ctx, k, tool, values, answer, projection)
	if c.asker.Agent == "" {
		shown = c.keepList(k, answered{tool, values, prepared, answer, c.Language()}, present.ListOf(tool, values, projection), shown)
	}
	c.Session.Finish(k)
	c.Session.LastRead = nil
	if k.CanGoBack() {
		c.Session.LastRead = &k.Operation
	}
	if next := tool.Next; next != nil && c.Session.Current() == nil && c.Caller.Agent == "" && c.Access.Offers(ctx, c.asker)(next.Tool) {
		narrow := func(offer flow.Offer) flow.Offer { return offer }
		if next.Need.Tool == tool {
			c.Session.Facts.Learn(flow.FactKey(tool, prepared), tool, values, answer, next.Need.TTL)
		} else { // The pick must be found again at the recheck, so the lookup's own list still vouches for it.
			narrow = func(offer flow.Offer) flow.Offer { return offer.Among(recordsOf(tool, values, answer), values.Real) }
		}
		shown = c.offerNext(ctx, shown, k, next, narrow)
	}
	return shown, nil
}

func (c *Conversation) present(ctx context.Context, k *session.Task, tool *catalog.Tool, values flow.Values, answer request.Result, projection present.Projection) reply.Reply {
	forModel := projection
	if filled := tool.Filled(); len(filled) > 0 {
		forModel = present.Answer(tool, values, answer, filled, c.Language())
	}
	if c.asker.Agent != "" {
		projection = forModel
	}
	shown := reply.Reply{Status: reply.Completed, Parts: reply.Projected(projection), Data: jsonvalue.Encode(projection.Data), Private: tool.Response.OnlyRequester}
	if shown.Silent() {
		shown = shown.After(messages.AnswerEmpty)
	}
	explanation := ""
	if c.Explains(tool, c.asker.Party) && !k.Unheard {
		explanation = c.Explain(ctx, tool, k.Words, forModel)
	}
	if explanation != "" && c.Presents(tool) == catalog.Both {
		shown.Parts = append([]reply.Part{reply.Markdown(explanation)}, shown.Parts...)
	} else if explanation != "" {
		shown.Parts = []reply.Part{reply.Markdown(explanation), reply.Text(projection.Cut)}
	}
	if !answer.Warning.IsZero() {
		shown = shown.After(answer.Warning)
	}
	if shown.Private || k.Unheard {
		c.said(historyPrivate) // A later reply in the open must not be able to repeat it.
	} else {
		c.said(strings.TrimSpace(explanation + "\n\n" + forModel.Text))
	}
	return shown
}

// offerNext adds the read's records as a menu that leads to another tool. Where that cannot be done, the result stands alone.
func (c *Conversation) offerNext(ctx context.Context, shown reply.Reply, read *session.Task, next *catalog.Next, narrow func(flow.Offer) flow.Offer) reply.Reply {
	k := c.newTask(next.Tool.Name, "")
	k.Picks, k.Reopen, k.Unheard = slices.Clone(read.Picks), flow.PickKey(next.Tool, next.Need), read.Unheard
	if next.Need.Args != nil {
		for readArg, nextArg := range next.Need.Args.PlainArgs() {
			value, given := read.Args[readArg]
			if _, own := next.Tool.Asked.Field(nextArg); given && own {
				k.Args[nextArg] = value
			}
		}
	}
	step, err := c.resolve(ctx, k, next.Tool, flow.World{Context: c.Session.Context, MenuFirst: true})
	offer, offered := step.(flow.Offer)
	if err != nil || !offered || offer.Key != k.Reopen {
		return shown
	}
	if offer = narrow(offer); len(offer.Options) == 0 {
		return shown
	}
	c.offer(k, offer)
	k.Menu.Title, k.Menu.Optional = c.Language().Say(messages.PickToGoOn(next.Tool.Title, flow.Noun(next.Need))), true
	offering := reply.OfMenu(k)
	shown.Menu, shown.Private = offering.Menu, shown.Private || offering.Private
	c.tellAssumed(k, shown)
	return shown.Then(offering.Parts...)
}

// recordsOf finds the list in a read's answer.
func recordsOf(tool *catalog.Tool, values flow.Values, answer request.Result) []any {
	if items := tool.Response.Items; items != nil {
		values.Real.Body = answer.Body
		value, _, _ := items.Value(&values.Real) // The result says that it cannot be read.
		records, _ := value.([]any)
		return records
	}
	list, _ := listing.Main(listing.All(answer.Body))
	return list.Items
}
