package conversation

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/retrieve"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/internal/messages"
)

var (
	anyNumber  = regexp.MustCompile(`\d+(?:\.\d+)*`)
	hashNumber = regexp.MustCompile(`#\s?(\d+)`)
	// quantity is a number that describes a record, as in "Mouse, 2 EUR".
	quantity = regexp.MustCompile(`[,;(·]\s*[\d.]+\s\pL`)
)

// naming is the option that a message names. Without one, doubt may say why its number names none.
type naming struct {
	index int
	found bool
	doubt messages.Message
}

// pickTyped handles a message that names options of the task's menu, and nothing else.
func (c *Conversation) pickTyped(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	if k.Menu.Many > 0 && c.says(text, messages.SayAll) {
		answer, err = c.pickAll(ctx, k)
		return answer, true, err
	}
	one := namedOption(text, k.Menu.Options, false)
	if rest, position := c.withoutOptionWord(text); position && !isLabel(k, text) {
		one = namedOption(rest, k.Menu.Options, true)
	}
	var picked []int
	if one.found {
		picked = []int{one.index}
	} else if k.Menu.Many > 0 {
		picked, one.doubt = c.namedOptions(text, k.Menu.Options)
	}
	if picked == nil && one.doubt.IsZero() {
		return reply.Reply{}, false, nil
	} else if picked == nil {
		return c.askWhich(k, one.doubt), true, nil
	}
	answer, err = c.pick(ctx, k, picked...)
	return answer, true, err
}

// pickChosen takes the option that a model chose, unless it may have taken a record's number for a position.
func (c *Conversation) pickChosen(ctx context.Context, k *session.Task, text string, index int) (reply.Reply, error) {
	number := strconv.Itoa(index + 1)
	if slices.Contains(retrieve.Words(text), number) && !c.holds(text, messages.SayOption) {
		if doubt := namedOption(number, k.Menu.Options, false).doubt; !doubt.IsZero() {
			return c.askWhich(k, doubt), nil
		}
	}
	return c.pick(ctx, k, index)
}

// askWhich is a new prompt, since a chat surface does not repeat one that is still on screen.
func (c *Conversation) askWhich(held *session.Task, doubt messages.Message) reply.Reply {
	k := held.Copy()
	c.Session.SaveTask(k, c.asker.Party, nil, held.Menu, c.Random)
	k.Doubted = held.Doubted
	return reply.OfMenu(k).After(doubt)
}

func isLabel(k *session.Task, text string) bool {
	return k.Menu != nil && slices.ContainsFunc(k.Menu.Options, func(option flow.Option) bool { return bareWords(option.Label) == bareWords(text) })
}

func (c *Conversation) withoutOptionWord(text string) (rest string, had bool) {
	if word, after, _ := strings.Cut(text, " "); c.means(word, messages.SayOption) {
		return after, true
	}
	return text, false
}

func labelsOf(options []flow.Option) []string {
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = option.Label
	}
	return labels
}

// namedOption is [route.Named], but never takes a record's own number for the position of another. position means that the person said so.
func namedOption(text string, options []flow.Option, position bool) naming {
	folded := retrieve.Fold(text)
	number := anyNumber.FindString(folded)
	at, err := strconv.Atoi(number)
	// Whether it is nothing but that number is seen by putting it to a menu of one.
	if _, bare := route.Named(strings.Replace(folded, number, "1", 1), []string{""}); err != nil || !bare || !slices.Contains(retrieve.Words(text), number) {
		index, found := route.Named(text, labelsOf(options))
		return naming{index: index, found: found}
	}
	var holders []int
	hashed := false
	for i, option := range options {
		if hashed = hashed || hashNumber.MatchString(option.Label); hasNumber(option.Label, number) {
			holders = append(holders, i)
		}
	}
	onMenu := 1 <= at && at <= len(options)
	switch ofRecord := !position && strings.Contains(folded, "#") && (hashed || holders != nil); {
	case !position && (ofRecord || !onMenu) && len(holders) == 1:
		return naming{index: holders[0], found: true}
	case ofRecord:
		return naming{doubt: messages.NumberNotOnMenu(number)}
	case !onMenu:
		index, found := route.Named(text, labelsOf(options))
		return naming{index: index, found: found && !position}
	case position || holders == nil || slices.Contains(holders, at-1):
		return naming{index: at - 1, found: true}
	}
	return naming{doubt: messages.NumberUnclear(number, options[holders[0]].Label, options[at-1].Label)}
}

// hasNumber reports whether a label gives its record a number: after "#" or, with none there, as its first that is no quantity.
func hasNumber(label, number string) bool {
	label = retrieve.Fold(label)
	if hashed := hashNumber.FindStringSubmatch(label); hashed != nil {
		return hashed[1] == number
	}
	return anyNumber.FindString(quantity.ReplaceAllString(label, " ")) == number
}
