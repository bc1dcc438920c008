package slack

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core"
)

var (
	// Only what Slack itself writes counts as markup, because a command comes unescaped from an app whose manifest says so.
	bracketed = regexp.MustCompile(`<([@#][A-Za-z0-9]+|!(?:here|channel|everyone|(?:subteam|date)\^[^<>|]+)|(?:[a-zA-Z][\w+.-]*://|mailto:|tel:)[^<>|\s]+)(?:\|([^<>]*))?>`)
	unescape  = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")
)

// maxReferences bounds the people that one message has looked up.
const maxReferences = 25

// wording is a message with Slack's markup undone.
type wording struct {
	// text is what the person typed, without mentions of the bot.
	text       string
	references []core.Reference
	// toBot means that it mentions the bot; toOther, that it starts by mentioning someone else and goes on.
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
		if text.Len() == 0 && (target[0] == '@' && rest != "" || target[0] == '!') {
			w.toOther = true
		}
		reference := readBracket(unescape.Replace(target), unescape.Replace(label))
		text.WriteString(reference.Text)
		if reference != (core.Reference{Text: reference.Text}) && len(w.references) < maxReferences && !slices.Contains(w.references, reference) {
			w.references = append(w.references, reference)
		}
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

// readBracket gives back the words that Slack made into <target|label>, and what they stand for.
func readBracket(target, label string) core.Reference {
	if group, ok := strings.CutPrefix(target, "!subteam^"); ok {
		return core.Reference{Text: "@" + cmp.Or(strings.TrimPrefix(label, "@"), group), ID: group}
	}
	switch address, isEmail := strings.CutPrefix(target, "mailto:"); {
	case target[0] == '@', target[0] == '#':
		return core.Reference{Text: target[:1] + cmp.Or(label, target[1:]), ID: target[1:]}
	case strings.HasPrefix(target, "!date^"):
		return core.Reference{Text: label}
	case target[0] == '!':
		return core.Reference{Text: "@" + target[1:]}
	case strings.HasPrefix(target, "tel:"):
		return core.Reference{Text: cmp.Or(label, target)}
	case isEmail && (label == "" || label == address):
		return core.Reference{Text: address, Email: address}
	case isEmail:
		return core.Reference{Text: label + " (" + address + ")", Email: address}
	case target == "http://"+label: // Slack links a bare host that way.
		return core.Reference{Text: label, URL: target}
	case label == "" || abridges(label, target):
		return core.Reference{Text: target, URL: target}
	}
	return core.Reference{Text: label + " (" + target + ")", URL: target}
}

// abridges reports a label that Slack wrote for a pasted link. It may lack the scheme, the query, or whatever an ellipsis stands for.
func abridges(label, target string) bool {
	bare := func(address string) string {
		if _, rest, found := strings.Cut(address, "://"); found {
			address = rest
		}
		return strings.TrimPrefix(address, "www.")
	}
	start, _, cut := strings.Cut(strings.ReplaceAll(bare(label), "[…]", "…"), "…")
	if cut { // What follows the host may be shown decoded.
		host, _, _ := strings.Cut(start, "/")
		return host != "" && strings.HasPrefix(bare(target), host)
	}
	whole, _, _ := strings.Cut(strings.ReplaceAll(bare(target), "#", "?"), "?")
	decoded, _ := url.PathUnescape(whole)
	return slices.ContainsFunc([]string{bare(target), whole, decoded}, func(form string) bool {
		return strings.TrimSuffix(form, "/") == strings.TrimSuffix(start, "/")
	})
}
