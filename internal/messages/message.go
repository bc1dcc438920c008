// Package messages holds every sentence that the bot says to a person, each under a
// key and with named values. A [Message] stays a key until it is shown, so that code
// never has to read a sentence and one language can stand in for another. Values are
// only ever inserted as text. Logs, prompts and mistakes in the configuration are not here.
//
// Most other files are the English sentences, one for each subject. Folder languages has the translations.
package messages

import (
	"maps"
	"slices"
)

// Message is a sentence that has not been put into words yet. It is one of a Key with
// its Values, a literal Text, or Parts with Text between them. The zero value says nothing.
//
// It is a stored format, and so are the keys: reword a sentence freely, but keep its key
// and the names of its values.
type Message struct {
	Key    string             `json:"key,omitempty"`
	Values map[string]Message `json:"values,omitempty"`
	Text   string             `json:"text,omitempty"`
	Parts  []Message          `json:"parts,omitempty"`
}

// Text is words that are not the bot's own, such as a name, a title or an API's answer.
func Text(text string) Message { return Message{Text: text} }

// Texts is [Text] for each of a list.
func Texts(texts []string) []Message {
	list := make([]Message, len(texts))
	for i, text := range texts {
		list[i] = Text(text)
	}
	return list
}

// Join puts a separator between those of the parts that say something.
func Join(separator string, parts ...Message) Message {
	parts = slices.DeleteFunc(slices.Clone(parts), Message.IsZero)
	switch len(parts) {
	case 0:
		return Message{}
	case 1:
		return parts[0]
	}
	return Message{Text: separator, Parts: parts}
}

// Sentences says one after another.
func Sentences(parts ...Message) Message { return Join(" ", parts...) }

// Lines says one below another.
func Lines(parts ...Message) Message { return Join("\n", parts...) }

// And lists items as "a, b and c".
func And(items ...Message) Message { return series(listAnd, items) }

// Or lists items as "a, b or c".
func Or(items ...Message) Message { return series(listOr, items) }

var (
	listComma = with2[Message, Message]("list.comma", "{items}, {next}")
	listAnd   = with2[Message, Message]("list.and", "{items} and {last}")
	listOr    = with2[Message, Message]("list.or", "{items} or {last}")
)

func series(end func(items, last Message) Message, items []Message) (list Message) {
	for i, item := range items {
		switch i {
		case 0:
			list = item
		case len(items) - 1:
			list = end(list, item)
		default:
			list = listComma(list, item)
		}
	}
	return list
}

// Mentions reports whether the message holds a sentence, at any depth.
func (m Message) Mentions(sentence Message) bool {
	for _, value := range m.Values {
		if value.Mentions(sentence) {
			return true
		}
	}
	return m.Key == sentence.Key || slices.ContainsFunc(m.Parts, func(part Message) bool { return part.Mentions(sentence) })
}

// IsZero reports whether the message says nothing.
func (m Message) IsZero() bool { return m.Key == "" && m.Text == "" && len(m.Parts) == 0 }

// OrText is the message, or else the text that was stored beside it for a release that does not know its key.
func (m Message) OrText(text string) Message {
	if m.IsZero() || !m.Known() {
		return Text(text)
	}
	return m
}

// String puts the message into English.
func (m Message) String() string { return english.Say(m) }

// Known is false for a stored message that holds a key of a later release.
func (m Message) Known() bool {
	unknown := func(inner Message) bool { return !inner.Known() }
	return (m.Key == "" || declared[m.Key] != nil) &&
		!slices.ContainsFunc(m.Parts, unknown) && !slices.ContainsFunc(slices.Collect(maps.Values(m.Values)), unknown)
}

// Without leaves out the parts that have the key of one of the given sentences.
func (m Message) Without(sentences ...Message) Message {
	if slices.ContainsFunc(sentences, func(sentence Message) bool { return sentence.Key == m.Key }) {
		return Message{}
	}
	if len(m.Parts) == 0 {
		return m
	}
	parts := make([]Message, len(m.Parts))
	for i, part := range m.Parts {
		parts[i] = part.Without(sentences...)
	}
	return Join(m.Text, parts...)
}

// MapText changes every value and literal text, as when secrets are taken out.
func (m Message) MapText(change func(string) string) Message {
	if m.Key == "" && len(m.Parts) == 0 {
		return Text(change(m.Text))
	}
	m.Values, m.Parts = maps.Clone(m.Values), slices.Clone(m.Parts)
	for name, value := range m.Values {
		m.Values[name] = value.MapText(change)
	}
	for i, part := range m.Parts {
		m.Parts[i] = part.MapText(change)
	}
	return m
}
