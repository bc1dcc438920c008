package flow

import (
	"time"

	"github.com/countersign-bot/countersign/core/internal/refusal"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/schema"
)

// Step is one of Ask, LookUp, Offer, Stop and Ready.
type Step interface{ step() }

// Ask wants values from the person.
type Ask struct {
	Fields []string
	// Problems say why values that were given will not do.
	Problems []schema.Problem
}

// LookUp wants a fact.
type LookUp struct {
	Key     string
	Need    *catalog.Need
	Values  Values
	Request request.Prepared
}

// Offer wants a pick.
type Offer struct {
	Need *catalog.Need
	Key  string
	// Options is empty only when a search found nothing.
	Options []Option
	// Partial means that the list was cut short.
	Partial bool
	// Lost says why an earlier pick must be made again.
	Lost messages.Message
	// For names the step or the undo that the pick is for, if it is not the operation's own.
	For messages.Message
}

// Option is a record that may be picked.
type Option struct {
	Pick
	// Facts are what a side question may know of it.
	Facts map[string]string `json:"facts,omitempty"`
	// Sets are the person's values that picking it replaces, so that it matches. Null removes one.
	Sets jsonvalue.Object `json:"sets,omitempty"`
}

// Reason is why an operation cannot go on.
type Reason int

// The reasons to stop.
const (
	// NoOption is a lookup that found nothing, or nothing that matches.
	NoOption Reason = iota
	// Gone is a pinned record that is no longer listed.
	Gone
	// Unread is a pinned record that is not in a list which was cut short, so it may well exist.
	Unread
	// Broken is an API's data that does not fit the configuration.
	Broken
	// Unfitting is a given pick that will not do.
	Unfitting
)

// Stop ends the attempt. The person may still change a value and go on.
type Stop struct {
	Reason  Reason
	Message messages.Message
	// Fields are the person's values that decided what an empty lookup found.
	Fields []string
	// Instead offers the records that they may have meant, where none matches. It may be nil.
	Instead *Offer
}

// Refusal is how the person hears of it.
func (s Stop) Refusal() *refusal.Error {
	codes := map[Reason]refusal.Code{NoOption: refusal.NotFound, Gone: refusal.Stale, Unread: refusal.APIError, Broken: refusal.APIError, Unfitting: refusal.InvalidInput}
	return &refusal.Error{Code: codes[s.Reason], Message: s.Message, RecordGone: s.Reason == Gone}
}

// Ready has every value, checked: the read may be sent, or the write proposed.
type Ready struct {
	Values Values
	// Memorable are the picks that later operations may reuse, and for how long.
	Memorable map[Pick]time.Duration
}

func (Ask) step()    {}
func (LookUp) step() {}
func (Offer) step()  {}
func (Stop) step()   {}
func (Ready) step()  {}
