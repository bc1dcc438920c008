package conversation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Invoke starts a tool by its name. picks gives a lookup its records, by their ids.
func (c *Conversation) Invoke(ctx context.Context, name string, args map[string]any, typed map[string]string, picks map[string][]string) (reply.Reply, error) {
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	tool, err := c.Access.Startable(ctx, c.asker, name)
	if err != nil {
		return reply.Reply{}, err
	}
	given, err := readValues(c.Turn, tool, args, typed)
	if err != nil {
		return reply.Reply{}, err
	}
	k := c.newTask(tool.Name, "")
	if k.Picks, err = givenPicks(tool, picks); err != nil {
		return reply.Reply{}, err
	}
	c.dropReplacedTasks(tool)
	c.heard(tool.Title)
	return c.supply(ctx, k, tool, given)
}

// Answer gives values to the task behind a form, or to the one in progress.
func (c *Conversation) Answer(ctx context.Context, form string, args map[string]any, typed map[string]string) (reply.Reply, error) {
	if err := c.CountMessage(ctx); err != nil {
		return reply.Reply{}, err
	}
	k := c.Session.Task(form)
	if k == nil || k.Tool == "" {
		return reply.Reply{}, refusal.New(refusal.Stale, messages.NothingAsked)
	}
	tool, err := c.startable(ctx, k)
	if err != nil {
		return reply.Reply{}, err
	}
	given, err := readValues(c.Turn, tool, args, typed)
	if err != nil {
		return reply.Reply{}, err
	}
	return c.supply(ctx, k.Copy(), tool, given)
}

func (c *Conversation) newTask(tool, words string) *session.Task {
	return &session.Task{
		Operation: flow.Operation{Tool: tool, Args: jsonvalue.Object{}, Words: words, Started: c.Loaded.Now, Seed: c.Random.Text()},
		Epoch:     c.AskedIn(),
	}
}

// dropReplacedTasks drops what a new request replaces. A read is a side question, and leaves another tool's task waiting.
func (c *Conversation) dropReplacedTasks(tool *catalog.Tool) {
	c.Session.Tasks = slices.DeleteFunc(c.Session.Tasks, func(k *session.Task) bool {
		switch held := c.toolOf(k); {
		case held == nil:
			return true
		case c.Caller.Agent != "":
			return k.Menu == nil // An agent's calls overlap, and it names the menu that it answers.
		case held == tool || k.Optional() || !k.Asks():
			return true
		case tool.Effect == catalog.Read:
			return false
		default:
			c.Remark(messages.DroppedUnfinished(held.Title))
			return true
		}
	})
}

// supply keeps the valid values, and goes on unless there were others.
func (c *Conversation) supply(ctx context.Context, k *session.Task, tool *catalog.Tool, given values) (reply.Reply, error) {
	c.Trace.Task = k.Seed
	maps.Copy(k.Args, given.valid)
	k.Unheard, c.named = k.Unheard || c.unheard && len(given.valid) > 0, slices.Collect(maps.Keys(given.valid))
	if err := turn.CheckArgsSize(len(jsonvalue.Encode(k.Args))); err != nil {
		return reply.Reply{}, err
	}
	if len(given.problems) == 0 {
		return c.advance(ctx, k)
	}
	ask := flow.Ask{Problems: given.problems}
	for _, problem := range given.problems {
		ask.Fields = append(ask.Fields, problem.Field)
	}
	for _, field := range tool.Asked.Missing(tool.Asked.WithDefaults(k.Args)) {
		ask.Fields = append(ask.Fields, field.Name)
	}
	return c.ask(k, tool, ask)
}

// advance takes a task as far as it can go without its person.
func (c *Conversation) advance(ctx context.Context, k *session.Task) (reply.Reply, error) {
	c.Trace.Task = k.Seed
	tool, err := c.startable(ctx, k)
	if err != nil {
		return reply.Reply{}, err
	}
	c.About = tool.Name
	step, err := c.nextStep(ctx, k, tool)
	if err != nil {
		return reply.Reply{}, c.keepFailedTask(k, err)
	}
	return c.takeStep(ctx, k, tool, step)
}

func (c *Conversation) nextStep(ctx context.Context, k *session.Task, tool *catalog.Tool) (flow.Step, error) {
	if err := c.API.CheckTokens(ctx, c.asker.Party, tool); err != nil {
		return nil, err
	}
	world := flow.World{Context: c.Session.Context, Named: c.named}
	if k.Origin.Undoes != "" {
		world.Context = k.Context
		return c.resolve(ctx, k, tool, world)
	}
	// A side question is about what has been picked so far. Each of an agent's calls stands alone.
	for _, waiting := range slices.Backward(c.Session.Tasks) {
		if waiting.Prompt != k.Prompt && !waiting.Optional() && c.Caller.Agent == "" {
			world.Remembered = append(world.Remembered, waiting.Picks...)
		}
	}
	for _, r := range c.Session.References {
		world.Remembered = append(world.Remembered, r.Pick)
	}
	if k.Words+k.Later != "" {
		world.Prefer = func(labels []string) flow.Preference { return preference(k, tool, labels) }
	}
	return c.resolve(ctx, k, tool, world)
}

func (c *Conversation) resolve(ctx context.Context, k *session.Task, tool *catalog.Tool, world flow.World) (flow.Step, error) {
	var err error
	if world.User, err = c.Access.User(ctx, c.asker, tool, access.Cached); err != nil {
		return nil, err
	}
	world.Renames = c.asker.Agent == "" && k.Origin.Undoes == "" && k.Rest.Stand == 0
	return c.API.Resolve(ctx, c.asker.Party, &c.Session.Facts, tool, &k.Operation, world)
}

// preference reads a menu against all that the person has said. Words that name the tool
// single out nothing. Those that went into a value cannot pick, but can still leave a doubt.
func preference(k *session.Task, tool *catalog.Tool, labels []string) flow.Preference {
	said := k.Words + "\n" + k.Later
	ofTool := slices.Concat([]string{strings.ReplaceAll(tool.Name, "_", " "), tool.Title, tool.Description}, tool.Keywords, tool.Hints)
	for _, field := range tool.Asked.Fields() {
		ofTool = append(ofTool, field.Title)
	}
	spoken := slices.Clone(ofTool)
	for _, value := range k.Args {
		spoken = append(spoken, jsonvalue.Text(value))
	}
	index, found := route.Preferred(said, spoken, labels)
	if also, ok := route.Preferred(said, ofTool, labels); found && ok && also == index {
		return flow.Preference{Found: true, Index: index}
	}
	return flow.Preference{Unclear: route.Mentions(said, spoken, labels)}
}

// takeStep performs the step that needs the person, or that ends the operation.
func (c *Conversation) takeStep(ctx context.Context, k *session.Task, tool *catalog.Tool, step flow.Step) (answer reply.Reply, err error) {
	defer func() { c.tellAssumed(k, answer) }()
	c.Trace.Task = k.Seed
	switch step := step.(type) {
	case flow.Ask:
		return c.ask(k, tool, step)
	case flow.Offer:
		return c.offer(k, step), nil
	case flow.Stop:
		return reply.Reply{}, c.stop(k, tool, step)
	case flow.Ready:
		return c.finish(ctx, k, tool, step)
	}
	return reply.Reply{}, fmt.Errorf("unexpected step %T", step)
}

// finish shows a read, or makes a write's card.
func (c *Conversation) finish(ctx context.Context, k *session.Task, tool *catalog.Tool, ready flow.Ready) (reply.Reply, error) {
	perform := c.propose
	if tool.Effect == catalog.Read {
		perform = c.read
	}
	answer, err := perform(ctx, k, tool, ready.Values.At(c.Loaded.Now, k.Seed))
	if cause, unfit := flow.AsUnfit(err); unfit {
		return c.takeStep(ctx, k, tool, flow.Unfit(tool, cause))
	} else if offer, needsPick := flow.AsOffer(err); needsPick {
		return c.offer(k, offer), nil
	} else if err != nil {
		return reply.Reply{}, c.keepFailedTask(k, err)
	}
	c.Session.Finish(k)
	c.rememberUse(k, ready, flow.Private(tool))
	return answer, nil
}

// tellAssumed says which picks the last step made alone. A card names an only option itself.
func (c *Conversation) tellAssumed(k *session.Task, answer reply.Reply) {
	var sentences, chosen []messages.Message
	for _, pick := range k.Assumed {
		switch {
		case pick.Private && !answer.Private:
			sentences = append(sentences, messages.UsingUnnamed(pick.Noun))
		case !pick.Only:
			chosen = append(chosen, messages.Text(pick.Label))
		case answer.Card == nil:
			sentences = append(sentences, messages.UsingOnly(pick.Label, pick.Noun))
		}
	}
	if chosen != nil {
		sentences = append(sentences, messages.UsingPicks(messages.And(chosen...)))
	}
	if k.Assumed = nil; sentences != nil {
		c.Remark(messages.Sentences(sentences...))
	}
}

// stop refuses a task whose lookup has no option, and leaves its person a way on: a menu, or another value.
func (c *Conversation) stop(k *session.Task, tool *catalog.Tool, stop flow.Stop) error {
	refused := stop.Refusal()
	if stop.Instead != nil {
		menu := c.offer(k, *stop.Instead)
		k.Doubted = stop.Fields
		return reply.Beside(refused, menu)
	}
	err := c.keepFailedTask(k, refused)
	if c.Session.Current() == k && c.asker.Agent == "" && k.Origin.Undoes == "" {
		k.Doubted, refused.Message = stop.Fields, messages.Sentences(refused.Message, reply.HowToGoOn(tool, stop.Fields))
	}
	return err
}

func (c *Conversation) propose(ctx context.Context, k *session.Task, tool *catalog.Tool, values flow.Values) (reply.Reply, error) {
	proposed, isNew, err := c.cards.Propose(ctx, c.asker.Party, k, tool, values)
	if err != nil {
		return reply.Reply{}, err
	}
	if isNew {
		c.Session.LastRead = nil
		c.said(fmt.Sprintf(historyCard, tool.Title))
	}
	return c.cards.Show(proposed), nil
}

// rememberUse notes a tool and its picks, for messages such as "now close it".
func (c *Conversation) rememberUse(k *session.Task, ready flow.Ready, private bool) {
	if c.Caller.Agent != "" {
		return // Each of an agent's calls stands alone: it has no "it", and no way back.
	}
	if c.RoutingModel != nil {
		c.Session.RememberTool(k.Tool)
	}
	for _, pick := range k.Picks {
		if ttl, memorable := ready.Memorable[pick]; memorable {
			c.Session.RememberPick(pick, private, ttl)
		}
	}
}

// keepFailedTask keeps a refused operation, so that a corrected value, a token or "try again" continues it.
func (c *Conversation) keepFailedTask(k *session.Task, err error) error {
	refused, ok := refusal.As(err)
	if !ok {
		return err
	}
	// A menu stays as it was, so the same pick can be made again.
	if !refused.Code.Temporary() || k.Menu == nil {
		c.Session.SaveTask(k, c.asker.Party, nil, nil, c.Random)
		k.Connect = refused.Connect
		if len(c.Session.Tasks) > 1 && c.idle(k) {
			c.Session.Finish(k) // A failed side question gives way to what it interrupted.
		}
	}
	c.said(historyFailed)
	return err
}
