package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/countersign-bot/countersign/internal/messages"
)

func parseWithMessages(t *testing.T, text string) (*Catalog, error) {
	t.Helper()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "words.yaml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Parse(filepath.Join(folder, "bot.yaml"), []byte("version: 1\nassistant: {messages: words.yaml}"), testOptions)
}

func TestMessagesReplaceSentencesAndAddLanguages(t *testing.T) {
	t.Parallel()
	c, err := parseWithMessages(t, "\uFEFFen:\r\n  button.approve: Sign off\r\nfr:\r\n  event.not_shown: {one: 'Un de {hook}', other: '{count} de {hook}'}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	all := c.compiled().Assistant.Languages
	french := all.Named("fr-CA")
	same(t, "sentences",
		[]string{all[0].Say(messages.ButtonApprove), french.Say(messages.ButtonApprove), french.Say(messages.EventsNotShown(0, "h")), french.Say(messages.EventsNotShown(2, "h"))},
		[]string{"Sign off", "Sign off", "Un de h", "2 de h"})
	same(t, "German", all.Named("de").Say(messages.ButtonApprove), messages.BuiltIn().Named("de").Say(messages.ButtonApprove))
	if warnings := c.compiled().Warnings; len(warnings) != 1 || !strings.Contains(warnings[0].Message, "not given in fr") {
		t.Errorf("the warnings are %v", warnings)
	}
}

func TestMistakesInMessagesHaveTheirLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"en:\n  button.aprove: Go":                    `words.yaml:2:3: there is no sentence "button.aprove"; did you mean "button.approve"?`,
		"en:\n  button.approve: Go {name}":            "words.yaml:2:3: button.approve has no value {name}",
		"en:\n  button.approve: 'Go {'":               "has a brace",
		"en:\n  button.approve:":                      "needs a sentence",
		"en:\n  button.approve: {one: a, other: b}":   "takes no plural forms",
		"en:\n  event.not_shown: {lots: a, other: b}": `"lots" is no plural form`,
		"button.approve: Go":                          "words.yaml:1:1: \"button.approve\" is no language's code",
	} {
		if _, err := parseWithMessages(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
