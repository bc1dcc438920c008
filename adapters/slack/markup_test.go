package slack

import (
	"strings"
	"testing"

	"github.com/slack-go/slack/slackutilsx"
)

var typedByMarkup = map[string]string{
	"<@U0BOT> refund":                                              "refund",
	"<@U0BOT|countersign>: refund":                                 "refund",
	"<@U0BOT>,\u00a0refund":                                        "refund",
	"<@U0BOT> :tada: it":                                           ":tada: it",
	"please <@U0BOT> refund":                                       "please refund",
	"<@U0BOT>":                                                     "",
	"<mailto:a@example.com|a@example.com>":                         "a@example.com",
	"<mailto:a@example.com>":                                       "a@example.com",
	"<https://example.com/?a=1&amp;b=2>":                           "https://example.com/?a=1&b=2",
	"<http://example.com|example.com>":                             "example.com",
	"<https://example.com/x|the page>":                             "the page (https://example.com/x)",
	"<tel:5550100123|555-010-0123>":                                "555-010-0123",
	"ask <@U02> or <@U03|cy> in <#C1|ops>":                         "ask @U02 or @cy in #ops",
	"in <#C1|>":                                                    "in #C1",
	"<!here> <!subteam^S1|@ops> <!subteam^S2>":                     "@here @ops @S2",
	"<!date^1^{date}|1 January>":                                   "1 January",
	"1 &lt; 2 &amp;&amp; &amp;lt; &lt;@U0BOT&gt;":                  "1 < 2 && &lt; <@U0BOT>",
	"a < b, <> and c > d":                                          "a < b, <> and c > d",
	"if a < 5 and b > 3, <b> or <!DOCTYPE html>":                   "if a < 5 and b > 3, <b> or <!DOCTYPE html>",
	"<https://example.com/q/2031/all|example.com/q/…>":             "https://example.com/q/2031/all",
	"<https://example.com/q/2031/all|https://example.com/q[…]all>": "https://example.com/q/2031/all",
	"<https://www.example.com/q/|example.com/q>":                   "https://www.example.com/q/",
	"<https://example.com/q?a=1&amp;b=2|https://example.com/q>":    "https://example.com/q?a=1&b=2",
	"<https://example.com/%C3%BC|example.com/ü>":                   "https://example.com/%C3%BC",
	"<https://example.com/q|well…>":                                "well… (https://example.com/q)",
	"*bold* `code`\nعربي":                                          "*bold* `code`\nعربي",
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
		if got := readMarkup(slackutilsx.EscapeMessage(text), "U0BOT"); got.text != strings.TrimSpace(text) || got.toBot || got.toOther || got.references != nil {
			t.Errorf("%q, escaped, read as %+v", text, got)
		}
	})
}

func TestRichTextSaysWhatIsAStyle(t *testing.T) {
	t.Parallel()
	section := func(elements string) string { return `{"type":"rich_text_section","elements":[` + elements + `]}` }
	text := func(words, style string) string {
		return `{"type":"text","text":"` + words + `","style":{` + style + `}}`
	}
	for elements, want := range map[string]string{
		section(text("db-2", `"bold":true,"italic":true`)):                 "db-2",
		section(text("host: ", "") + "," + text("*a* <b>", `"code":true`)): "host: *a* <b>",
		section(text("*x_y_z*", "")):                                       "*x_y_z*",
		section(text("50", `"strike":true`) + "," + text(" 60", "")):       "~50~ 60",
		section(`{"type":"user","user_id":"U0BOT"},` + text(" done ", "") + `,{"type":"emoji","name":"+1","unicode":"1f44d-1f3fd"},{"type":"emoji","name":"ours"}`): "done 👍🏽:ours:",
		section(`{"type":"link","url":"https://example.com/q?a=1&b=2","text":"example.com/…"}`):                                                                     "https://example.com/q?a=1&b=2",
		section(`{"type":"channel","channel_id":"C7"}`):                                                                                                             "#ops",
		section(text(`log:\n`, "")) + `,{"type":"rich_text_preformatted","elements":[` + text(`a\n b`, "") + `]}`:                                                   "log:\na\n b",
		`{"type":"rich_text_list","style":"ordered","elements":[` + section(text("a", "")) + "," + section(text("b", "")) + `]}`:                                    "1. a\n2. b",
		section(`{"type":"new_kind"}`): "see #ops",
	} {
		got := decodeEvent(t, `{"type":"message","user":"U01","channel":"D1","ts":"1.1","text":"see <#C7|ops>","blocks":[{"type":"rich_text","elements":[`+elements+`]}]}`)
		if got.Text != want {
			t.Errorf("%s reads as %q, want %q", elements, got.Text, want)
		}
	}
}

func TestOnlyASharedMessageIsForwardedText(t *testing.T) {
	t.Parallel()
	got := decodeEvent(t, `{"type":"message","user":"U01","channel":"D1","ts":"1.1","text":"look",
		"attachments":[{"text":"A page's preview"},{"is_share":true,"text":"From <mailto:jo@example.com|jo@example.com>"}]}`)
	if got.Text != "look" || got.Forwarded != "From jo@example.com" {
		t.Errorf("got %+v", got)
	}
}
