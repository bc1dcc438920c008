package main

import (
	"slices"

	"github.com/countersign-bot/countersign/core"
)

const (
	tourTool     = "refund_order"
	tourPlanTool = "collect_returns"
	tourStart    = "A customer wants some money back. Type: refund an order"
	tourLarge    = "A refund above 500 EUR needs two people from finance. Type: refund an order"
	tourPlan     = "A job of several requests is a plan, and takes one approval. Type: collect returns"
	tourEnd      = `That is the tour: every request was on a card first, and was sent once.
More to try: "collect returns" with the milk jug, which fails and is undone, "cancel an order", or /edit on a card.
For your own API, /quit and run: bot init`
)

// finance is the role of that name in configs/shop.yaml.
var finance = []string{"fay", "finn"}

// tour guides a newcomer through a small refund, a large one and a plan, from wherever they have strayed to.
type tour struct{ smallDone, largeDone, over bool }

func (t *tour) hint(caller core.Caller, result core.Result) string {
	card := result.Confirmation
	switch {
	case t.over:
		return ""
	case len(result.Missing) > 0:
		return t.question(result.Missing[0].Name)
	case result.Selection != nil && result.Selection.Many > 0:
		return "This menu takes several. Type: 1, 2"
	case result.Selection != nil && t.smallDone:
		return "Only the espresso machine cost that much. Type: 1"
	case result.Selection != nil:
		return "The bot looks these up, so nobody has to guess an id. Type: 1"
	case card != nil && card.State == core.StatePending:
		return approvalHint(caller, card)
	case card != nil && card.State == core.StateSucceeded:
		return t.after(card)
	case result.Status == core.StatusFailed && card == nil:
		return ""
	}
	return t.next()
}

func (t *tour) after(done *core.Confirmation) string {
	switch {
	case done.Tool == tourPlanTool && t.largeDone:
		t.over = true
		return tourEnd
	case done.Tool != tourTool:
		return t.next()
	}
	t.smallDone, t.largeDone = true, t.largeDone || len(done.ApprovedBy) > 1
	return "The shop got exactly that request, once.\n" + t.next()
}

func (t *tour) next() string {
	switch {
	case t.largeDone:
		return tourPlan
	case t.smallDone:
		return tourLarge
	}
	return tourStart
}

func (t *tour) question(field string) string {
	switch {
	case field == "email":
		return "Any address will do. Type: ada@example.com"
	case field == "amount" && t.smallDone:
		return "Type: 600"
	case field == "amount":
		return "Start small. Type: 20"
	case field == "order_id":
		return "Type: 1001"
	}
	return ""
}

func approvalHint(caller core.Caller, card *core.Confirmation) string {
	asker := card.RequestedBy.User
	if slices.Equal(card.Waiting, []string{card.RequestedBy.Name}) {
		if caller.User != asker {
			return "Only the person who asked can approve this one. Type: /as " + asker
		}
		if len(card.Steps) > 0 {
			return "The card shows every request. The shop's first answer will fill the blanks in ‹ ›. Type: /approve"
		}
		return "Nothing is sent yet. The card shows the exact request. Type: /approve"
	}
	if slices.Contains(finance, asker) {
		return "Nobody approves their own large refund, so finance is one short. Type /withdraw, then: /as you"
	}
	missing := slices.DeleteFunc(slices.Clone(finance), func(name string) bool { return slices.Contains(card.ApprovedBy, name) })
	switch {
	case len(missing) == 0:
		return ""
	case slices.Contains(missing, caller.User):
		return caller.User + " is in finance. Type: /approve"
	case len(card.ApprovedBy) > 0:
		return "One vote is not enough, so nothing is sent yet. Type: /as " + missing[0]
	}
	return "You cannot approve this one. fay and finn are in finance. Type: /as " + missing[0]
}
