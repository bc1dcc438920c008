package discord

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
	standin "github.com/countersign-bot/countersign/internal/testkit/standin/discord"
)

var awkward = []string{
	"@everyone", "@here", "<@11>", "<@&700>", "<#5>", "<!channel>", "<t:1:R>", "[a](https://example.com)", "https://example.com/a_b_",
	"http://", "discord.gg/a", "```", "```go\n", "`", "``", "*", "**", "_", "__", "~~", "||", `\`, `\\`, "\n", "\n\n", "# ", "-# ", "- ",
	"> ", ">>> ", "1. ", ":smile:", ":", "[", "]", "(", ")", "<", ">", " ", "  ", "\t", "a", "word", "7", ".", "😀", "طلب", "é", `"`, "&",
}

func awkwardText(random *rand.Rand, most int) string {
	var text strings.Builder
	for range random.IntN(most) + 1 {
		text.WriteString(awkward[random.IntN(len(awkward))])
	}
	return text.String()
}

func TestEscapesOnlyWhatDiscordWouldRead(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"Refund 19.99 EUR (order ORD-7) to ann@example.com at 12:30:45.": "Refund 19.99 EUR (order ORD-7) to ann@example.com at 12:30:45.",
		"see https://example.com/a_b.":                                   "see <https://example.com/a_b>.",
		"[click](https://example.com)":                                   `\[click\](https\://example.com)`,
		"@everyone <@1> :smile:":                                         `\@everyone \<@1> \:smile:`,
		"# a\n - b\n2. c\n> d":                                           "\\# a\n \\- b\n2\\. c\n\\> d",
	} {
		if got := escape(text); got != want {
			t.Errorf("escape(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextReadsAsTyped(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	kinds := []adapters.BlockKind{adapters.BlockParagraph, adapters.BlockQuote, adapters.BlockNote, adapters.BlockCode}
	for range 5000 {
		block := adapters.Block{Kind: kinds[random.IntN(len(kinds))]}
		for range random.IntN(4) + 1 {
			style := random.IntN(8)
			block.Spans = append(block.Spans, adapters.Span{
				Text: awkwardText(random, 6), Bold: style == 0, Italic: style == 1, Strike: style == 2, Code: style == 3,
			})
		}
		want := strings.Trim(block.Text(), "\n")
		if got, links := standin.Read(markup(block)); want != "" && (strings.Trim(got, "\n") != want || len(links) > 0) {
			t.Fatalf("%+v\nis sent as %q\nand reads as %q with links %q", block, markup(block), got, links)
		}
	}
}
