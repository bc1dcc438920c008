package discord

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/marks"
	"github.com/countersign-bot/countersign/core"
)

var (
	// Code comes first, because nothing in it is markup.
	written = regexp.MustCompile("(?s)```.+?```|`[^`]+`|" +
		`<(?P<sign>@!?|@&|#)(?P<id>\w+)>|<a?(?P<emoji>:\w+:)\d+>|<t:(?P<seconds>-?\d{1,11})(?::[a-zA-Z])?>|` +
		`<(?P<address>https?://[^\s<>]+)>|\[[^\[\]]+\]\(<?(?P<target>https?://[^\s()<>]+)>?\)`)
	fenceLanguage = regexp.MustCompile("^```[\\w+#.-]+\n([^`]*[^`\\s][^`]*```)$")
)

// wording reads Discord's markup back into what people see, and gathers the mentions and links.
type wording struct {
	bot bot
	// users are those whose names are known.
	users      []user
	references []core.Reference
}

// read leaves out mentions of the bot.
func (w *wording) read(content string) string {
	return strings.TrimSpace(written.ReplaceAllStringFunc(content, func(mark string) string {
		found := written.FindStringSubmatch(mark)
		part := func(name string) string { return found[written.SubexpIndex(name)] }
		switch id := part("id"); {
		case id != "" && (id == w.bot.user || id == w.bot.role):
			return ""
		case id != "":
			return w.refer(core.Reference{Text: part("sign")[:1] + w.name(id), ID: id})
		case part("emoji") != "":
			return part("emoji")
		case part("seconds") != "":
			seconds, _ := strconv.ParseInt(part("seconds"), 10, 64) // The pattern bounds it.
			return time.Unix(seconds, 0).UTC().Format(time.RFC3339)
		case part("address") != "":
			return part("address")
		case part("target") != "":
			return w.refer(core.Reference{Text: mark, URL: part("target")})
		}
		return mark
	}))
}

func (w *wording) refer(reference core.Reference) string {
	if !slices.Contains(w.references, reference) {
		w.references = append(w.references, reference)
	}
	return reference.Text
}

// name is the id of a role or a channel, whose names no message carries.
func (w *wording) name(id string) string {
	if at := slices.IndexFunc(w.users, func(u user) bool { return u.ID == id && u.name() != "" }); at >= 0 {
		return w.users[at].name()
	}
	return id
}

// unstyled also drops the word that names a code block's language.
func unstyled(text string) string {
	return marks.Bare(fenceLanguage.ReplaceAllString(text, "```$1"))
}
