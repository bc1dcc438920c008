package adapters

import (
	"time"

	"github.com/countersign-bot/countersign/adapters/internal/control"
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// Message is what the bot shows. It already fits the platform's [Limits] and has at
// least one block. No string in it is markup: none may ping, unfurl or mask a link.
type Message struct {
	// Summary is one short line for a notification.
	Summary string
	// Tone is empty unless the message is a card.
	Tone   Tone
	Blocks []Block
	// Menu comes before Buttons. It may be nil.
	Menu *Menu
	// Buttons are at most ten.
	Buttons []Button
	// Mentions come before the first block, and are all that the message may ping. They are at most 25,
	// and only a platform with [Limits.Mentions] gets any.
	Mentions []Mention `json:",omitempty"`
}

// Mention is a user, or a group of the [core.Directory], whom a message is meant to notify.
type Mention struct {
	ID    string
	Group bool
}

// Tone is how a card stands, for a colour or an icon. Its words say so too.
type Tone string

// The tones of a card. Show an unknown one as [ToneNeutral].
const (
	// ToneWaiting is pending or being sent.
	ToneWaiting Tone = "waiting"
	// ToneDanger is pending and destructive, failed, or with an alarm.
	ToneDanger Tone = "danger"
	// ToneWarning is an unknown outcome.
	ToneWarning Tone = "warning"
	ToneSuccess Tone = "success"
	// ToneNeutral is rejected, withdrawn, expired, replaced or undone.
	ToneNeutral Tone = "neutral"
)

// BlockKind says how to show a [Block]. Show an unknown kind as a paragraph.
type BlockKind string

// The kinds of block.
const (
	BlockParagraph BlockKind = "paragraph"
	// BlockHeading is one line of at most 150 units before escaping.
	BlockHeading BlockKind = "heading"
	BlockQuote   BlockKind = "quote"
	// BlockCode is fixed-width text in one unstyled span. It may itself hold a code fence.
	BlockCode BlockKind = "code"
	// BlockNote is small print.
	BlockNote BlockKind = "note"
)

// Block is one paragraph. It is never blank, and may hold line breaks.
type Block struct {
	Kind  BlockKind
	Spans []Span
}

// Text returns the block's words with no styles.
func (b Block) Text() string {
	var text []byte
	for _, span := range b.Spans {
		text = append(text, span.Text...)
	}
	return string(text)
}

// Span is a run of literal text in one style. A platform may ignore any style.
type Span struct {
	Text                       string
	Bold, Italic, Strike, Code bool
	// Link means that Text is an address of the bot's own, which should open when pressed.
	Link bool `json:",omitempty"`
	// Time, if set, is the moment that Text names, for showing in the reader's own zone.
	Time time.Time
}

// ControlPrefix starts the ID of every [Button], [Menu] and [Form], so that a host can
// tell them from its own. The rest is opaque. An ID is at most 100 ASCII characters,
// and unique within its message.
const ControlPrefix = control.Prefix

// Button sends an [EventPress].
type Button struct {
	ID string
	// Label fits [Limits.Button].
	Label string
	Style ButtonStyle
}

// ButtonStyle is a button's look. The zero value is the plain one.
type ButtonStyle string

// The looks that stand out.
const (
	StylePrimary ButtonStyle = "primary"
	StyleDanger  ButtonStyle = "danger"
)

// Menu is a list to pick from. A pick sends an [EventPress].
type Menu struct {
	ID          string
	Placeholder string
	// Options are at least one. Each has a label, and an ID of at most 64 ASCII characters.
	Options []core.Option
	// Most, if set, makes it a multiple choice of none to Most options, which is no more than there are.
	// Only a platform with [Limits.MultipleChoice] gets one. Each change sends all that is picked, as [Event.Options].
	Most int `json:",omitempty"`
	// Picked are the IDs of the options that a multiple choice starts with.
	Picked []string `json:",omitempty"`
}

// Form is one page of fields, shown to one person. It already fits the platform's
// [Limits] and has at least one field. Sending it makes an [EventSubmit].
type Form struct {
	ID    string
	Title string
	// Submit labels the button that sends it, in at most 24 characters.
	Submit string
	Fields []Field

	language *messages.Language
}

// Say gives one of the bot's sentences that takes no values in the form's language, for what a platform adds to
// a form. Its key is as `bot messages` prints it, such as "button.cancel". It is not cut to any limit.
func (f Form) Say(key string) string { return f.language.Say(messages.Message{Key: key}) }

// Field is one input of a [Form]. Any field can be shown as a text box.
type Field struct {
	// ID is at most 64 ASCII characters, and unique within the form.
	ID    string
	Label string
	// Hint says what the field takes. It may be empty.
	Hint     string
	Kind     core.FieldKind
	Required bool
	// Sensitive asks for a box that hides what is typed, where the platform has one.
	Sensitive bool
	// Multiline asks for a tall box.
	Multiline bool
	// Choices, if any, are all the values that the field takes, and fit a [Menu].
	// A [core.FieldList] takes several. Value then holds only choices, one a line.
	Choices []string
	// MaxLength is positive, and at least the length of Value.
	MaxLength int
	// Value is what the field starts with. It is as a person typed it, so it may not be a valid number or date.
	Value string
}
