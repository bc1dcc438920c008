package conversation

import (
	"context"
	"regexp"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/turn"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/messages"
)

var (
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

// namedOptions reads a list such as "1, 3 and 5-8". It is nil if any part of that is unclear, and doubt may then say why.
func (c *Conversation) namedOptions(text string, options []flow.Option) (picked []int, doubt messages.Message) {
	text, positions := c.withoutOptionWord(text)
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
		first, last := namedOption(ends[0], options, positions), namedOption(ends[1], options, positions)
		if !first.found {
			return nil, first.doubt
		} else if !last.found || last.index < first.index {
			return nil, last.doubt
		}
		for i := first.index; i <= last.index; i++ {
			picked = append(picked, i)
		}
	}
	return picked, doubt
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
