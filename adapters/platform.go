package adapters

import (
	"context"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// Platform is one chat service. It translates and decides nothing, and is safe for
// concurrent use. It may also be a [Resolver], a [Dismisser], a [Typist],
// a [Roster], an [Uploader], a [HomePlatform] or a [Diagnoser].
//
// A call that fails is tried again with backoff, unless its error is a
// [*RateLimitError] or a [*PermanentError]. So a platform neither retries nor sleeps.
// Its errors are logged, and must hold no token.
type Platform interface {
	// Traits is called once, by [New].
	Traits() Traits
	// Markup returns the block as it would be sent, escaped. The hub measures it to
	// fit messages to the [Limits]. It does no I/O.
	Markup(block Block) string
	// Listen passes events to the inlet until ctx ends, reconnecting by itself.
	// An error before then stops intake for good: it should say what to do, because
	// [Hub.Ready] and the log show it. The other methods may be called before and after.
	Listen(ctx context.Context, inlet *Inlet) error
	// Post sends a new message and returns its id, which may be empty for [AudiencePrivate].
	Post(ctx context.Context, post Post) (id string, err error)
	// Update replaces all of a message, controls included. It returns [ErrMessageGone] if that was deleted.
	Update(ctx context.Context, ref Ref, message Message) error
	// Delete removes a message that was posted for everyone.
	Delete(ctx context.Context, ref Ref) error
}

// Traits describe a platform.
type Traits struct {
	// Name is as roles write it, such as "slack": lower-case letters and digits.
	Name string
	// Command is the slash command, such as "/countersign", or empty if there is none.
	Command string
	// Directory is nil if the platform has no groups.
	Directory core.Directory
	Limits    Limits
	// Hears says which messages in a channel reach the bot, so that its questions can say how to answer.
	Hears Hearing
	// ChosenNames means that people choose their own names, so a card shows each person's id too.
	ChosenNames bool
	// DoubleClick is how long after a click a second one may still be part of it. The hub lets
	// that time pass before a press brings up a button that decides anything.
	DoubleClick time.Duration
}

// Hearing says which messages that do not mention the bot still reach it, besides direct ones.
type Hearing string

// The ways of hearing. The zero value hears whatever is typed where the bot has asked.
const (
	// HearsThreads hears messages in a thread, as [Event.Overheard].
	HearsThreads Hearing = "threads"
	// HearsReplies hears only replies to the bot's messages.
	HearsReplies Hearing = "replies"
)

// Limits are a platform's sizes. Lengths are in UTF-16 units. Zero means the default, which is in brackets.
type Limits struct {
	// Message bounds the [Platform.Markup] of all of a message's blocks, plus two for each [2,000; at least 500].
	Message int
	// Card is the same for a message with a [Tone] [Message].
	Card int
	// Block bounds the markup of one block [no more than the whole].
	Block int
	// Blocks is the most in one message, not counting its controls [40; at least 8].
	Blocks int
	// Home is the most blocks on a [HomePlatform]'s page, counting two more for each message [100].
	Home int

	// Options is the most in a menu, a field's choices or a list of suggestions [25].
	Options int
	// Label bounds an option, a choice or a placeholder, unescaped [75].
	Label int
	// Button bounds a button's label, unescaped [30, which is also the least]. Longer ones are cut.
	Button int

	// FormFields is the most on one page of a form [5].
	FormFields int
	// FormTitle [24], FieldLabel [45], FieldHint [100] and FieldValue [3,000] are unescaped.
	FormTitle, FieldLabel, FieldHint, FieldValue int
	// FieldErrors means that a form can stay open with an error beside a field.
	FieldErrors bool
	// Mentions means that the platform pings a [Message]'s Mentions. Otherwise the hub names those people in words.
	Mentions bool
	// MultipleChoice means that the platform can show a [Menu] whose Most is set. Otherwise the hub
	// puts a box before each label, which a pick ticks or clears.
	MultipleChoice bool
	// DirectionMarks means that the platform lays text out from the left, whatever its script. The hub then puts
	// Unicode's isolates around each line of a right-to-left language, and around the Latin values in it.
	DirectionMarks bool
}

// Audience is who can see a [Post].
type Audience string

// The audiences of a post.
const (
	// AudienceEveryone is an ordinary message in the Place.
	AudienceEveryone Audience = "everyone"
	// AudiencePrivate is a message in the Place that only the User sees. Where that cannot
	// be done, as with no Interaction or an expired one, return a [*PermanentError]:
	// the hub then sends a direct message.
	AudiencePrivate Audience = "private"
	// AudienceDirect is a direct message to the User. Only the Place's Workspace applies.
	AudienceDirect Audience = "direct"
)

// Post is a message to send.
type Post struct {
	Place    Place
	Audience Audience
	// User is whom the message is for. It is empty for a card or a notice in a channel.
	User    string
	Message Message
	// Interaction is that of the event being answered, and is set only with [AudiencePrivate].
	// A queued answer can overtake the event's acknowledgement: return a short [*RateLimitError] then.
	Interaction string
	// Answers is the id of the person's message that this answers, if any. It is set
	// only with [AudienceEveryone], on the first part. That message may since have been deleted.
	Answers string
	// Part counts the messages of one answer from zero.
	Part int

	// Key is the same for each try at this message and differs between messages. It is
	// at most 25 ASCII letters and digits. Send it as a nonce or a tag.
	Key string
	// Tried is zero unless an earlier try, begun at that time, may have posted. If the
	// platform can find a message with this Key, return its id and post nothing.
	Tried time.Time
	// TriedButton is the id of the first button that the try at Tried had, if any. A card may
	// have been decided since, so a platform that cannot search by Key knows it by this.
	TriedButton string
}

// Ref names a message that the bot posted.
type Ref struct {
	Place Place
	// ID is what [Platform.Post] returned, or an [Event]'s Message.
	ID string
	// Interaction is set only for a private message, and is that of a press on it.
	// Otherwise edit by Place and ID, which works however old the message is.
	Interaction string
}

// Resolver is a [Platform] whose events lack something that only its API knows.
type Resolver interface {
	// Resolve fills in such things as the sender's name, whether they are external and
	// a thread's parent. It runs after the acknowledgement and before the engine is
	// called. An error holds the event back. An event with no Kind is dropped.
	Resolve(ctx context.Context, event Event) (Event, error)
}

// Dismisser is a [Platform] that shows a person a placeholder until their event is answered.
type Dismisser interface {
	// Dismiss removes the placeholder, if this interaction has one. It is called
	// when an answer is complete and none of it was posted through the interaction.
	Dismiss(ctx context.Context, interaction string) error
}

// Typist is a [Platform] with a typing indicator. On any other, slow work posts a
// message, which is deleted afterwards.
type Typist interface {
	// Typing shows the indicator for ten seconds or so.
	Typing(ctx context.Context, place Place) error
}

// Roster is a [Platform] that knows who is in a channel.
type Roster interface {
	// Sees reports whether a mention in the place would reach the user. After an error, it is taken to.
	Sees(ctx context.Context, place Place, user string) (bool, error)
}

// Uploader is a [Platform] that can send files. On any other, the bot offers none, and says so when it is asked for one.
type Uploader interface {
	// Upload sends a file with no words: a [Post] with those follows. After a [*PermanentError] the hub tries the next
	// audience, and after a [*RateLimitError] it tries again. After any other error the file may have arrived, so it does not.
	Upload(ctx context.Context, upload Upload) error
}

// Upload is a file to send. Its other fields are those of a [Post].
type Upload struct {
	Place       Place
	Audience    Audience
	User        string
	Interaction string
	File        core.File
}

// HomePlatform is a [Platform] that gives the bot a page of its own for each person.
type HomePlatform interface {
	// ShowHome replaces the person's page with these messages, one below another.
	ShowHome(ctx context.Context, workspace, user string, messages []Message) error
}
