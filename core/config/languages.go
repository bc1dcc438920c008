package config

import (
	"golang.org/x/text/language"

	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/suggest"
)

// languages are those built in, with the file of `assistant.messages` laid over them.
func (c *compiler) languages(assistant fields) messages.Languages {
	all := messages.BuiltIn()
	text, ok := c.file(assistant, "messages")
	if !ok {
		return all
	}
	for _, p := range c.pairs(c.parse(beside(assistant.get("messages")), []byte(text)), "a file of messages") {
		tag, err := language.Parse(p.key.text)
		if err != nil || tag == language.Und {
			c.fail(p.key.position, "%q is no language's code; sentences stand under one such as en, fr or pt-BR", p.key.text)
			continue
		}
		all = all.With(tag, c.sentences(p))
		if lacking := all.Named(tag.String()).Lacks(); len(lacking) > 0 {
			c.warn(p.key.position, "%d sentences, such as %s, are not given in %s and stay in English", len(lacking), lacking[0], tag)
		}
	}
	return all
}

func (c *compiler) sentences(of pair) map[string]messages.Forms {
	sentences := map[string]messages.Forms{}
	for _, p := range c.pairs(of.value, of.key.text) {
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
