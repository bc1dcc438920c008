package turn

import (
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Language is the caller's, as far as it is known before anything is loaded.
func (c *Call) Language() *messages.Language { return c.Catalog.Assistant.Speaks(c.Locale) }

// Language is the caller's. Otherwise it is the locale given, if any.
func (t *Turn) Language(otherwise ...string) *messages.Language {
	written := ""
	if s := t.Session; s != nil && (s.ID == t.OwnSession || s.Party.User != "" && s.Party.Identity() == t.Caller.Identity()) {
		written = s.Language
	}
	return t.Catalog.Assistant.Speaks(append([]string{written, t.Locale}, otherwise...)...)
}

// LanguageOf is a card's, which is the same for all who read it.
func (c *Call) LanguageOf(r approval.Record) *messages.Language {
	return c.Catalog.Assistant.Speaks(r.Origin.Language)
}

// HearLanguage remembers the language that a message is plainly in.
func (t *Turn) HearLanguage(message string) {
	assistant := &t.Catalog.Assistant
	if assistant.Language != "" {
		return
	}
	// "de" must not take the place of the locale's "de-CH".
	if heard := assistant.Languages.Detect(message); heard != nil && !heard.Like(t.Language()) {
		t.Session.Language = heard.Tag()
	}
}
