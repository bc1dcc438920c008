package providers_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/core/model"
)

var recordedErrors = map[string]model.ErrorKind{
	"truncated": model.Truncated, "error_401": model.Unauthorized, "error_400_context": model.PromptTooLong,
	"error_400": model.BadRequest, "error_404": model.BadRequest,
}

// A recording's file name says what its answer holds.
func TestRecordings(t *testing.T) {
	t.Parallel()
	paths, _ := filepath.Glob("../../shared/data/providers/*/*.json")
	if len(paths) == 0 {
		t.Skip("the recordings are not in ../shared/data/providers")
	}
	for _, path := range paths {
		provider, name := filepath.Base(filepath.Dir(path)), strings.TrimSuffix(filepath.Base(path), ".json")
		t.Run(provider+"/"+name, func(t *testing.T) {
			var recording struct {
				Request, Response json.RawMessage
				Status            int
			}
			data, err := os.ReadFile(path)
			if err != nil || json.Unmarshal(data, &recording) != nil {
				t.Fatalf("cannot read it: %v", err)
			}
			response, err := formats[provider].start(t, "", answer(recording.Status, string(recording.Response))).Generate(t.Context(), prompt)
			equal(t, "error", kindOf(err), recordedErrors[name])
			// This one recording reports zero tokens.
			counted := recording.Status == 200 && provider+"/"+name != "openai-responses/parallel_calls"
			equal(t, "has usage", response.Usage.Input > 0 && response.Usage.Output > 0, counted)
			switch calls := len(response.Calls); {
			case err != nil:
				equal(t, "beside an error", response.Text == "" && calls == 0, true)
			case strings.HasPrefix(name, "text"):
				equal(t, "text alone", response.Text != "" && calls == 0, true)
			case name == "parallel_calls":
				equal(t, "several calls", calls > 1, true)
			default:
				equal(t, "calls", calls, 1)
			}
			for _, call := range response.Calls {
				var object map[string]any
				equal(t, "arguments", json.Unmarshal(call.Args, &object), nil)
				equal(t, "an offered tool", strings.Contains(string(recording.Request), `"name": "`+call.Name+`"`), true)
			}
		})
	}
}
