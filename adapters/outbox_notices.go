package adapters

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/countersign-bot/countersign/core"
	"github.com/countersign-bot/countersign/internal/messages"
	"github.com/countersign-bot/countersign/internal/state"
)

// A burst is the notices for the same people in one channel, each within burstGap of the last, for up to longestBurst.
// The first few get a message each. The rest share one more, which is edited as they come, and so notifies once.
const (
	burstGap     = 10 * time.Second
	longestBurst = time.Minute
	ownMessages  = 2
	foldedLines  = 10
)

// burst is the note of one. Its notices share a lane, so only one replica has it at a time.
type burst struct {
	Began time.Time `json:"began"`
	Last  time.Time `json:"last"`
	// Own are the cards that have had a message to themselves.
	Own    []state.ConfirmationID `json:"own,omitempty"`
	Folded []state.ConfirmationID `json:"folded,omitempty"`
	// Shared is the key of the message for the folded ones, which is in Place and has Lines about those that are there too.
	Shared string             `json:"shared,omitempty"`
	Place  state.Place        `json:"place,omitzero"`
	Lines  []messages.Message `json:"lines,omitempty"`
	// Pinged are all whom it has notified.
	Pinged []state.Recipient `json:"pinged,omitempty"`
	// Latest is the key of the last notice, so that another attempt at it goes the same Way, To the same people.
	To     []state.Recipient `json:"to,omitempty"`
	Latest string            `json:"latest"`
	Way    noticeWay         `json:"way"`
}

type noticeWay string

const (
	asMessage noticeWay = "message"
	asCard    noticeWay = "card"
	asLine    noticeWay = "line"
)

func noticeLane(place state.Place, notice state.Notice) string {
	return digest("notice", place.Channel, place.User, notice.Audience, notice.Asks, notice.Urgent)
}

// queueNotices hands each of a card's notices to the lane of its recipients.
func (o *outbox) queueNotices(ctx context.Context, card state.Delivery) error {
	for _, notice := range card.Notices {
		delivery := state.Delivery{Place: card.Place, Card: card.Card, Copy: card.Copy, Notice: &notice}
		if err := o.enqueue(ctx, notice.Key, noticeLane(card.Place, notice), delivery); err != nil {
			return err
		}
	}
	return nil
}

func (o *outbox) enqueue(ctx context.Context, id, lane string, delivery state.Delivery) error {
	queue := state.DeliveryQueue(delivery.Place.Platform)
	_, err := o.store.Enqueue(ctx, state.Job{Queue: queue, ID: id, Lane: lane, Payload: o.keys.SealJSON(delivery, queue)})
	return err
}

// deliverNotice is safe to repeat. The requester hears of anyone whose vote it could not ask for.
func (o *outbox) deliverNotice(ctx context.Context, delivery state.Delivery) error {
	notice := *delivery.Notice
	card, err := o.readCard(ctx, delivery.Card)
	if err != nil || card == nil {
		return err
	}
	if notice.Asks && card.State != core.StatePending {
		// An earlier attempt may have posted a direct copy, which must not stay pending.
		var note postNote
		if err := o.notes.load(ctx, o.directKey(delivery), &note); err != nil || delivery.Place.User == "" || note == (postNote{}) {
			return err
		}
		return o.postDirectCard(ctx, delivery, card)
	}
	b := burst{Way: asMessage, To: notice.To, Began: o.clock.Now()}
	if !notice.Urgent {
		if b, err = o.joinBurst(ctx, delivery); err != nil {
			return err
		}
	}
	switch notice.To = b.To; b.Way {
	case asCard:
		err = o.postDirectCard(ctx, delivery, card)
	case asLine:
		err = o.showFolded(ctx, o.layout.in(card.Language), notice, b)
	default:
		_, err = o.postNotice(ctx, notice.Key, delivery.Place, notice, o.layout.in(card.Language).notice(notice, delivery.Card))
	}
	if ifRetryable(err) != nil || !notice.Asks || notice.Again {
		return err
	}
	unreached, why := o.absentFrom(ctx, delivery.Place, notice.To), messages.NotInChannel
	if permanent, refused := errors.AsType[*PermanentError](err); refused {
		unreached, why = notice.To, adviceOf(permanent)
	}
	if len(unreached) == 0 {
		return err
	}
	says := messages.Lines(messages.NotReached(messages.And(namesOf(unreached)...), visibleText(card.Summary)), messages.Sentences(why, messages.HowToFindIt))
	if failed := o.tellRequester(ctx, delivery.Card, digest("unreached", card.RequestedBy, unreached, b.Began), says); failed != nil {
		return failed
	}
	return err
}

// joinBurst decides which way a notice goes, and notes that before it does.
func (o *outbox) joinBurst(ctx context.Context, delivery state.Delivery) (b burst, err error) {
	notice, now := *delivery.Notice, o.clock.Now()
	key := o.notes.key("burst", noticeLane(delivery.Place, notice))
	if err := o.notes.load(ctx, key, &b); err != nil || b.Latest == notice.Key {
		return b, err
	}
	// A second notice about one card is a reminder or a further outcome, and must be heard.
	if now.Sub(b.Last) > burstGap || now.Sub(b.Began) > longestBurst || slices.Contains(slices.Concat(b.Own, b.Folded), delivery.Card) {
		b = burst{Began: now}
	}
	if notice.Asks {
		// Someone who has dealt with a card is not swamped by it.
		if b.Own, err = o.stillPending(ctx, b.Own); err != nil {
			return b, err
		}
	}
	newcomers := slices.DeleteFunc(slices.Clone(notice.To), func(to state.Recipient) bool { return slices.Contains(b.Pinged, to) })
	b.Last, b.Latest, b.To, b.Pinged = now, notice.Key, notice.To, append(b.Pinged, newcomers...)
	switch {
	case len(b.Own) < ownMessages:
		var posted postNote
		b.Own, b.Way = append(b.Own, delivery.Card), asMessage
		if err = o.notes.load(ctx, cardKey(delivery), &posted); notice.Asks && delivery.Place.User != "" && !posted.Done {
			b.Way = asCard
		}
	case len(newcomers) > 0:
		b.Folded, b.Way, b.To = append(b.Folded, delivery.Card), asMessage, newcomers
	default:
		if b.Shared == "" {
			b.Shared, b.Place = notice.Key, delivery.Place
		}
		// Those who read one thread may not be meant to read another.
		if b.Folded, b.Way = append(b.Folded, delivery.Card), asLine; delivery.Place == b.Place && len(b.Lines) < foldedLines {
			b.Lines = append(b.Lines, notice.Says)
		}
	}
	if err != nil {
		return b, err
	}
	return b, o.notes.save(ctx, key, b)
}

func (o *outbox) stillPending(ctx context.Context, ids []state.ConfirmationID) (pending []state.ConfirmationID, err error) {
	for _, id := range ids {
		if card, err := o.readCard(ctx, id); err != nil {
			return nil, err
		} else if card != nil && card.State == core.StatePending {
			pending = append(pending, id)
		}
	}
	return pending, nil
}

// directKey names the note of the tries at posting a direct copy. It is not the copy's own note, since
// a dead replica's "tried" can reach the store after "done", and nothing would look for the copy again.
func (o *outbox) directKey(delivery state.Delivery) string {
	return o.notes.key("direct", delivery.Card, delivery.Copy)
}

// postDirectCard makes the copy that the card's own deliveries then keep up to date.
func (o *outbox) postDirectCard(ctx context.Context, delivery state.Delivery, card *core.Confirmation) error {
	var note postNote
	if err := o.notes.load(ctx, o.directKey(delivery), &note); err != nil {
		return err
	}
	if err := o.postOnce(ctx, o.directKey(delivery), &note, postIn(delivery.Place, o.layout.card(card))); err != nil {
		return err
	}
	note.Shows = "" // An earlier attempt may have got as far as updating it.
	if err := o.notes.save(ctx, cardKey(delivery), &note); err != nil {
		return err
	}
	// The card may have changed while there was no copy to update.
	delivery.Notice = nil
	return o.enqueue(ctx, "", delivery.CardLane(), delivery)
}

func (o *outbox) showFolded(ctx context.Context, l layout, notice state.Notice, b burst) error {
	message := l.folded(notice, len(b.Folded), b.Lines)
	note, err := o.postNotice(ctx, b.Shared, b.Place, notice, message)
	if err != nil || b.Shared == notice.Key {
		return err
	}
	return o.updateIfPossible(ctx, Ref{Place: placeOf(b.Place), ID: note.ID}, message)
}

// postNotice writes to a requester directly where it cannot post beside their card.
func (o *outbox) postNotice(ctx context.Context, id string, place state.Place, notice state.Notice, message Message) (note postNote, err error) {
	key, post := o.notes.key("notice", id), postIn(place, message)
	if err := o.notes.load(ctx, key, &note); err != nil {
		return note, err
	}
	err = o.postOnce(ctx, key, &note, post)
	if isPermanent(err) && !notice.Asks && post.Audience != AudienceDirect && len(notice.To) == 1 && !notice.To[0].Group {
		post.Audience, post.User = AudienceDirect, notice.To[0].ID
		err = o.postOnce(ctx, key, &note, post)
	}
	return note, err
}

func postIn(place state.Place, message Message) Post {
	if place.User != "" {
		message.Mentions = nil
		return Post{Place: placeOf(place), Audience: AudienceDirect, User: place.User, Message: message}
	}
	return Post{Place: placeOf(place), Audience: AudienceEveryone, Message: message}
}

// absentFrom lists the users who are known not to see a channel.
func (o *outbox) absentFrom(ctx context.Context, place state.Place, recipients []state.Recipient) (absent []state.Recipient) {
	roster, knows := o.platform.(Roster)
	for _, to := range recipients {
		if !knows || to.Group || place.Channel == "" {
			continue
		}
		err := withTimeout(ctx, o.clock, func(ctx context.Context) error {
			sees, err := roster.Sees(ctx, placeOf(place), to.ID)
			if !sees && err == nil {
				absent = append(absent, to)
			}
			return err
		})
		if err != nil {
			o.log.Debug("could not tell who is in a channel", "channel", place.Channel, "error", err)
			break
		}
	}
	return absent
}
