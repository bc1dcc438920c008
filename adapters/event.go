package adapters

import (
	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
)

// EventKind is the sort of thing that a person did.
type EventKind string

// The kinds of event.
const (
	// EventMessage is a message. Text is plain, without the bot's mention.
	EventMessage EventKind = "message"
	// EventCommand is the slash command. Text is what follows it, as in "run refund_order".
	EventCommand EventKind = "command"
	// EventSuggest asks how to complete a command. Text is as for [EventCommand], so far.
	EventSuggest EventKind = "suggest"
	// EventPress is a press of the button Control, or a pick of Option or Options from the menu Control.
	EventPress EventKind = "press"
	// EventSubmit is the form Control, sent with Values. It needs no Place.
	EventSubmit EventKind = "submit"
	// EventHome is a look at the bot's own page, on a [HomePlatform].
	EventHome EventKind = "home"
)

// Event is one thing that a person did. Bots' messages and edits are not events.
// Its JSON form is stored in the queue.
type Event struct {
	// ID is required. It is the same for every delivery of one act and differs
	// between acts: for a message, its channel and its own id.
	ID    string    `json:"id"`
	Kind  EventKind `json:"kind"`
	From  Sender    `json:"from"`
	Place Place     `json:"place"`
	// Direct means that Place is the person's own conversation with the bot.
	Direct bool `json:"direct,omitempty"`

	Text string `json:"text,omitempty"`
	// Forwarded is the plain text of someone else's message that came with this one.
	Forwarded string `json:"forwarded,omitempty"`
	// References are the mentions and links in Text and Forwarded. A [Resolver] may fill them in,
	// and change their Text: the hub then rewrites the message. It must keep their order.
	References []core.Reference `json:"references,omitempty"`
	// Overheard marks a message in a thread that does not address the bot. It is
	// taken only from someone who has addressed the bot in that thread.
	Overheard bool `json:"overheard,omitempty"`
	// Unreadable marks a message for the bot whose text the platform withheld.
	Unreadable bool `json:"unreadable,omitempty"`

	// Control is the ID of a [Button], a [Menu] or a [Form].
	Control string `json:"control,omitempty"`
	// Option is the ID of the picked option.
	Option string `json:"option,omitempty"`
	// Options are the IDs of all that is now picked in a multiple choice, which may be none.
	Options []string `json:"options,omitempty"`
	// Values maps each [Field]'s ID to its value as text. Several choices go one a line.
	Values map[string]string `json:"values,omitempty"`

	// Message is the id of the person's message, or of the one that holds the pressed control, if it has one.
	Message string `json:"message,omitempty"`
	// Private means that this message was posted with [AudiencePrivate].
	Private bool `json:"private,omitempty"`
	// Home means that the control is on the bot's own page. Place.Channel is then empty.
	Home bool `json:"home,omitempty"`

	// Interaction is the platform's own note of how to answer this event, such as a
	// token and its age. It is stored sealed, never logged, and comes back in [Post] and [Ref].
	Interaction string `json:"interaction,omitempty"`
}

// Sender is the person behind an event. The fields are those of [core.Caller].
type Sender struct {
	User     string `json:"user"`
	Name     string `json:"name,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	Locale   string `json:"locale,omitempty"`
	// Groups is nil unless the event lists all of the person's groups.
	Groups   []string `json:"groups"`
	External bool     `json:"external,omitempty"`
}

// Place is a conversation. In a thread, Channel is the thread's parent. Replies go
// to the event's Place, so a platform that answers a mention in a new thread sets Thread.
type Place struct {
	Workspace string `json:"workspace,omitempty"`
	Channel   string `json:"channel,omitempty"`
	Thread    string `json:"thread,omitempty"`
}

// Ack is the first answer to an event. The zero value means "received": whatever
// else there is to say comes through [Platform.Post], [Platform.Update] or [Dismisser].
type Ack struct {
	// Duplicate means that an earlier delivery, perhaps to another replica, has the
	// event. Acknowledge it only if the platform would otherwise send it again.
	Duplicate bool
	// Form is to be opened. Only a command or a press gets one.
	Form *Form
	// FieldErrors keep a submitted form open, with a sentence beside each [Field] ID.
	// Only a platform with [Limits.FieldErrors] gets them.
	FieldErrors map[string]string
	// Suggestions answer an [EventSuggest]. Each ID is a value for the command's argument.
	Suggestions []core.Option
}

// Command is a word that may follow the slash command. Text that starts with no
// such word is taken as a message.
type Command struct {
	Name string
	// Description is at most 100 characters.
	Description string
	// Argument names what may follow, or is empty.
	Argument string
	// Required means that the argument must be given.
	Required bool
	// Suggests means that an [EventSuggest] can complete the argument.
	Suggests bool
}

// Commands lists the commands, for a platform that registers them. Their descriptions are in English.
func Commands() []Command { return commandsIn(nil) }

func commandsIn(language *messages.Language) []Command {
	return []Command{
		{Name: "help", Description: language.Say(messages.CommandHelp)},
		{Name: "ask", Description: language.Say(messages.CommandAsk), Argument: "text", Required: true},
		{Name: "run", Description: language.Say(messages.CommandRun), Argument: "tool", Suggests: true},
		{Name: "pending", Description: language.Say(messages.CommandPending)},
		{Name: "cancel", Description: language.Say(messages.CommandCancel)},
		{Name: "connect", Description: language.Say(messages.CommandConnect), Argument: "api", Suggests: true},
		{Name: "disconnect", Description: language.Say(messages.CommandDisconnect), Argument: "api", Suggests: true},
	}
}
