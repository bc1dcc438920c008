package slack

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/adapters"
)

func TestOnlyTheBotsOwnAddressIsALink(t *testing.T) {
	t.Parallel()
	drawn := string(must(json.Marshal(renderSpans([]adapters.Span{{Text: "https://bot.example/oauth/a", Link: true}, {Text: "https://other.example"}})))(t))
	if strings.Count(drawn, `"type":"link"`) != 1 || !strings.Contains(drawn, `"url":"https://bot.example/oauth/a"`) {
		t.Errorf("drawn as %s", drawn)
	}
}
