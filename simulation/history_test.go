package simulation

import (
	"fmt"
	"strings"
	"time"

	"github.com/countersign-bot/countersign/core"
)

// history is all that the checker knows: what people did and saw, what the API got, and what was committed.
type history []entry

type entry struct {
	at   time.Time
	fact fact
}

// fact is one of the types below.
type fact interface{ judge(c *checker) }

type (
	// acted is something that a person did. A message has no button.
	acted struct{ event, user, card, button string }
	// acknowledged is the bot saying that it has an event, and will answer it.
	acknowledged struct{ event string }
	answered     struct{ event string }
	// shown is a message that was posted or changed.
	shown struct{ message, thread, card, text string }
	// asked is a new message that asks for votes on a card.
	asked struct{ card, text string }
	// stored is a card's state in a commit. The task is one attempt at one job, which may be an event's.
	stored struct {
		task, event, card, state, requester string
		overdue, escalated                  bool
	}
	// written is a write that reached the API.
	written struct {
		task, path, ticket, key, body string
		amount                        int
		applied                       bool
	}
	// restored is the database returning to what it held a while back.
	restored struct{ back time.Duration }
	crashed  struct{ replica string }
	// wentDown is a crash of the database, which keeps all that was committed.
	wentDown struct{ lasts time.Duration }
	jumped   struct{ by time.Duration }
	// finished comes once the faults have stopped for long enough that everything is over.
	finished struct{}
)

// These are the further facts of a story of jobs.
type (
	ordered struct {
		ticket, tool string
		teams        []string
		period       time.Duration
	}
	// proposed is a card as someone read it. Only the first reading counts.
	proposed struct {
		card, ticket, notices string
		lines                 []line
	}
	line struct{ write, undo string }
	// decided is a host's call for someone. The last three fields are for settling.
	decided struct {
		card, user     string
		action         core.Action
		step           int
		undo, happened bool
	}
	// heeded is the bot's answer that it has done so.
	heeded struct{ decided }
	// progressed is [stored], with the phase of each write and then of each undo.
	progressed struct {
		stored
		replica string
		steps   []string
	}
	// left is a write on the wire. It may then be received, and its sender's wait returns, in either order.
	left struct {
		number        int
		replica, text string
	}
	received struct {
		number, status int
		applied        bool
	}
	returned struct {
		number int
		heard  bool
	}
	// rested comes once every timer is long past, and woundUp once people have settled all that they could.
	rested  struct{}
	woundUp struct{}
)

func (h *history) add(f fact) { *h = append(*h, entry{time.Now(), f}) }

func (h history) String() string {
	var text strings.Builder
	for _, e := range h {
		fmt.Fprintf(&text, "%s %T %s\n", e.at.Format("04:05.000000000"), e.fact, strings.ReplaceAll(fmt.Sprintf("%+v", e.fact), "\n", " | "))
	}
	return strings.ReplaceAll(text.String(), "simulation.", "")
}
