package adapters

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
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
func (b *bridge) checkOverheard(ctx context.Context, j *job) (forEngine bool, err error) {
	waiting, err := b.openPrompt(ctx, j.Event)
	if err != nil {
		return false, err
	}
	j.Waiting = promptKey(waiting)
	if len(waiting.Missing) == 0 || !mentionsSomeone(j.Text) || namesField(j.Text, waiting.Form) {
		return true, nil
	}
	return false, b.say(ctx, j.saying("I did not take that as your answer, because it mentions someone else. If it was for me, mention me too, or use the form."))
}

// openPrompt returns the menu or question of the sender's conversation, or else a failure.
func (b *bridge) openPrompt(ctx context.Context, event Event) (core.Result, error) {
	return b.engine.Prompt(ctx, core.PromptRequest{Caller: b.caller(event)})
}

// promptKey names what a result asks for, and is empty if it asks for nothing.
func promptKey(result core.Result) string {
	switch {
	case result.Selection != nil:
		return result.Selection.ID
	case result.Form != nil && len(result.Missing) > 0:
		return digest(result.Form.ID, titles(result.Missing))
	}
	return ""
}

// namesField reports a message such as "assignee: @bob".
func namesField(text string, form *core.Form) bool {
	label, _, _ := strings.Cut(text, ":")
	return slices.ContainsFunc(form.Fields, func(field core.Field) bool {
		return strings.EqualFold(label, field.Name) || strings.EqualFold(label, field.Title)
	})
}

// filterOverheard returns what is worth saying about a message that the bot only overheard.
func (r reply) filterOverheard() (said core.Result, send bool) {
	result := r.result
	if !r.to.Overheard || r.origin.Call != callChat {
		return result, true
	}
	if unchanged := r.origin.Waiting != "" && r.origin.Waiting == promptKey(result); !unchanged || result.Error != nil {
		byModel := slices.ContainsFunc(result.Parts, func(part core.Part) bool { return part.Kind == core.PartMarkdown })
		return result, result.Status != core.StatusReplied || byModel
	}
	// The prompt is still on screen. A bad answer cannot be told from chatter, so only its sender hears why it will not do.
	return core.Result{Status: core.StatusReplied, Parts: result.Parts, Private: true}, result.Selection == nil
}
