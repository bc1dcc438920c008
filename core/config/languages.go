package config

import (
	"golang.org/x/text/language"
	"strings"
	"unicode"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// languages lays the file of `assistant.messages` over those that are built in.
func (c *compiler) languages(assistant fields) {
	out := &c.out.Assistant
	out.Languages = messages.BuiltIn()
	text, ok := c.file(assistant, "messages")
	if !ok {
		return
	}
	for _, p := range c.pairs(c.parse(beside(assistant.get("messages")), []byte(text)), "a file of messages") {
		tag, err := language.Parse(p.key.text)
		if err != nil || tag == language.Und {
			c.fail(p.key.position, "%q is no language's code; sentences stand under one such as en, fr or pt-BR", p.key.text)
			continue
		}
		out.Languages = out.Languages.With(tag, c.sentences(p))
		if lacking := out.Languages.Named(tag.String()).Lacks(); len(lacking) > 0 {
			c.warn(p.key.position, "%d sentences, such as %s, are not given in %s and stay in English", len(lacking), lacking[0], tag)
		}
	}
}

func (c *compiler) sentences(of pair) map[string]messages.Forms {
	sentences := map[string]messages.Forms{}
	for _, p := range c.pairs(of.value, of.key.text) {
		if p.key.text == "words" {
			c.controlWords(p.value)
			continue
		}
		key, forms := p.key.text, messages.Forms{"other": p.value.text}
		if p.value.is(kindMapping) {
			clear(forms)
			for _, form := range p.value.pairs {
				forms[form.key.text] = form.value.text
			}
		}
		if p.value.is(kindNull) {
			clear(forms)
		}
		if messages.English(key) == nil {
			c.unknownSentence(p.key)
		} else if err := messages.Check(key, forms); err != nil {
			c.fail(p.key.position, "%v", err)
		} else {
			sentences[key] = forms
		}
	}
	return sentences
}

func (c *compiler) unknownSentence(key *node) {
	if meant, found := suggest.Closest(key.text, messages.Keys()); found {
		c.fail(key.position, "there is no sentence %q; did you mean %q?", key.text, meant)
	} else {
		c.fail(key.position, "there is no sentence %q; `bot messages` lists them", key.text)
	}
}

func (c *compiler) controlWords(n *node) {
	out := &c.out.Assistant
	if out.Controls == nil {
		out.Controls = map[messages.Control]string{}
	}
	pairs := c.pairs(n, "words")
	for _, p := range pairs {
		control := messages.Control(p.key.text)
		if messages.Controls["en"][control] == "" {
			c.fail(p.key.position, "there are no words for %q; `bot messages` lists those that there are", control)
		}
		for _, phrase := range (fields{c: c, pairs: pairs}).list(p.key.text) {
			if !strings.ContainsFunc(phrase.text, unicode.IsLetter) || strings.Contains(phrase.text, "|") {
				c.fail(phrase.position, "a phrase must have a letter in it, and no |")
			}
			out.Controls[control] = strings.TrimPrefix(out.Controls[control]+"|"+phrase.text, "|")
		}
	}
}
