package web_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/countersign-bot/countersign/internal/backend"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/store/memory"
)

func TestTimelineSaysByOnlyForWhatAPersonChose(t *testing.T) {
	t.Parallel()
	headline, tag := regexp.MustCompile(`<p><b>.*</p>`), regexp.MustCompile(`<[^>]*>`)
	for events, want := range map[string]string{
		"edited:sam superseded:sam":   "Edited by sam; Superseded by sam",
		"unknown succeeded:fay":       "Outcome unknown; Done as settled by fay",
		"superseded:fay":              "Superseded when fay acted on it",
		"approved:fay superseded:fay": "Approved by fay; Superseded when fay acted on it",
		"approved:fay superseded":     "Approved by fay; Superseded",
		"approved:fay cancelled":      "Approved by fay; Cancelled",
		"approved:fay cancelled:fay":  "Approved by fay; Cancelled when fay acted on it",
		"approved:fay cancelled:sam":  "Approved by fay; Withdrawn by sam",
	} {
		d := newDesk(t, memory.New(memory.Options{}), &markupShop{})
		var change state.Change
		for i, event := range strings.Fields("requested:sam " + events) {
			kind, actor, _ := strings.Cut(event, ":")
			if actor != "" {
				actor = "http:user:" + actor
			}
			change.Audit = append(change.Audit, state.AuditEvent{Confirmation: "c1", Seq: i + 1, At: time.Now(), Kind: kind, Actor: actor, Detail: []byte("{}")})
		}
		must(t, backend.Of(d.engine).Store.Commit(t.Context(), change))
		lines := headline.FindAllString(d.get("/ops/confirmations/c1"), -1)
		if got := tag.ReplaceAllString(strings.Join(lines, "; "), ""); got != "Requested by sam; "+want {
			t.Errorf("%s reads %q, want %q", events, got, want)
		}
	}
}
