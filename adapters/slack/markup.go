package slack

import (
	"cmp"
	"regexp"
	"strings"
)

var (
	// In Slack's markup, a literal < or > is always an entity.
	bracketed = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	unescape  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// wording is a message with Slack's markup undone.
type wording struct {
	// text is what the person typed, without mentions of the bot.
	text string
	// toBot means that it mentions the bot; toOther, that it starts by mentioning someone else.
	toBot, toOther bool
}

func readMarkup(markup, bot string) wording {
	var w wording
	var text strings.Builder
	for rest := strings.TrimSpace(markup); rest != ""; {
		at := bracketed.FindStringSubmatchIndex(rest)
		if at == nil {
			text.WriteString(unescape.Replace(rest))
			break
		}
		text.WriteString(unescape.Replace(rest[:at[0]]))
		target, label := rest[at[2]:at[3]], ""
		if at[4] >= 0 {
			label = rest[at[4]:at[5]]
		}
		rest = rest[at[1]:]
		if target == "@"+bot {
			w.toBot = true
			rest = afterAddress(rest, text.String())
			continue
		}
		if text.Len() == 0 && (strings.HasPrefix(target, "@") || strings.HasPrefix(target, "!")) {
			w.toOther = true
		}
		text.WriteString(asTyped(unescape.Replace(target), unescape.Replace(label)))
	}
	w.text = strings.TrimSpace(text.String())
	return w
}

// afterAddress drops what only served to set the bot's name off, as in "@bot: hello".
func afterAddress(rest, before string) string {
	if before == "" && (strings.HasPrefix(rest, ": ") || strings.HasPrefix(rest, ",")) {
		return rest[1:]
	}
	if strings.HasSuffix(before, " ") {
		return strings.TrimPrefix(rest, " ")
	}
	return rest
}

// asTyped gives back the words that Slack made into <target|label>.
func asTyped(target, label string) string {
	switch {
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		return target[:1] + cmp.Or(label, target[1:])
	case strings.HasPrefix(target, "!date^"):
		return label
	case strings.HasPrefix(target, "!"):
		return "@" + cmp.Or(strings.TrimPrefix(label, "@"), strings.TrimPrefix(target[1:], "subteam^"))
	case label == "":
		return strings.TrimPrefix(target, "mailto:")
	case target == label, target == "http://"+label, target == "https://"+label, target == "mailto:"+label, strings.HasPrefix(target, "tel:"):
		return label
	}
	return label + " (" + target + ")"
}
