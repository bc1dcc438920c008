package discordstandin

import (
	"cmp"
	"strings"
	"unicode/utf16"
)

// length is in UTF-16 units, the strictest reading of Discord's "characters".
func length(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// sized checks a text's length. Discord trims a text before it asks whether it is empty.
func sized(what, text string, least, most int) *refusal {
	if length(strings.TrimSpace(text)) < least || length(text) > most {
		return invalid("%s has %d characters, not %d to %d", what, length(text), least, most)
	}
	return nil
}

func counted(what string, n, least, most int) *refusal {
	if n < least || n > most {
		return invalid("%d %s, not %d to %d", n, what, least, most)
	}
	return nil
}

// each returns the first refusal of any item.
func each[T any](items []T, check func(T) *refusal) *refusal {
	for _, item := range items {
		if refused := check(item); refused != nil {
			return refused
		}
	}
	return nil
}

// distinct returns a check that refuses a value that it has seen.
func distinct(what string) func(string) *refusal {
	seen := map[string]bool{}
	return func(value string) *refusal {
		if seen[value] {
			return invalid("%s %q is repeated", what, value)
		}
		seen[value] = true
		return nil
	}
}

func checkMessage(m Message) *refusal {
	switch {
	case strings.TrimSpace(m.Content) == "" && len(m.Embeds) == 0 && len(m.Rows) == 0 && m.File == nil:
		return &refusal{status: 400, Code: 50006, Message: "Cannot send an empty message", violation: true}
	case m.Flags&^(flagSuppressEmbeds|flagEphemeral|flagSilent) != 0:
		return invalid("flags %d cannot be set", m.Flags)
	}
	total, unique := 0, distinct("custom_id")
	for _, e := range m.Embeds {
		total += e.length()
	}
	return cmp.Or(
		sized("content", m.Content, 0, 2000),
		counted("embeds", len(m.Embeds), 0, 10),
		counted("characters in embeds", total, 0, 6000),
		each(m.Embeds, checkEmbed),
		counted("rows", len(m.Rows), 0, 5),
		each(m.Rows, func(row Component) *refusal { return checkRow(row, unique) }),
	)
}

func (e Embed) length() int {
	n := length(e.Title) + length(e.Description) + length(e.Footer.Text) + length(e.Author.Name)
	for _, f := range e.Fields {
		n += length(f.Name) + length(f.Value)
	}
	return n
}

func checkEmbed(e Embed) *refusal {
	return cmp.Or(
		counted("characters in an embed", e.length(), 1, 6000),
		sized("an embed's title", e.Title, 0, 256),
		sized("an embed's description", e.Description, 0, 4096),
		sized("an embed's footer", e.Footer.Text, 0, 2048),
		sized("an embed's author", e.Author.Name, 0, 256),
		counted("fields", len(e.Fields), 0, 25),
		each(e.Fields, func(f EmbedField) *refusal {
			return cmp.Or(sized("a field's name", f.Name, 1, 256), sized("a field's value", f.Value, 1, 1024))
		}),
	)
}

func checkRow(row Component, unique func(string) *refusal) *refusal {
	const styleLink = 5
	if row.Type != typeRow {
		return invalid("a component of type %d stands outside a row", row.Type)
	}
	return cmp.Or(counted("components in a row", len(row.Components), 1, 5), each(row.Components, func(c Component) *refusal {
		switch {
		case c.Type == typeButton && c.Style == styleLink:
			return cmp.Or(sized("a button's label", c.Label, 1, 80), sized("a button's url", c.URL, 1, 512), sized("a link's custom_id", c.CustomID, 0, 0))
		case c.Type == typeButton:
			return cmp.Or(sized("a button's label", c.Label, 1, 80), counted("as a button's style", c.Style, 1, 4), checkID(c, unique))
		case c.Type == typeSelect:
			return cmp.Or(counted("components in a select's row", len(row.Components), 1, 1), checkSelect(c), checkID(c, unique))
		}
		return invalid("a message cannot hold a component of type %d", c.Type)
	}))
}

func checkID(c Component, unique func(string) *refusal) *refusal {
	return cmp.Or(sized("custom_id", c.CustomID, 1, 100), unique(c.CustomID))
}

func checkSelect(c Component) *refusal {
	unique := distinct("option value")
	least, most := c.bounds()
	return cmp.Or(
		sized("a select's placeholder", c.Placeholder, 0, 150),
		counted("options", len(c.Options), 1, 25),
		counted("as max_values", most, 1, len(c.Options)),
		counted("as min_values", least, 0, most),
		counted("default options", len(c.selected()), 0, most),
		each(c.Options, func(o Option) *refusal {
			return cmp.Or(sized("an option's label", o.Label, 1, 100), sized("an option's value", o.Value, 1, 100),
				sized("an option's description", o.Description, 0, 100), unique(o.Value))
		}),
	)
}

func checkModal(m Modal) *refusal {
	unique := distinct("custom_id")
	return cmp.Or(
		sized("a modal's title", m.Title, 1, 45),
		sized("a modal's custom_id", m.CustomID, 1, 100),
		counted("rows in a modal", len(m.Rows), 1, 5),
		each(m.Rows, func(row Component) *refusal {
			if row.Type != typeRow || len(row.Components) != 1 || row.Components[0].Type != typeInput || row.Components[0].Disabled {
				return invalid("a modal's row holds one enabled text input")
			}
			input := row.Components[0]
			return cmp.Or(
				checkID(input, unique),
				sized("an input's label", input.Label, 1, 45),
				sized("an input's placeholder", input.Placeholder, 0, 100),
				counted("as an input's style", input.Style, 1, 2),
				counted("as max_length", input.MaxLength, 0, 4000),
				sized("an input's value", input.Value, 0, cmp.Or(input.MaxLength, 4000)),
			)
		}),
	)
}

func checkChoices(choices []Choice) *refusal {
	return cmp.Or(counted("choices", len(choices), 0, 25), each(choices, func(c Choice) *refusal {
		return cmp.Or(sized("a choice's name", c.Name, 1, 100), sized("a choice's value", c.Value, 1, 100))
	}))
}
