// Package control writes and reads the ids of buttons, menus and forms. They
// stay in old messages for good, so a verb is never renamed.
package control

import (
	"regexp"
	"strconv"
)

// Prefix starts every id.
const Prefix = "cs:"

// Verb is what a control does.
type Verb string

// Verbs whose target is a confirmation.
const (
	Approve  Verb = "approve"
	Sure     Verb = "sure"
	Reject   Verb = "reject"
	Reason   Verb = "reason"
	Edit     Verb = "edit"
	Withdraw Verb = "withdraw"
	Reveal   Verb = "reveal"
	Full     Verb = "full"
	Happened Verb = "happened"
	DidNot   Verb = "didnot"
	Retry    Verb = "retry"
	Override Verb = "override"
	Show     Verb = "show"
	Undo     Verb = "undo"
	// Stop is Withdraw on a plan that is under way.
	Stop Verb = "stop"
	// Undone and NotUndone are Happened and DidNot for a write's undo.
	Undone    Verb = "undone"
	NotUndone Verb = "notundone"
)

// Verbs of the list of pending confirmations.
const (
	OpenListed Verb = "open"
	MoreListed Verb = "more"
)

// Verbs whose target is a menu or a question.
const (
	Pick   Verb = "pick"
	Turn   Verb = "turn"
	Search Verb = "search"
	Back   Verb = "back"
	Cancel Verb = "cancel"
	Answer Verb = "answer"
	// Tick changes what is ticked on one page of a menu that takes several.
	Tick       Verb = "tick"
	PickTicked Verb = "ticked"
	PickAll    Verb = "all"
)

// Verbs whose target is a list of records.
const (
	NextPage Verb = "page"
	Export   Verb = "csv"
)

// Offer is a button under a hook's event. Its target is the offer's id.
const Offer Verb = "offer"

// Verbs whose target is a form's draft.
const (
	Reopen Verb = "reopen"
	Submit Verb = "submit"
)

// ID is a control. It grants nothing: whoever presses it is checked then.
type ID struct {
	Verb Verb
	// Target is 1 to 64 printable ASCII characters, none a colon or a space.
	Target string
	// Page counts from zero. With a verb that settles, it is the number of a plan's step, from one.
	Page int
	// Snapshot marks a copy of a card that the engine does not keep up to date.
	Snapshot bool
}

func (id ID) String() string {
	text := Prefix + string(id.Verb) + ":" + id.Target
	if id.Page > 0 {
		text += ":" + strconv.Itoa(id.Page)
	}
	if id.Snapshot {
		text += ":s"
	}
	return text
}

var form = regexp.MustCompile(`^` + Prefix + `([a-z]{1,16}):([!-9;-~]{1,64})(?::([1-9][0-9]{0,5}))?(:s)?$`)

// Parse is the inverse of [ID.String]. The verb may be one that a later release added.
func Parse(text string) (ID, bool) {
	match := form.FindStringSubmatch(text)
	if match == nil {
		return ID{}, false
	}
	page, _ := strconv.Atoi(match[3]) // Absent is zero.
	return ID{Verb: Verb(match[1]), Target: match[2], Page: page, Snapshot: match[4] != ""}, true
}
