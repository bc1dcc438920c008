package slack

import (
	"strings"
	"testing"

	"github.com/slack-go/slack/slackutilsx"
)

var typedByMarkup = map[string]string{
	"<@U0BOT> refund":                             "refund",
	"<@U0BOT|countersign>: refund":                "refund",
	"<@U0BOT>,\u00a0refund":                       "refund",
	"<@U0BOT> :tada: it":                          ":tada: it",
	"please <@U0BOT> refund":                      "please refund",
	"<@U0BOT>":                                    "",
	"<mailto:a@example.com|a@example.com>":        "a@example.com",
	"<mailto:a@example.com>":                      "a@example.com",
	"<https://example.com/?a=1&amp;b=2>":          "https://example.com/?a=1&b=2",
	"<http://example.com|example.com>":            "example.com",
	"<https://example.com/x|the page>":            "the page (https://example.com/x)",
	"<tel:5550100123|555-010-0123>":               "555-010-0123",
	"ask <@U02> or <@U03|cy> in <#C1|ops>":        "ask @U02 or @cy in #ops",
	"in <#C1|>":                                   "in #C1",
	"<!here> <!subteam^S1|@ops> <!subteam^S2>":    "@here @ops @S2",
	"<!date^1^{date}|1 January>":                  "1 January",
	"1 &lt; 2 &amp;&amp; &amp;lt; &lt;@U0BOT&gt;": "1 < 2 && &lt; <@U0BOT>",
	"a < b, <> and c > d":                         "a < b,  and c > d",
	"*bold* `code`\nعربي":                         "*bold* `code`\nعربي",
}

func TestMarkupReadsAsTyped(t *testing.T) {
	t.Parallel()
	for markup, want := range typedByMarkup {
		if got := readMarkup(markup, "U0BOT").text; got != want {
			t.Errorf("%q read as %q, want %q", markup, got, want)
		}
	}
}

func FuzzMarkup(f *testing.F) {
	for markup := range typedByMarkup {
		f.Add(markup)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if raw := readMarkup(text, "U0BOT"); raw.toBot && !strings.Contains(text, "<@U0BOT") || len(raw.text) > 2*len(text) {
			t.Errorf("%q read as %+v", text, raw)
		}
		want := wording{text: strings.TrimSpace(text)}
		if got := readMarkup(slackutilsx.EscapeMessage(text), "U0BOT"); got != want {
			t.Errorf("%q, escaped, read as %+v", text, got)
		}
	})
}
