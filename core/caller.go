package core

import (
	"context"
	"slices"
	"strings"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// AgentPlatform is the Platform of a program that calls tools. Its User is a
// name under `agents`. Such a caller can ask and withdraw, but never decide.
// Where no agent is configured, any name may read and none may write.
const AgentPlatform = "mcp"

// HookPlatform is the Platform of a hook as a requester.
const HookPlatform = "hook"

// Caller is who makes a call, and where. The host vouches for all of it.
type Caller struct {
	// Platform and User are required. Roles know the person as PLATFORM:user:USER.
	Platform string
	User     string
	// Name is for showing. It defaults to User.
	Name string

	// Workspace, Channel and Thread make the conversation; each person in it has
	// a session of their own. `allow.channels` knows it as PLATFORM:channel:CHANNEL.
	// Calls that name a confirmation need no conversation. Calls that name a form
	// or a menu may leave Channel empty, which means the conversation it was asked in.
	Workspace string
	Channel   string
	Thread    string
	// Direct means that the conversation is the person's own with the bot, where no approver would see a card.
	Direct bool

	// Timezone is the person's, as in "Europe/Berlin", for the times that they type. If it is empty or unknown, the assistant's is used.
	Timezone string
	// Locale is the person's, as in "de-DE". It chooses the bot's language, unless their messages or the configuration do.
	Locale string
	// Present, if set, is "raw", "explained" or "both", and takes the place of the tool's `response.present` in this call.
	Present string

	// Groups, if not nil, are all of the person's groups or roles on the platform
	// at this moment, so that the [Directory] need not be asked.
	Groups []string
	// External marks a person from outside the workspace.
	External bool

	// Context is what expressions see as `context`. Nil leaves the session's as it
	// is; a different one voids the session's facts and pending confirmations.
	Context map[string]any
	// Tokens are the person's own, by API, in place of stored ones. They serve only the requests that
	// this call makes for this person, and are never stored. An agent may give none.
	Tokens map[string]string
	// RequestID, if set, makes a repeat by this person within two days give the
	// first result and do nothing again. Another call with the same id is refused.
	RequestID string
	// ReplyTo is for package adapters. If set, the result is also queued for
	// delivery, in the transaction that changes the state, with this value beside it.
	ReplyTo string
}

// Person is someone who asked or decided.
type Person struct {
	Platform string `json:"platform"`
	User     string `json:"user"`
	Name     string `json:"name"`
}

// Directory answers questions about one platform's groups, such as Slack's user
// groups or Discord's roles. It is safe for concurrent use. An error grants nothing.
type Directory interface {
	// InGroup reports whether the person is in the group.
	InGroup(ctx context.Context, query Membership) (bool, error)
	// GroupMembers lists the group's users. known is false where the platform cannot say.
	GroupMembers(ctx context.Context, group string) (users []string, known bool, err error)
}

// Membership is a question for a [Directory].
type Membership struct {
	// Workspace is where the person spoke. It may be empty.
	Workspace string
	User      string
	Group     string
	// Fresh forbids a cached answer, because a decision depends on it.
	Fresh bool
}

// ProfileDirectory is a [Directory] that also knows people's addresses, for a rule's `people` and for `user.email`.
// Someone who has left, and a bot, are not found.
type ProfileDirectory interface {
	Directory
	Profile(ctx context.Context, user string) (profile Profile, found bool, err error)
	// ProfileByEmail takes an address in lower case.
	ProfileByEmail(ctx context.Context, address string) (profile Profile, found bool, err error)
}

// Profile is one user of a platform. Name and Email may be empty.
type Profile struct{ User, Name, Email string }

// hostDirectory is a Directory as package access asks it.
type hostDirectory struct{ Directory }

func (d hostDirectory) InGroup(ctx context.Context, query access.Membership) (bool, error) {
	return d.Directory.InGroup(ctx, Membership(query))
}

type hostProfiles struct {
	hostDirectory
	profiles ProfileDirectory
}

func (d hostProfiles) Profile(ctx context.Context, user string) (access.Profile, bool, error) {
	profile, found, err := d.profiles.Profile(ctx, user)
	return access.Profile(profile), found, err
}

func (d hostProfiles) ProfileByEmail(ctx context.Context, address string) (access.Profile, bool, error) {
	profile, found, err := d.profiles.ProfileByEmail(ctx, address)
	return access.Profile(profile), found, err
}

const maxIDBytes = 512

// identify checks the caller and works out who they are to the roles.
func (in *invocation) identify() (err error) {
	caller := in.caller
	if caller.Platform == "" || strings.Contains(caller.Platform, ":") || caller.User == "" {
		return refusal.New(refusal.InvalidInput, messages.CallerMissing)
	}
	for _, id := range []string{caller.Platform, caller.User, caller.Name, caller.Workspace, caller.Channel, caller.Thread, caller.RequestID, caller.Locale} {
		if len(id) > maxIDBytes || !state.Storable(id) {
			return refusal.New(refusal.InvalidInput, messages.CallerUnfit(maxIDBytes))
		}
	}
	if !slices.Contains([]catalog.Presentation{"", catalog.Raw, catalog.Explained, catalog.Both}, in.Present) {
		return refusal.New(refusal.InvalidInput, messages.PresentUnknown)
	}
	if caller.Platform == AgentPlatform {
		in.Caller.Party, err = access.AgentParty(in.Catalog, caller.User)
	} else {
		in.Caller = access.Member{Groups: caller.Groups, Party: state.Party{
			Platform: caller.Platform, User: caller.User, Name: caller.Name, External: caller.External,
			Workspace: caller.Workspace, Channel: caller.Channel, Thread: caller.Thread, Direct: caller.Direct,
		}}
	}
	in.Vouched = in.Caller
	in.Account, in.OwnSession, in.receipts = catalog.UserRef(caller.Platform, caller.User), sessionOf(caller), receiptKeys(caller)
	in.ReplyPlace, in.API.Caller = in.Caller.Place(), in.Caller.Party
	in.Trace.User, in.Trace.RequestID = in.Caller.Identity(), caller.RequestID
	return err
}

func sessionOf(caller Caller) state.SessionID {
	return state.SessionID(digest.Of(caller.Platform, caller.User, caller.Workspace, caller.Channel, caller.Thread))
}
