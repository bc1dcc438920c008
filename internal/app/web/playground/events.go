package playground

import (
	"net/http"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/core"
)

// eventCommand is the playground's own, as in /event alerts {"status": "firing"}.
const eventCommand = "/event"

// playEvent stands in for a hook's sender. Whatever the hook posts comes as any other message does.
func (s *site) playEvent(w http.ResponseWriter, r *http.Request, line string) {
	words := strings.Fields(line)
	at := slices.IndexFunc(s.setting.Hooks, func(h hook) bool { return len(words) > 0 && h.Name == words[0] })
	if at < 0 {
		http.Error(w, "After "+eventCommand+", write a hook's name and then its JSON.", http.StatusBadRequest)
		return
	}
	declared := s.setting.Hooks[at]
	_, body, _ := strings.Cut(line, declared.Name)
	switch result, err := s.engine.Event(r.Context(), core.EventRequest{Hook: declared.Name, Body: []byte(body)}); {
	case err != nil:
		http.Error(w, notTaken, http.StatusServiceUnavailable)
	case result.Error != nil:
		http.Error(w, result.Error.Message, http.StatusBadRequest)
	case declared.Platform == "http" && !declared.asks:
		http.Error(w, "The event was taken. Its message is for a host to fetch, so it does not show here: play it in the terminal.", http.StatusConflict)
	default:
		answer(w, adapters.Ack{})
	}
}
