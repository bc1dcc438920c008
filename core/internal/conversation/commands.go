package conversation

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/messages"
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

// runCommand handles a command, unless it makes no sense now and may be an ordinary word.
func (c *Conversation) runCommand(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	asking := k != nil && len(k.Missing) > 0
	switch said := commandOf(text); {
	case said == cancelCommand:
		answer, err = c.Cancel(ctx, "")
	case said == helpCommand:
		answer = Help(ctx, c.Turn, c.asker)
	case said == backCommand && (!asking || k.CanGoBack()):
		answer, err = c.Back(ctx, "")
	case said == againCommand && k != nil && !k.Asks():
		answer, err = c.advance(ctx, k.Copy())
	case said == skipCommand && asking:
		skipping := k.Copy()
		delete(skipping.Args, k.Missing[0])
		answer, err = c.advance(ctx, skipping)
	case said == verdictCommand && !asking:
		pending, err := c.cards.Pending(ctx)
		if err != nil || len(pending) == 0 {
			return reply.Reply{}, err != nil, err
		}
		answer, err = c.cards.ShowAgain(ctx, pending[0])
		return answer.After(messages.TypingDecidesNothing), true, err
	default:
		return reply.Reply{}, false, nil
	}
	return answer, true, err
}
