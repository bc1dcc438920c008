// Package adaptertest holds the conversations that every chat platform must get right.
// Each has its own engine, memory store and API, so they need no database and can run in parallel.
package adaptertest

import "github.com/countersign-bot/countersign/adapters"

// Driver acts as people at a platform's stand-in. An action returns once the bot has
// acknowledged it, with an error if it could not be done or was not acknowledged.
// The suite calls a driver from one goroutine, and polls for what follows.
type Driver interface {
	// Stage is called once, before anything else.
	Stage() Stage

	// Say mentions the bot in a channel. With no channel, it sends a direct message.
	Say(user, channel, text string) error
	// Reply goes on, with no new mention, in the conversation that holds one of the bot's messages.
	Reply(user string, to Seen, text string) error
	// Command runs the slash command. Text starts with one of [adapters.Commands].
	Command(user, channel, text string) error
	// Press presses a button by its label.
	Press(user string, on Seen, label string) error
	// Pick picks from a message's menu by the option's label. In a multiple choice, it adds
	// the option to those that the message shows as picked, or takes it out.
	Pick(user string, on Seen, label string) error
	// Submit sends the person's open form. Values are text, by label; other fields keep what they show.
	Submit(user string, values map[string]string) error
	// Redeliver sends the last message of Say or Reply again, as the platform's retries
	// would. It need not wait for an acknowledgement.
	Redeliver() error

	// Messages returns all of the bot's messages as they now stand, oldest first,
	// without deleted ones and placeholders.
	Messages() []Seen
	// Form returns the form that the person has open, if any.
	Form(user string) (SeenForm, bool)
}

// LocaleDriver is a [Driver] whose platform knows each person's locale. For any other, the suite sets `assistant.language`.
type LocaleDriver interface {
	// SetLocale is called before the person does anything.
	SetLocale(user, locale string)
}

// Stage is a platform and the people and channels at its stand-in.
type Stage struct {
	// Platform is not yet listening.
	Platform adapters.Platform
	// Users are the ids of four members of the workspace, who are in both channels.
	Users [4]string
	// Channel and Approvals are the ids of two channels that the bot is in.
	Channel, Approvals string
}

// Seen is one of the bot's messages, as people see it.
type Seen struct {
	// ID is the driver's own. It is unique, and stays the same when the message is edited.
	ID string
	// Channel is a thread's parent, for a message in a thread.
	Channel string
	// OnlyFor is the one user who can see a private or direct message. It is empty if all can.
	OnlyFor string
	// Text is all of the message's words as they read on screen, with escapes undone.
	Text string
	// Buttons and Options are labels.
	Buttons, Options []string
	// Live lists whatever in the message would ping, unfurl or be a masked link.
	Live []string
	// FileName and File are those of an [adapters.Uploader]'s file.
	FileName, File string
}

// SeenForm is an open form.
type SeenForm struct {
	Title  string
	Fields []SeenField
}

// SeenField is one input of an open form.
type SeenField struct {
	Label, Value string
	// Error is the sentence beside it, if any.
	Error string
}
