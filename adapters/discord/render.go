package discord

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bwmarrin/discordgo"

	"github.com/countersign-bot/countersign/adapters"
	"github.com/countersign-bot/countersign/adapters/internal/units"
	"github.com/countersign-bot/countersign/core"
)

const (
	maxContent     = 2000
	maxDescription = 4096
	maxEmbeds      = 6000
	maxPlaceholder = 100
	buttonsPerRow  = 5
)

// body is a whole message. Nothing is left out when empty, so that an edit replaces everything.
type body struct {
	Content         string                 `json:"content"`
	Embeds          []embed                `json:"embeds"`
	Components      []component            `json:"components"`
	Flags           discordgo.MessageFlags `json:"flags"`
	AllowedMentions allowed                `json:"allowed_mentions"`
}

// allowed lets no mention ping but those that it lists. Discord forgets it at each edit, and reads null as its default.
type allowed struct {
	Parse [0]string `json:"parse"`
	Users []string  `json:"users,omitempty"`
	Roles []string  `json:"roles,omitempty"`
}

type embed struct {
	Description string `json:"description"`
	Color       int    `json:"color,omitempty"`
}

// component is a row, a button, a select or a text input.
type component struct {
	Type        discordgo.ComponentType `json:"type"`
	Components  []component             `json:"components,omitempty"`
	CustomID    string                  `json:"custom_id,omitempty"`
	Label       string                  `json:"label,omitempty"`
	Style       uint                    `json:"style,omitempty"`
	Placeholder string                  `json:"placeholder,omitempty"`
	Options     []menuOption            `json:"options,omitempty"`
	MinValues   *int                    `json:"min_values,omitempty"`
	MaxValues   int                     `json:"max_values,omitempty"`
	Value       string                  `json:"value,omitempty"`
	Required    *bool                   `json:"required,omitempty"`
	MaxLength   int                     `json:"max_length,omitempty"`
}

type menuOption struct {
	Label   string `json:"label"`
	Value   string `json:"value"`
	Default bool   `json:"default,omitempty"`
}

var (
	colors = map[adapters.Tone]int{
		adapters.ToneWaiting: 0x5865F2, adapters.ToneDanger: 0xED4245, adapters.ToneWarning: 0xF0B232, adapters.ToneSuccess: 0x23A55A,
	}
	buttonStyles = map[adapters.ButtonStyle]discordgo.ButtonStyle{
		adapters.StylePrimary: discordgo.SuccessButton, adapters.StyleDanger: discordgo.DangerButton,
	}
)

// render puts a card in embeds, for their colour and size, and anything else in the content.
func render(m adapters.Message) body {
	out := body{Embeds: []embed{}, Components: renderControls(m)}
	if m.Tone == "" {
		for _, mention := range m.Mentions {
			if mention.Group {
				out.Content, out.AllowedMentions.Roles = out.Content+"<@&"+mention.ID+"> ", append(out.AllowedMentions.Roles, mention.ID)
			} else {
				out.Content, out.AllowedMentions.Users = out.Content+"<@"+mention.ID+"> ", append(out.AllowedMentions.Users, mention.ID)
			}
		}
		out.Content, out.Flags = out.Content+strings.Join(paragraphs(m.Blocks, maxContent), "\n"), discordgo.MessageFlagsSuppressEmbeds
		return out
	}
	// Suppressing embeds would hide the card. Addresses inside an embed are never previewed.
	for _, description := range paragraphs(m.Blocks, maxDescription) {
		out.Embeds = append(out.Embeds, embed{Description: description, Color: colors[m.Tone]})
	}
	// A notification shows only the content.
	out.Content = escape(m.Summary)
	return out
}

// paragraphs joins blocks into as few texts of that size as hold them.
func paragraphs(blocks []adapters.Block, size int) []string {
	var texts []string
	for i, block := range blocks {
		next, gap := markup(block), "\n\n"
		if i > 0 && (tight(blocks[i-1]) || tight(block)) {
			gap = "\n"
		}
		if last := len(texts) - 1; last >= 0 && units.Len(texts[last]+gap+next) <= size {
			texts[last] += gap + next
		} else {
			texts = append(texts, next)
		}
	}
	return texts
}

// tight reports whether Discord leaves room around the block by itself.
func tight(block adapters.Block) bool {
	return block.Kind == adapters.BlockHeading || block.Kind == adapters.BlockCode
}

func row(controls ...component) component {
	return component{Type: discordgo.ActionsRowComponent, Components: controls}
}

func renderControls(m adapters.Message) []component {
	rows := []component{}
	if m.Menu != nil {
		menu := component{Type: discordgo.SelectMenuComponent, CustomID: m.Menu.ID, Placeholder: m.Menu.Placeholder}
		if m.Menu.Most > 0 {
			menu.MinValues, menu.MaxValues = new(0), m.Menu.Most
		}
		for _, o := range m.Menu.Options {
			menu.Options = append(menu.Options, menuOption{Label: o.Label, Value: o.ID, Default: slices.Contains(m.Menu.Picked, o.ID)})
		}
		rows = append(rows, row(menu))
	}
	var buttons []component
	for _, b := range m.Buttons {
		style := cmp.Or(buttonStyles[b.Style], discordgo.SecondaryButton)
		buttons = append(buttons, component{Type: discordgo.ButtonComponent, CustomID: b.ID, Label: b.Label, Style: uint(style)})
	}
	for group := range slices.Chunk(buttons, buttonsPerRow) {
		rows = append(rows, row(group...))
	}
	return rows
}

type modal struct {
	CustomID   string      `json:"custom_id"`
	Title      string      `json:"title"`
	Components []component `json:"components"`
}

// renderForm uses text inputs only, so that a host's library can still decode the submit.
func renderForm(form adapters.Form) modal {
	out := modal{CustomID: form.ID, Title: form.Title}
	for _, f := range form.Fields {
		style := discordgo.TextInputShort
		if f.Multiline || strings.Contains(f.Value, "\n") {
			style = discordgo.TextInputParagraph
		}
		out.Components = append(out.Components, row(component{
			Type: discordgo.TextInputComponent, CustomID: f.ID, Label: f.Label, Style: uint(style),
			Placeholder: placeholder(f), Value: f.Value, Required: &f.Required, MaxLength: f.MaxLength,
		}))
	}
	return out
}

// placeholder names a field's choices, since a text box cannot offer them.
func placeholder(f adapters.Field) string {
	unnamed := func(choice string) bool { return !strings.Contains(f.Hint, choice) }
	if choices := strings.Join(f.Choices, ", "); slices.ContainsFunc(f.Choices, unnamed) && units.Len(choices) <= maxPlaceholder {
		return choices
	}
	return f.Hint
}

type choices struct {
	Choices []choice `json:"choices"`
}

type choice struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

func renderChoices(suggestions []core.Option) choices {
	out := choices{Choices: []choice{}}
	for _, s := range suggestions {
		out.Choices = append(out.Choices, choice{Name: s.Label, Value: s.ID})
	}
	return out
}
