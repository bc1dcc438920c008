package catalog

import (
	"cmp"

	"github.com/countersign-bot/countersign/internal/messages"
)

// Speaks gives the configured language or, with none, the first of the locales that the bot speaks, or else English.
func (a *Assistant) Speaks(locales ...string) *messages.Language {
	if a.Language != "" {
		locales = []string{a.Language}
	}
	var chosen *messages.Language
	for _, locale := range locales {
		chosen = cmp.Or(chosen, a.Languages.Named(locale))
	}
	return cmp.Or(chosen, a.Languages[0])
}
