package adapters

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

var mention = regexp.MustCompile(`(?:^|[\s(])@(\pL+)`)

// mentionsSomeone leaves out @here and its like, which turn up in titles and comments and address nobody in particular.
func mentionsSomeone(text string) bool {
	return slices.ContainsFunc(mention.FindAllStringSubmatch(text, -1), func(found []string) bool {
		return !slices.Contains([]string{"everyone", "here", "channel"}, found[1])
	})
}

// checkOverheard notes what the conversation waits for, so that the reply to an overheard
// message can tell whether it changed anything. It reports whether the engine should hear it.
func (w *worker) checkOverheard(ctx context.Context, j *job) (forEngine bool, err error) {
	waiting, err := openPrompt(ctx, w.engine, j.Event.caller(w.name))
	if err != nil {
		return false, err
	}
	j.Waiting = promptKey(waiting)
	switch alone := j.onlyMentions(); {
	case len(waiting.Missing) == 0:
		return !alone, nil
	case alone && takesReference(waiting.Missing[0]), !alone && !mentionsSomeone(j.Text), namesField(j.Text, waiting.Form):
		return true, nil
	}
	return false, w.say(ctx, j.about(waiting.Language).saying(messages.ChatMentionsOther))
}

// namesField reports a message such as "assignee: @bob".
func namesField(text string, form *core.Form) bool {
	label, _, _ := strings.Cut(text, ":")
	return slices.ContainsFunc(form.Fields, func(field core.Field) bool {
		return strings.EqualFold(label, field.Name) || strings.EqualFold(label, field.Title)
	})
}

// onlyMentions reports a message that is one mention and nothing else.
func (j job) onlyMentions() bool {
	return strings.HasPrefix(j.Text, "@") && slices.ContainsFunc(j.Event.References, func(r core.Reference) bool { return r.Text == j.Text })
}

// takesReference reports a field that would not take a mention for free text, so that one meant for a colleague cannot pass for its value.
func takesReference(field core.Field) bool {
	var declared struct{ Format, Pattern string }
	return json.Unmarshal(field.Schema, &declared) == nil && (declared.Format == "email" || declared.Pattern != "")
}
