package conversation

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/card"
	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// A name that is typed after an empty lookup has at most this many words.
const longestName = 4

// correctPick handles a message that names another option of a pick: one of the card's, the task's or the last read's.
func (c *Conversation) correctPick(ctx context.Context, text string, decision route.Decision, k *session.Task, latest *card.Card) (answer reply.Reply, handled bool, err error) {
	said := c.readCorrection(text)
	// A model has no field to put a pick in, so all it can do is to call for a change that changes nothing.
	amends := decision.Kind == route.Amend
	if decision.Kind == route.Choose || !amends && !said.marked && (decision.Kind != route.NoTool || c.isQuestion(text)) {
		return reply.Reply{}, false, nil
	}
	corrected := func(of *session.Task) bool {
		changes := slices.ContainsFunc(slices.Collect(maps.Keys(decision.Args)), func(name string) bool { return !jsonvalue.Equal(decision.Args[name], of.Args[name]) })
		return (!amends || !changes) && c.takeMeantOption(ctx, of, said, amends)
	}
	if latest != nil {
		if of := (&session.Task{Operation: latest.Operation.Clone(), Origin: latest.Origin}); corrected(of) {
			edit, err := c.cards.BeginEdit(ctx, latest, approval.Repick, access.Fresh)
			if err == nil {
				answer, err = c.revise(ctx, edit, of.Operation)
			}
			return answer, true, err
		}
	}
	var of *session.Task
	if k != nil && !k.Optional() {
		of = k.Copy()
	} else if last := c.Session.LastRead; last != nil && said.marked {
		of = &session.Task{Operation: last.Clone()}
	}
	if of == nil || !corrected(of) {
		return reply.Reply{}, false, nil
	}
	if k != nil && k.Optional() {
		c.Session.Finish(k)
	}
	answer, err = c.advance(ctx, of)
	return answer, true, err
}

// takeMeantOption looks through the menus of a task's picks, and changes the pick if the words fit just one option of one of them.
func (c *Conversation) takeMeantOption(ctx context.Context, k *session.Task, said correction, loosely bool) bool {
	if len(k.Picks) == 0 || len(said.words) == 0 {
		return false
	}
	tool, err := c.startable(ctx, k)
	if err != nil {
		return false
	}
	var meant []flow.Option
	var replaced flow.Pick
	for _, pick := range k.Picks {
		if pick.Given || !hasAll(retrieve.Words(pick.Label), retrieve.Words(strings.Join(said.against, " "))) {
			continue
		}
		reopened := &session.Task{Operation: k.Reopened(pick), Origin: k.Origin}
		step, _ := c.resolve(ctx, reopened, tool, flow.World{Context: c.Session.Context}) // A menu that cannot be had corrects nothing.
		if offer, offered := step.(flow.Offer); offered && offer.Key == pick.Key && offer.Need.Choose.Many == 0 && !offer.Partial {
			if i, found := said.option(c.controls, offer, tool, k.Args, loosely); found && offer.Options[i].ID != pick.ID {
				meant, replaced = append(meant, offer.Options[i]), pick
			}
		}
	}
	if len(meant) != 1 {
		return false
	}
	k.Operation = k.Reopened(replaced)
	k.Take(meant[0])
	return true
}

// option finds the one label that has all of a correction's words or, loosely, that is among them.
func (c correction) option(known controls, offer flow.Offer, tool *catalog.Tool, args jsonvalue.Object, loosely bool) (index int, found bool) {
	labels, ofTool := labelsOf(offer.Options), retrieve.Words(tool.Title+" "+flow.Noun(offer.Need))
	all := retrieve.Words(strings.Join(c.words, " "))
	words := retrieve.Words(strings.Join(slices.DeleteFunc(slices.Clone(c.words), known.isFiller), " "))
	if c.marked {
		words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(ofTool, word) })
	}
	phrase := func(words []string) string { return " " + strings.Join(words, " ") + " " }
	// "Make it 20 EUR" is about the amount, whatever a label says.
	amount := slices.ContainsFunc(words, retrieve.IsNumber) &&
		slices.ContainsFunc(slices.Collect(maps.Values(args)), func(value any) bool { _, is := value.(json.Number); return is })
	numbers := !slices.ContainsFunc(words, func(word string) bool { return !retrieve.IsNumber(word) })
	fits := []func(label string, own []string) bool{
		func(_ string, own []string) bool { return slices.Equal(own, all) },
		func(_ string, own []string) bool {
			return strings.HasPrefix(phrase(own), phrase(words)) && (numbers || !amount)
		},
		func(_ string, own []string) bool { return !numbers && !amount && hasAll(own, words) },
		func(_ string, own []string) bool {
			return loosely && len(own) > 0 && strings.Contains(phrase(all), phrase(own))
		},
	}
	if numbers && len(words) == 1 {
		fits = append(fits[:0], func(label string, _ []string) bool {
			return hasNumber(label, words[0]) && (!amount || strings.Contains(phrase(c.words), "#"))
		})
	}
	for _, fit := range fits {
		var fitting []int
		for i, label := range labels {
			if fit(label, retrieve.Words(label)) {
				fitting = append(fitting, i)
			}
		}
		if fitting != nil {
			return fitting[0], len(fitting) == 1
		}
	}
	if loosely {
		return route.Preferred(strings.Join(c.words, " "), append(ofTool, tool.Description), labels)
	}
	return 0, false
}

func hasAll(label, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(label, word) })
}

// correctedValue reads, with no model, "make it 30" or "Friday instead" as the one value of the pending card that it fits.
func (c *Conversation) correctedValue(text string, decision route.Decision, pending *card.Card) map[string]string {
	tool, said := c.cards.ToolOf(pending), c.readCorrection(text)
	if tool == nil || c.modelRoutes() || decision.Kind != route.NoTool || !said.marked || said.against != nil || c.isQuestion(text) {
		return nil
	}
	value := c.value(said)
	// A bare number may be meant for a record, or for its place on a menu.
	if value == "" || c.says(value, messages.SayVerdict) || schema.LookOf(value) == schema.LookNumber && len(pending.Operation.Picks) > 0 {
		return nil
	}
	fitting := slices.DeleteFunc(slices.Clone(tool.Offered.Fields()), func(field schema.Field) bool {
		_, problem := tool.Asked.ReadTyped(field.Name, value, c.LocalNow())
		return problem != nil || field.FreeText || field.Kind == schema.KindList || pending.Operation.Args[field.Name] == nil
	})
	if len(fitting) != 1 {
		return nil
	}
	return map[string]string{fitting[0].Name: value}
}

// newValue reads a message as the one value behind an empty lookup that it fits. Free text is taken only
// if anyText is set, since anything fits it. Of several fields, those that were given are the likelier.
func (c *Conversation) newValue(k *session.Task, tool *catalog.Tool, text string, anyText bool) map[string]string {
	if len(k.Doubted) == 0 {
		return nil
	}
	said := c.readCorrection(text)
	value := c.value(said)
	if value == "" || said.against != nil || anyText && (c.isQuestion(text) || c.says(text, messages.SayVerdict) || len(strings.Fields(value)) > longestName) {
		return nil
	}
	fitting := slices.DeleteFunc(slices.Clone(k.Doubted), func(name string) bool {
		field, own := tool.Offered.Field(name)
		_, problem := tool.Asked.ReadTyped(name, value, c.LocalNow())
		return !own || problem != nil || field.FreeText != anyText
	})
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(name string) bool { return k.Args[name] == nil })
	}
	if len(fitting) != 1 {
		return nil
	}
	return map[string]string{fitting[0]: value}
}
