package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/countersign-bot/countersign/core/internal/flow"
	"github.com/countersign-bot/countersign/core/internal/request"
	"github.com/countersign-bot/countersign/core/model"
	"github.com/countersign-bot/countersign/internal/catalog"
	"github.com/countersign-bot/countersign/internal/digest"
	"github.com/countersign-bot/countersign/internal/expr"
	"github.com/countersign-bot/countersign/internal/jsonvalue"
	"github.com/countersign-bot/countersign/internal/state"
	"github.com/countersign-bot/countersign/internal/visible"
)

const maxAuditedWords = 2000

// propose makes the card for a task that has all its values.
func (t *turn) propose(ctx context.Context, k *task, tool *catalog.Tool, values flow.Values) (Result, error) {
	if t.party.Agent != "" {
		if same, err := t.samePending(ctx, k, tool); err != nil {
			return Result{}, err
		} else if same != nil {
			return t.resultOf(same), nil
		}
	}
	if err := t.checkOpenCards(); err != nil {
		return Result{}, err
	}
	c, err := t.newCard(ctx, tool, k.Operation, values, k.Lineage, nil)
	if err != nil {
		return Result{}, err
	}
	if err := t.nameSuccessor(ctx, k.Lineage.Predecessor, c); err != nil {
		return Result{}, err
	}
	t.session.HasCards, t.session.LastRead, t.session.written = true, nil, true
	t.remember(model.Assistant, "I showed the approval card for: "+tool.Title+".")
	return t.resultOf(c), nil
}

// nameSuccessor completes a card that was closed for a correction before its successor could be made.
func (t *turn) nameSuccessor(ctx context.Context, id state.ConfirmationID, next *card) error {
	earlier, err := t.otherCard(ctx, id)
	if earlier != nil {
		earlier.Status.Successor = next.ID
		t.record(earlier, eventReplaced, &t.party, auditDetail{Successor: next.ID})
	}
	return err
}

// samePending finds the card that an agent's repeated call already has.
func (t *turn) samePending(ctx context.Context, k *task, tool *catalog.Tool) (*card, error) {
	cards, err := t.pendingCards(ctx)
	for _, c := range cards {
		samePicks := slices.EqualFunc(c.Operation.Picks, k.Picks, func(a, b flow.Pick) bool { return a.Key == b.Key && a.ID == b.ID })
		if c.Fingerprint == tool.Fingerprint && samePicks && sameObject(c.Operation.Args, k.Args) {
			return c, nil
		}
	}
	return nil, err
}

// newCard adds a pending confirmation to the turn, unless nobody could approve it.
// A card that replaces another stays in that one's conversation.
func (t *turn) newCard(ctx context.Context, tool *catalog.Tool, op flow.Operation, values flow.Values, from lineage, replaced *card) (*card, error) {
	prepared, err := t.draft(tool, values)
	if err != nil {
		return nil, err
	}
	id := uuid.Must(uuid.NewV7())
	c := &card{
		Confirmation: state.Confirmation{
			ID: state.ConfirmationID(digest.Encoding.EncodeToString(id[:])), Session: t.session.ID, Tool: tool.Name,
			Requester: t.requester.Party, CreatedAt: t.now, ExpiresAt: t.now.Add(tool.Approval.TTL),
		},
		terms: terms{
			Context: values.Real.Context, Operation: op, Facts: digests(values.Real.Needs),
			Fingerprint: tool.Fingerprint, Configured: t.configured, Prepared: values.Real.Now, draft: prepared,
			Title: tool.Title, Destructive: tool.Effect == catalog.Destructive, Lineage: from,
			Editable: len(tool.Asked.Fields()) > 0 && t.requester.Platform != AgentPlatform,
			Masked:   prepared.Shown != nil || len(sensitiveTexts(tool, values.Real.Args)) > 0,
		},
	}
	c.Operation.Words = visible.Cut(hideAll(op.Words, sensitiveTexts(tool, values.Real.Args)), maxAuditedWords)
	places, err := t.places(ctx, c, replaced)
	if err != nil {
		return nil, err
	}
	if err := t.checkReach(ctx, c); err != nil {
		return nil, err
	}
	c.Status = state.Status{Phase: state.Pending, Due: c.ExpiresAt, Places: places}
	t.sealTerms(c)
	t.record(c, eventRequested, &c.Requester, auditDetail{
		Channel: string(t.channelOf(t.requester)), Words: c.Operation.Words, Summary: c.Summary, Fields: c.Details,
		Request: new(c.shown()), Rules: c.Rules, Hash: c.hash, ExpiresAt: c.ExpiresAt, Predecessor: from.Predecessor, Changes: from.Notices,
	})
	return c, nil
}

// draft prepares a write's request and card. It does no I/O, so the same values give the same draft.
func (t *turn) draft(tool *catalog.Tool, values flow.Values) (draft, error) {
	prepared, err := request.Prepare(tool, &values.Real)
	if err != nil {
		return draft{}, &unfitValue{err}
	}
	d, shown := draft{Request: prepared, Summary: tool.Title}, values.Shown()
	if values.Secret() {
		masked, err := request.Prepare(tool, shown)
		if err != nil {
			return draft{}, &unfitValue{err}
		}
		if !sameRequest(masked, prepared) {
			d.Shown = &masked
		}
	}
	if tool.Approval.Summary != nil {
		summary, err := tool.Approval.Summary.Display(shown)
		if err != nil {
			return draft{}, &unfitValue{err}
		}
		d.Summary = cmp.Or(oneLine(summary), tool.Title)
	} else {
		for _, picked := range values.Picked {
			initial, size := utf8.DecodeRuneInString(picked.Noun)
			d.Details = append(d.Details, Detail{string(unicode.ToUpper(initial)) + picked.Noun[size:], picked.Label})
		}
	}
	for _, field := range tool.Approval.Fields {
		value, err := field.Value.Display(shown)
		if err != nil {
			return draft{}, &unfitValue{err}
		}
		d.Details = append(d.Details, Detail{field.Name, visible.Text(value)})
	}
	d.Rules, d.VotesOn, err = t.requirements(tool, &values.Real)
	return d, err
}

func sensitiveTexts(tool *catalog.Tool, args map[string]any) []string {
	var texts []string
	for _, name := range tool.Sensitive {
		if text := jsonvalue.Text(args[name]); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// oneLine keeps a value in a summary from posing as another line of the card.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.TrimSpace(visible.Text(text)), "\n", " ⏎ ")
}

func sameRequest(a, b request.Prepared) bool { return string(encode(a)) == string(encode(b)) }

func hideAll(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, expr.Mask)
	}
	return text
}

func digests(values map[string]any) map[string]string {
	sums := make(map[string]string, len(values))
	for name, value := range values {
		sums[name] = digest.Of(jsonvalue.Text(value))
	}
	return sums
}
