package main

import (
	"strings"
	"testing"
)

func TestPrintedMessagesAreAWholeLanguage(t *testing.T) {
	p := newPlace(t)
	english, _ := p.bot(0, "messages")
	p.write("fr.yaml", strings.Replace(english, "en:", "fr:", 1))
	p.write("bot.yaml", "version: 1\nassistant: {messages: fr.yaml}\n")
	if out, said := p.bot(0, "check"); strings.Contains(out+said, "fr.yaml") {
		t.Errorf("%s%s", out, said)
	}
	german, _ := p.bot(0, "messages", "de")
	contains(t, german, "button.approve: Genehmigen", "- abbrechen")
	p.bot(1, "messages", "fr")
}
