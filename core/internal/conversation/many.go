package conversation

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/route"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

// allOptions stands in for an option's index.
const allOptions = -1

var (
	allWords     = []string{"all", "all of them", "everything", "الكل"}
	betweenPicks = regexp.MustCompile(`(?i)\s*(?:[,،;\n]\s*(?:and\s)?|\sand\s|&)\s*`)
	onlyNumbers  = regexp.MustCompile(`^[\d\s]+$`)
	pickRange    = regexp.MustCompile(`^(\d+)\s*(?:-|–|\sto\s)\s*(\d+)$`)
)

func (c *Conversation) pickAll(ctx context.Context, k *session.Task) (reply.Reply, error) {
	if k.Menu.Partial {
		return reply.Reply{}, refusal.New(refusal.InvalidInput, messages.NoAllOfCutList)
	}
	all := make([]int, len(k.Menu.Options))
	for i := range all {
		all[i] = i
	}
	return c.pick(ctx, k, all...)
}

// pickTyped handles a message that names options of the task's menu, and nothing else.
func (c *Conversation) pickTyped(ctx context.Context, k *session.Task, text string) (answer reply.Reply, handled bool, err error) {
	labels := make([]string, len(k.Menu.Options))
	for i, option := range k.Menu.Options {
		labels[i] = option.Label
	}
	var picked []int
	switch index, named := route.Named(text, labels); {
	case k.Menu.Many > 0 && slices.Contains(allWords, bareWords(text)):
		answer, err = c.pickAll(ctx, k)
		return answer, true, err
	case named:
		picked = []int{index}
	case k.Menu.Many > 0:
		picked = namedOptions(text, labels)
	}
	if picked == nil {
		return reply.Reply{}, false, nil
	}
	answer, err = c.pick(ctx, k, picked...)
	return answer, true, err
}

// namedOptions reads a list such as "1, 3 and 5-8". It is nil if any part of that is unclear.
func namedOptions(text string, labels []string) (picked []int) {
	parts := betweenPicks.Split(text, -1)
	if onlyNumbers.MatchString(text) {
		parts = strings.Fields(text)
	}
	for _, part := range parts {
		ends := []string{part, part}
		if match := pickRange.FindStringSubmatch(part); match != nil {
			ends = match[1:]
		} else if part == "" {
			continue
		}
		first, named := route.Named(ends[0], labels)
		last, alsoNamed := route.Named(ends[1], labels)
		if !named || !alsoNamed || last < first {
			return nil
		}
		for i := first; i <= last; i++ {
			picked = append(picked, i)
		}
	}
	return picked
}

func givenPicks(tool *catalog.Tool, picks map[string][]string) ([]flow.Pick, error) {
	given := map[string]any{}
	for name, ids := range picks {
		if given[name] = ids; len(ids) == 1 {
			given[name] = ids[0]
		}
	}
	checked, err := turn.Args(given)
	if err != nil {
		return nil, err
	}
	return flow.GivenPicks(tool, checked)
}
