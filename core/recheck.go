package core

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/state"
)

const maxChangeChars = 300

// recheck runs at the deciding click. It sets t.write if the card still says what
// would be sent. Otherwise the card is replaced or ended or, if the check could not be made, left open.
func (t *turn) recheck(ctx context.Context, c *card, tool *catalog.Tool) (Result, error) {
	if err := t.actFor(ctx, c, tool); err != nil {
		if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == CodeForbidden {
			t.end(c, state.Cancelled, nil, nameOf(c.Requester)+" may no longer ask for this, so nothing was sent.")
			return Result{}, refuse(CodeForbidden, "%s", c.Status.Note).with(Result{Confirmation: t.view(c)})
		}
		return Result{}, err
	}
	if err := t.checkDoubts(ctx, c); err != nil {
		return Result{}, err
	}
	values, err := t.pinned(ctx, c, tool)
	var again draft
	if err == nil {
		again, err = t.draft(tool, values.At(c.Prepared, c.Operation.Seed))
	}
	if err != nil {
		return Result{}, t.endIfGone(c, err)
	}
	if changes := differences(c.draft, again); len(changes) > 0 {
		return t.supersede(ctx, c, tool, values, changes)
	}
	values = values.At(c.Prepared, c.Operation.Seed)
	call, err := t.clear(ctx, tool, values, c.Request)
	if err != nil {
		return Result{}, err
	}
	t.write = &approvedWrite{card: c, call: call, values: values}
	return Result{}, nil
}

// checkDoubts ends a second try once the first has turned out to be done.
func (t *turn) checkDoubts(ctx context.Context, c *card) error {
	for _, id := range c.Lineage.Doubts {
		earlier, err := t.otherCard(ctx, id)
		if err != nil {
			return fmt.Errorf("loading an earlier try: %w", err)
		}
		if earlier != nil && earlier.Status.Phase == state.Succeeded {
			t.end(c, state.Superseded, nil, "The earlier try turned out to be done, so nothing was sent.")
			return t.stale(c)
		}
	}
	return nil
}

// actFor turns to a card's requester, if they may still ask for it.
func (t *turn) actFor(ctx context.Context, c *card, tool *catalog.Tool) error {
	t.requester = member{Party: c.Requester}
	if c.Requester.Identity() == t.party.Identity() && c.Requester.Workspace == t.party.Workspace {
		t.requester.groups = t.caller.Groups
	}
	if err := t.admit(ctx, t.requester, true); err != nil {
		return err
	}
	if err := t.permit(ctx, t.requester, tool, true); err != nil {
		return err
	}
	switch {
	case t.session != nil:
		return nil
	case len(tool.Needs) == 0:
		t.session = &session{Session: state.Session{ID: c.Session}, borrowed: true}
		return nil
	}
	return t.borrowSession(ctx, c)
}

// pinned resolves a card's operation again, each picked record strictly by its id.
func (t *turn) pinned(ctx context.Context, c *card, tool *catalog.Tool) (flow.Values, error) {
	op := c.Operation.Clone()
	step, err := t.resolve(ctx, tool, &op, flow.World{Context: c.Context, Pinned: true})
	if err != nil {
		return flow.Values{}, err
	}
	switch step := step.(type) {
	case flow.Ready:
		return step.Values, nil
	case flow.Stop:
		return flow.Values{}, refuseStop(step)
	}
	return flow.Values{}, refuse(CodeStale, "Its values no longer fit the API's data.")
}

// endIfGone ends a card whose record is gone. After any other failure it stays open.
func (t *turn) endIfGone(c *card, err error) error {
	if unfit, ok := errors.AsType[*unfitValue](err); ok {
		err = refuse(CodeAPIError, "%v", unfit)
	}
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return err
	case refused.Code == CodeStale || refused.recordGone:
		t.end(c, state.Superseded, nil, refused.Message+" Nothing was sent.")
		return refuse(CodeStale, "%s", c.Status.Note).with(Result{Confirmation: t.view(c)})
	}
	refused.Message = "I could not check the facts again, so nothing was sent and the card stays open. " + refused.Message
	if t.requester.Identity() != t.party.Identity() {
		refused.beside.Connect = ""
	}
	return refused
}

// supersede replaces a card whose facts changed with one that has no votes.
func (t *turn) supersede(ctx context.Context, c *card, tool *catalog.Tool, values flow.Values, changes []string) (Result, error) {
	from := t.inherit(c, append([]string{"The facts changed while this waited, so nothing was sent and it needs approving again."}, changes...))
	next, err := t.renew(ctx, c, tool, values, from)
	if refused, ok := errors.AsType[*refusal](err); ok && !refused.passing() {
		t.end(c, state.Superseded, nil, "The facts changed, so nothing was sent. "+refused.Message)
		return Result{}, t.stale(c)
	} else if err != nil {
		return Result{}, t.endIfGone(c, err)
	}
	t.end(c, state.Superseded, nil, "The facts changed, so nothing was sent. A new card says what changed.")
	return t.resultOf(next), nil
}

// renew makes a card's successor from the same operation.
func (t *turn) renew(ctx context.Context, c *card, tool *catalog.Tool, values flow.Values, from lineage) (*card, error) {
	op, now := c.Operation.Clone(), t.now
	if from.inDoubt() {
		// The same key and bytes let the API tell that this is a repeat.
		now = c.Prepared
	} else {
		op.Seed = rand.Text()
	}
	next, err := t.newCard(ctx, tool, op, values.At(now, op.Seed), from, c)
	if err == nil {
		c.Status.Successor = next.ID
	}
	return next, err
}

const inDoubtNotice = "An earlier try at this may have gone through. Approving sends it again."

func (t *turn) inherit(c *card, notices []string) lineage {
	doubts := slices.Clone(c.Lineage.Doubts)
	if c.Status.WasUnknown {
		doubts = append(doubts, c.ID)
	}
	if len(doubts) > 0 {
		notices = append(notices, inDoubtNotice)
	}
	return lineage{
		Predecessor: c.ID, Editors: slices.Clone(c.Lineage.Editors), Doubts: doubts, Notices: notices,
		Unaccepted: c.Lineage.Unaccepted && !t.voted(c, c.Requester),
	}
}

// differences says what changed between two drafts, without any secret. It is empty if they are the same.
func differences(before, after draft) []string {
	var changes []string
	compare := func(what, was, is string) {
		if was != is {
			changes = append(changes, changeOf(what, was, is))
		}
	}
	compare("Summary", before.Summary, after.Summary)
	for i, detail := range after.Details[:min(len(before.Details), len(after.Details))] {
		compare(detail.Name, before.Details[i].Value, detail.Value)
	}
	said, was, is := len(changes), before.shown(), after.shown()
	compare("Address", was.URL, is.URL)
	headers := maps.Clone(requestView(was).Headers)
	maps.Copy(headers, is.Headers)
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		compare(name, was.Headers[name], is.Headers[name])
	}
	compare("Body", was.Body, is.Body)
	if len(changes) == said && !sameRequest(before.Request, after.Request) {
		changes = append(changes, "A masked value in the request changed.")
	}
	if before.VotesOn != after.VotesOn || !reflect.DeepEqual(before.Rules, after.Rules) {
		changes = append(changes, "The approval rules that apply changed.")
	}
	return changes
}

func changeOf(what, was, is string) string {
	if len(was) > maxChangeChars || len(is) > maxChangeChars || oneLine(was) == oneLine(is) {
		return what + " changed."
	}
	quoted := func(value string) string {
		if value == "" {
			return "nothing"
		}
		return "“" + oneLine(value) + "”"
	}
	return fmt.Sprintf("%s was %s and is now %s.", what, quoted(was), quoted(is))
}
