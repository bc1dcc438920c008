package modeltext

import (
	"regexp"
	"strings"
)

const reasoningNames = `(?:\w+:)?(?:think|thinking|thought|thoughts|reasoning)`

// reasoningTags matches a tag that opens reasoning, as its group, or one that closes it.
var reasoningTags = regexp.MustCompile(`(?i)(<` + reasoningNames + `>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|` +
	`<\|channel\|?>(?:analysis|thought))|</` + reasoningNames + `>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|` +
	`<channel\|>|<\|channel\|>final<\|message\|>`)

// WithoutReasoning drops every block of reasoning. One that is never opened began in the
// prompt, where some templates put the tag. One that is never closed lasts to the end.
func WithoutReasoning(text string) string {
	tags := reasoningTags.FindAllStringSubmatchIndex(text, -1)
	if tags == nil {
		return strings.TrimSpace(text)
	}
	var kept strings.Builder
	values, from, reasoning := objects(text), 0, false
	for _, tag := range tags {
		switch opens := tag[2] >= 0; {
		case quoted(text, span{tag[0], tag[1]}, values):
			continue
		case opens && !reasoning:
			kept.WriteString(text[from:tag[0]])
			reasoning = true
		case !opens && !reasoning:
			kept.Reset()
		case !opens:
			reasoning = false
		}
		from = tag[1]
	}
	if !reasoning {
		kept.WriteString(text[from:])
	}
	return strings.TrimSpace(kept.String())
}
