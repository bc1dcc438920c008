package core

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/schema"
)

// command is a message that means the same with or without a model.
type command int

const (
	noCommand command = iota
	cancelCommand
	backCommand
	helpCommand
	againCommand
	skipCommand
	// verdictCommand looks like a decision on a card, which no text is.
	verdictCommand
)

var commands = map[command][]string{
	cancelCommand: {"cancel", "cancel it", "cancel that", "never mind", "nevermind", "abort", "إلغاء", "الغاء", "ألغ"},
	backCommand:   {"back", "go back", "رجوع"},
	helpCommand:   {"", "help", "what can you do", "مساعدة"},
	againCommand:  {"try again", "retry"},
	skipCommand:   {"skip", "تخطي"},
	verdictCommand: {"yes", "y", "yes please", "yep", "ok", "okay", "sure", "approve", "approve it", "approved", "i approve",
		"confirm", "confirmed", "go ahead", "do it", "send it", "lgtm", "نعم", "موافق", "no", "reject", "reject it", "لا"},
}

// A personal token is rarely shorter than this, and a word rarely longer.
const shortestToken = 16

// bareWords is a message without its case, punctuation and extra spaces.
func bareWords(text string) string {
	between := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(".,!?؟\"“”", r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), between), " ")
}

func commandOf(text string) command {
	words := bareWords(text)
	for c, phrases := range commands {
		if slices.Contains(phrases, words) {
			return c
		}
	}
	return noCommand
}

// obey handles a command, unless it makes no sense now and may be an ordinary word.
func (t *turn) obey(ctx context.Context, k *task, text string) (result Result, handled bool, err error) {
	asking := k != nil && len(k.Missing) > 0
	switch c := commandOf(text); {
	case c == cancelCommand:
		result, err = t.cancel(ctx, k, false)
	case c == helpCommand:
		result = t.help(ctx)
	case c == backCommand && (!asking || k.CanGoBack()):
		result, err = t.back(ctx, k)
	case c == againCommand && k != nil && !asking && k.Menu == nil:
		result, err = t.advance(ctx, k.clone())
	case c == skipCommand && asking:
		skipping := k.clone()
		delete(skipping.Args, k.Missing[0])
		result, err = t.advance(ctx, skipping)
	case c == verdictCommand && !asking:
		cards, err := t.pendingCards(ctx)
		if err != nil || len(cards) == 0 {
			return Result{}, err != nil, err
		}
		return t.showAgain(cards[0]).after(plain("Typing decides nothing. Press Approve or Reject on the card.")), true, nil
	default:
		return Result{}, false, nil
	}
	return result, true, err
}

// hearAnswer handles a message that plainly answers what the task is waiting for.
func (t *turn) hearAnswer(ctx context.Context, k *task, text string) (result Result, handled bool, err error) {
	if k.Connect != "" && len(text) >= shortestToken && !strings.ContainsFunc(text, unicode.IsSpace) {
		return Result{}, true, refuse(CodeInvalidInput, "I never take a token from a message. If that was one, revoke it, and connect a new one in the private form.").
			with(Result{Connect: k.Connect})
	}
	if k.Menu != nil {
		if index, ok := route.Named(text, k.Menu.labels()); ok {
			result, err = t.pick(ctx, k, index)
			return result, true, err
		}
	}
	tool := t.catalog.ToolByName[k.Tool]
	if tool == nil || k.optional() {
		return Result{}, false, nil
	}
	typed := namedValues(tool, text)
	if typed == nil && len(k.Missing) > 0 && t.answers(ctx, tool, k.Missing[0], text) {
		typed = map[string]string{k.Missing[0]: text}
	}
	if typed == nil {
		return Result{}, false, nil
	}
	if err := refuseSensitive(tool, typed); err != nil {
		return Result{}, true, err.with(question(k, tool))
	}
	given, err := t.readValues(tool, nil, typed)
	if err == nil {
		t.remember(model.User, text)
		result, err = t.supply(ctx, k.clone(), tool, given)
	}
	return result, true, err
}

// answers reports whether a message is meant as the value of the field that was asked for.
func (t *turn) answers(ctx context.Context, tool *catalog.Tool, name, text string) bool {
	field, _ := tool.Asked.Field(name)
	if slices.Contains(tool.Sensitive, name) {
		return true // It may be the secret, so it must not reach a model.
	}
	_, problem := tool.Asked.ReadTyped(name, text, t.now.In(t.catalog.Assistant.Timezone))
	oneWord := !strings.ContainsFunc(text, unicode.IsSpace)
	if t.models.Routing != nil {
		// A model can tell free text from a side question, and find a value in a sentence.
		return problem == nil && !field.FreeText && (oneWord || field.Kind != schema.KindList)
	}
	if oneWord {
		return true
	}
	if problem == nil {
		return !t.namesARead(ctx, text)
	}
	decision, err := t.router.Route(ctx, route.Input{Message: text, Allowed: t.offers(ctx)})
	return err != nil || decision.Kind != route.Call || decision.Tool == tool
}

// namesARead reports whether a message is, word for word, how a read is asked for. Anything less may well be the text that was wanted.
func (t *turn) namesARead(ctx context.Context, text string) bool {
	for _, best := range t.router.Rank(text, t.offers(ctx), 1) {
		phrases := append([]string{best.Tool.Title, best.Tool.Description}, best.Tool.Hints...)
		return best.Tool.Effect == catalog.Read && slices.ContainsFunc(phrases, func(phrase string) bool { return bareWords(phrase) == bareWords(text) })
	}
	return false
}

// namedValues reads a message whose every line is "field: value", by name or title. Otherwise it is nil.
func namedValues(tool *catalog.Tool, text string) map[string]string {
	typed := map[string]string{}
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "" {
			continue
		}
		cut := strings.IndexAny(line, ":=")
		if cut < 0 {
			return nil
		}
		fields, label := tool.Asked.Fields(), strings.TrimSpace(line[:cut])
		i := slices.IndexFunc(fields, func(f schema.Field) bool {
			return strings.EqualFold(f.Name, label) || strings.EqualFold(f.Title, label)
		})
		if i < 0 {
			return nil
		}
		typed[fields[i].Name] = strings.TrimSpace(line[cut+1:])
	}
	return typed
}

// evidentValues finds, with no model, the values that cannot be mistaken: the one word of a
// request that is an email address or a UUID, for the tool's one field of that format.
func (t *turn) evidentValues(tool *catalog.Tool, words string) jsonvalue.Object {
	byFormat := map[string][]string{}
	for _, field := range tool.Offered.Fields() {
		var declared struct{ Format string }
		if json.Unmarshal(field.Schema, &declared) == nil {
			byFormat[declared.Format] = append(byFormat[declared.Format], field.Name)
		}
	}
	found := jsonvalue.Object{}
	for _, names := range [][]string{byFormat["email"], byFormat["uuid"]} {
		if len(names) != 1 {
			continue
		}
		var fitting []any
		for word := range strings.FieldsSeq(words) {
			word = strings.TrimSuffix(strings.TrimSuffix(strings.Trim(word, ".,;:!?؟()"), "'s"), "’s")
			if value, problem := tool.Offered.ReadTyped(names[0], word, t.now); problem == nil {
				fitting = append(fitting, value)
			}
		}
		if len(fitting) == 1 {
			found[names[0]] = fitting[0]
		}
	}
	return found
}
