// Package state holds what Countersign stores, and the contract that a store meets.
//
// JSON tags in this package are a stored format: add fields, rename none.
package state

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/countersign-bot/countersign/internal/visible"
)

// SessionID is a digest of one person in one conversation.
type SessionID string

// Session is what the engine keeps between turns.
type Session struct {
	ID SessionID
	// Version is zero for a session that has never been stored.
	Version int64
	// Memory is the history, the references and the operation in progress,
	// encoded and sealed by the engine.
	Memory []byte
}

// Fact is a lookup's result.
type Fact struct {
	// Key is a digest of the lookup's tool, arguments and context.
	Key    string
	ReadAt time.Time
	// ExpiresAt is when the store may forget it.
	ExpiresAt time.Time
	// Data is the source, the arguments and the answer, encoded and sealed by the engine.
	Data []byte
}

// Party is a person, or an agent, and where they spoke.
type Party struct {
	Platform  string `json:"platform"`
	User      string `json:"user"`
	Name      string `json:"name,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	Channel   string `json:"channel,omitempty"`
	Thread    string `json:"thread,omitempty"`
	External  bool   `json:"external,omitempty"`
	// Direct means that Channel is their own conversation with the bot.
	Direct bool `json:"direct,omitempty"`
	// Agent names the agent that acts as this party.
	Agent string `json:"agent,omitempty"`
}

// Identity is the party as roles name it: PLATFORM:user:ID.
func (p Party) Identity() string { return p.Platform + ":user:" + p.User }

// DisplayName is how a sentence names the party, with nothing hidden in it.
func (p Party) DisplayName() string { return visible.Text(cmp.Or(p.Name, p.User)) }

// Place is the conversation in which the party spoke.
func (p Party) Place() Place {
	return Place{Platform: p.Platform, Workspace: p.Workspace, Channel: p.Channel, Thread: p.Thread}
}

// Storable reports whether a store can take a string.
func Storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// Receipt is the answer to a call with an id, kept so that a repeat does nothing.
type Receipt struct {
	Key string
	// Result is encoded and sealed by the engine.
	Result []byte
	// Replace overwrites an earlier receipt, which would otherwise be a conflict.
	Replace bool
	// Previous, if set, makes it a conflict unless that is the stored Result.
	Previous []byte
}

// Credential is one person's token for one API.
type Credential struct {
	Owner string
	API   string
	// Token is sealed by the engine.
	Token []byte
}
