package openai

import (
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
)

// It only encodes a body: no request is made.
func TestOnlyOpenAIIsToldNotToStoreCompletions(t *testing.T) {
	t.Parallel()
	for base, want := range map[string]bool{
		"https://api.openai.com/v1": true, "https://eu.api.openai.com/v1": true, "https://api.openai.com.test/v1": false, "http://127.0.0.1:1/v1": false,
	} {
		body := jsonvalue.Text(completions(Options{Model: "m"}, base).Encode(model.Request{}))
		if strings.Contains(body, `"store":false`) != want || strings.Contains(body, `"store"`) != want {
			t.Errorf("%s gets %s", base, body)
		}
	}
}
