// Package turn holds what a turn works with. A turn is one try at a call to the engine: core
// loads the state, packages conversation and card work on it with nothing held, and core
// commits against what was read. They cannot commit, so a turn that loses a race can start again.
//
// From the longest-lived to the shortest: [Services], [Config], [Call], [Turn].
package turn

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/countersign-bot/countersign/core/internal/access"
	"github.com/countersign-bot/countersign/core/internal/apicall"
	"github.com/countersign-bot/countersign/core/internal/approval"
	"github.com/countersign-bot/countersign/core/internal/limit"
	"github.com/countersign-bot/countersign/core/internal/reply"
	"github.com/countersign-bot/countersign/core/internal/session"
	"github.com/countersign-bot/countersign/core/internal/trace"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/clock"
	"github.com/countersign-bot/countersign/internal/keyring"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/random"
	"github.com/countersign-bot/countersign/internal/state"
)

// Services are the engine's.
type Services struct {
	Store     Reader
	Keys      *keyring.Keyring
	Clock     clock.Clock
	Random    *random.Source
	Limiter   *limit.Limiter
	Platforms *access.Platforms
}

// Reader is as much of the store as work may use.
type Reader interface {
	Load(ctx context.Context, query state.Query) (state.Snapshot, error)
	Confirmations(ctx context.Context, filter state.Filter) ([]state.Confirmation, error)
	Worked(ctx context.Context, queue string) (bool, error)
}

// Call is one use of an engine's method, across the turns that it takes.
type Call struct {
	*Services
	*Config
	// Caller is as the roles know them: an agent is the person that it acts for.
	Caller access.Member
	// Vouched is whose groups the host gave: the caller or, for a plan that goes on after a call, that call's.
	Vouched access.Member
	// Account is as the host named the caller, which is what their messages are counted by.
	Account catalog.Ref
	// OwnSession is that of the conversation which the caller named.
	OwnSession state.SessionID
	// HostContext is the host's own values. Nil leaves the session's as they are.
	HostContext map[string]any
	// Timezone is the name of the caller's, if the host knows it.
	Timezone string
	Locale   string
	// Present, if set, takes the place of a tool's own.
	Present catalog.Presentation
	// Queued means that the reply is delivered through a platform, to ReplyPlace.
	Queued     bool
	ReplyPlace state.Place
	// QueuedIn is nil unless the call is a job's.
	QueuedIn *state.Epoch
	Trace    *trace.Recorder
	API      *apicall.Client
	Cards    approval.Opener
	// SeenUndoEnd is the latest end of an undo that the call has started again for.
	SeenUndoEnd time.Time
	// counted means that the message limit has been charged.
	counted bool
}

// CountMessage charges the caller once, however often the turn starts again.
func (c *Call) CountMessage(ctx context.Context) error {
	if c.counted {
		return nil
	}
	err := c.Limiter.Charge(ctx, limit.Messages(c.Catalog, c.Account))
	c.counted = err == nil
	return err
}

// Member is a party with the groups that the host gave, if it gave theirs.
func (c *Call) Member(party state.Party) access.Member {
	who := access.Member{Party: party}
	if party.Identity() == c.Vouched.Identity() && party.Workspace == c.Vouched.Workspace {
		who.Groups = c.Vouched.Groups
	}
	return who
}

// ReplyWhereAsked sends the reply of a caller who named no conversation to the one in which they asked.
func (c *Call) ReplyWhereAsked(asked state.Party) {
	if c.Caller.Channel == "" && asked.Identity() == c.Caller.Identity() {
		c.ReplyPlace = asked.Place()
	}
}

// Turn is one try at a call.
type Turn struct {
	*Call
	// Loaded is the state that it started from.
	Loaded   state.Snapshot
	loadedAt time.Time
	Access   *access.Checker
	// Session is nil unless one was loaded. A commit can hold only one.
	Session *session.Session
	// About names the tool that the turn has worked on, if any.
	About string
	// Remarks come before the reply's own words.
	Remarks []messages.Message
	// News is queued in the commit, for people who did not make the call.
	News []News
}

// News is words for someone who is not waiting for them.
type News struct {
	Place state.Place
	To    state.Party
	Reply reply.Reply
	// In is the language of the card that it is about.
	In *messages.Language
}

// Load starts a turn, in one round trip.
func (c *Call) Load(ctx context.Context, query state.Query) (*Turn, error) {
	loadedAt := c.Clock.Now()
	snapshot, err := c.Store.Load(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("loading state: %w", err)
	}
	c.API.Circuits.WithFailures = snapshot.Troubled
	t := &Turn{Call: c, Loaded: snapshot, loadedAt: loadedAt, Access: access.New(c.Catalog, c.Platforms, c.Trace)}
	if query.Session != "" {
		t.Session = session.Open(snapshot, c.Keys)
	}
	return t, nil
}

// Fresh is the turn without what it has changed. What it has looked up stays known.
func (t *Turn) Fresh() *Turn {
	return &Turn{Call: t.Call, Loaded: t.Loaded, loadedAt: t.loadedAt, Access: t.Access}
}

// Now is the store's clock, after whatever the turn has waited for. It errs late, by the time that the load took.
func (t *Turn) Now() time.Time {
	return t.Loaded.Now.Add(clock.Since(t.Clock, t.loadedAt)).Truncate(time.Microsecond)
}

// LocalNow is the turn's start in the caller's zone, or else the assistant's.
func (t *Turn) LocalNow() time.Time {
	if t.Timezone != "" && t.Timezone != "Local" {
		if zone, err := time.LoadLocation(t.Timezone); err == nil {
			return t.Loaded.Now.In(zone)
		}
	}
	return t.Loaded.Now.In(t.Catalog.Assistant.Timezone)
}

// AskedIn is the store's epoch when the caller spoke. An event may have waited in the queue through a restore.
func (t *Turn) AskedIn() state.Epoch { return *cmp.Or(t.QueuedIn, &t.Loaded.Epoch) }

// Remark adds a paragraph before the reply.
func (t *Turn) Remark(message messages.Message) { t.Remarks = append(t.Remarks, message) }
