package core

import (
	"context"
	"log/slog"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/present"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/redact"
)

// show sends a read and presents its answer.
func (t *turn) show(ctx context.Context, k *task, tool *catalog.Tool, values flow.Values) (Result, error) {
	prepared, err := request.Prepare(tool, &values.Real)
	if err != nil {
		return Result{}, &unfitValue{err}
	}
	answer, err := t.read(ctx, "read", tool, values, prepared)
	if err != nil {
		return Result{}, err
	}
	projection := project(tool, values, answer, nil)
	forModel := projection
	if filled := filledFields(tool); len(filled) > 0 {
		forModel = project(tool, values, answer, filled)
	}
	if t.requester.Agent != "" {
		projection = forModel
	}
	result := reply(StatusCompleted, rawParts(projection, "The API's answer is empty.")...)
	explanation := t.explain(ctx, tool, k.Words, forModel)
	if explanation.Text != "" && tool.Response.Present == catalog.Both {
		result = result.after(explanation)
	} else if explanation.Text != "" {
		result = result.saying(explanation, plain("%s", projection.Cut))
	}
	result.Data, result.Private = encode(projection.Data), tool.Response.OnlyRequester
	if result.Private {
		// A later reply in the open must not be able to repeat it.
		t.remember(model.Assistant, "I showed the result in private.")
	} else {
		t.remember(model.Assistant, strings.TrimSpace(explanation.Text+"\n\n"+forModel.Text))
	}
	t.session.finish(k)
	t.session.LastRead = nil
	if k.CanGoBack() {
		t.session.LastRead = &k.Operation
	}
	if tool.Next != nil && t.session.current() == nil && t.party.Agent == "" {
		result = t.offerNext(ctx, result, k, tool, values, prepared, answer)
	}
	return result, nil
}

// project is all that may be shown of an answer, less the hidden fields and any echo of what its request masks.
func project(tool *catalog.Tool, values flow.Values, answer request.Result, hidden []string) present.Projection {
	env := values.Public()
	env.Body = redact.Without(answer.Body, slices.Concat(tool.Sensitive, hidden))
	if secrets := values.Secrets(); len(secrets) > 0 {
		env.Body = redact.Secrets(env.Body, secrets)
	}
	return present.Project(tool, &env, answer.More)
}

func rawParts(projection present.Projection, ifEmpty string) []Part {
	raw := plain("%s", projection.Text)
	if projection.Table {
		raw.Kind = PartTable
	} else if raw.Text == "" && projection.Cut == "" {
		raw.Text = ifEmpty
	}
	return []Part{raw, plain("%s", projection.Cut)}
}

// explain is empty where no explanation is wanted, or none can be had: the result is shown either way.
func (t *turn) explain(ctx context.Context, tool *catalog.Tool, words string, projection present.Projection) Part {
	if !t.explains(tool) {
		return Part{}
	}
	text, err := present.Explain(ctx, t.metered(t.models.Presentation, "presentation"), t.conversation(words), tool, projection)
	if err != nil {
		t.warn(ctx, "a result could not be explained", err, slog.String("tool", tool.Name))
		return Part{}
	}
	return Part{PartMarkdown, text}
}

func (t *turn) explains(tool *catalog.Tool) bool {
	return tool.Response.Present != catalog.Raw && t.models.Presentation != nil && t.requester.Agent == ""
}

// conversation leaves the message out of the history, if it is the latest there.
func (t *turn) conversation(words string) present.Conversation {
	c := present.Conversation{Assistant: t.catalog.Assistant, Message: words, Now: t.now}
	if t.session != nil {
		c.History = t.session.messages()
	}
	if last := len(c.History) - 1; last >= 0 && c.History[last] == (model.Message{Role: model.User, Text: words}) {
		c.History = c.History[:last]
	}
	return c
}

// offerNext adds the read's records as a menu that leads to another tool. Where that cannot be done, the result stands alone.
func (t *turn) offerNext(ctx context.Context, result Result, read *task, tool *catalog.Tool, values flow.Values, prepared request.Prepared, answer request.Result) Result {
	next, need := tool.Next.Tool, tool.Next.Need
	if !t.offers(ctx)(next) {
		return result
	}
	k := t.newTask(next.Name, "")
	k.Picks, k.Reopen = read.Clone().Picks, flow.PickKey(next, need)
	if need.Args != nil {
		for readArg, nextArg := range need.Args.PlainArgs() {
			value, given := read.Args[readArg]
			if _, own := next.Asked.Field(nextArg); given && own {
				k.Args[nextArg] = value
			}
		}
	}
	t.learn(flow.FactKey(tool, prepared), tool, values, answer, need.TTL)
	step, err := t.resolve(ctx, next, &k.Operation, flow.World{Context: t.session.Context, MenuFirst: true})
	offer, offered := step.(flow.Offer)
	if err != nil || !offered || offer.Key != k.Reopen {
		return result
	}
	t.offer(k, offer)
	k.Menu.Title, k.Menu.Optional = next.Title+": pick the "+flow.Noun(need), true
	offering := menuResult(k)
	result.Selection, result.Private = offering.Selection, result.Private || offering.Private
	return result.then(offering.Parts...)
}
